"""What one build file declares about its members and its neighbours. Nothing is run, so computed values are missed."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

Kind = Literal["npm", "cargo", "uv", "go", "maven", "gradle", "dotnet"]

_INSTALLED = re.compile(r"(^|/)(node_modules|bower_components|site-packages|vendor|\.?venv|\.yarn)/")
_DOTNET_TESTS = re.compile(
    r"<IsTestProject>\s*true|(Include|Sdk)=\"(Microsoft\.NET\.Test\.Sdk|xunit|nunit|mstest|tunit)\b", re.IGNORECASE
)


@dataclass
class Declared:
    """Paths and patterns are relative to the file's folder."""

    kind: Kind
    builds: bool = True
    """It describes a package of its own, and does not only list others."""
    name: str = ""
    members: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    default_members: list[str] = field(default_factory=list)
    member_names: dict[str, str] = field(default_factory=dict)
    """Where the workspace names its members, as Gradle does: the path of each name."""
    needs_names: list[str] = field(default_factory=list)
    needs_paths: list[str] = field(default_factory=list)
    is_test: bool = False


def build_files(paths: Iterable[str]) -> list[str]:
    """Those of `paths` whose text `Workspaces` needs."""
    return [it for it in paths if _reader(it) and not _INSTALLED.search(it)]


def declared_in(path: str, text: str) -> Declared | None:
    """None for a file that does not parse, or has another shape than its tool allows."""
    try:
        return reader(text) if (reader := _reader(path)) else None
    except (ValueError, TypeError, AttributeError, RecursionError, yaml.YAMLError):
        return None


def _reader(path: str) -> Callable[[str], Declared] | None:
    name = path.rpartition("/")[2]
    return _READERS.get(name) or _READERS.get(name[name.rfind(".") :])


def _texts(values: Any) -> list[str]:
    return [it for it in values or () if isinstance(it, str)]


def _npm_members(patterns: Any) -> Declared:
    listed = _texts(patterns)
    members, excluded = [it for it in listed if it[:1] != "!"], [it[1:] for it in listed if it[:1] == "!"]
    return Declared("npm", builds=False, members=members, excluded=excluded)


def _package_json(text: str) -> Declared:
    package = json.loads(text)
    listed = package.get("workspaces")
    found = _npm_members(listed.get("packages") if isinstance(listed, dict) else listed)
    found.builds = any(key in package for key in ("main", "bin", "exports", "dependencies"))
    found.name = str(package.get("name") or "")
    for table in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
        for name, wanted in (package.get(table) or {}).items():
            found.needs_names.append(name)
            found.needs_paths += re.findall(r"^(?:file|link|portal):(.+)", str(wanted))
    return found


def _cargo(text: str) -> Declared:
    table = tomllib.loads(text)
    workspace = table.get("workspace", {})
    wanted = [
        (name, it if isinstance(it, dict) else {})
        for scope in (table, *table.get("target", {}).values())
        for section in ("dependencies", "dev-dependencies", "build-dependencies")
        for name, it in scope.get(section, {}).items()
    ]
    paths = _texts(it.get("path") for _, it in wanted)
    return Declared(
        "cargo",
        builds="package" in table,
        name=str(table.get("package", {}).get("name", "")),
        # A workspace's own path dependencies are members without being listed.
        members=_texts(workspace.get("members")) + (paths if "workspace" in table else []),
        excluded=_texts(workspace.get("exclude")),
        default_members=_texts(workspace.get("default-members")),
        needs_names=[name for name, it in wanted if it.get("workspace")],
        needs_paths=paths,
    )


def _pyproject(text: str) -> Declared:
    table = tomllib.loads(text)
    project, tools = table.get("project", {}), table.get("tool", {})
    workspace, poetry = tools.get("uv", {}).get("workspace", {}), tools.get("poetry", {})
    groups = [*project.get("optional-dependencies", {}).values(), *table.get("dependency-groups", {}).values()]
    required = [it for group in (project.get("dependencies"), *groups) for it in _texts(group)]
    sources = [*tools.get("uv", {}).get("sources", {}).values(), *poetry.get("dependencies", {}).values()]
    return Declared(
        "uv",
        builds=not workspace or "build-system" in table,
        name=str(project.get("name") or poetry.get("name") or ""),
        members=_texts(workspace.get("members")),
        excluded=_texts(workspace.get("exclude")),
        needs_names=[name for it in required for name in re.findall(r"^\s*([\w.-]+)", it)],
        needs_paths=_texts(it.get("path") for it in sources if isinstance(it, dict)),
    )


def _go_lines(text: str, verb: str) -> list[str]:
    """A directive's lines, whether each has the verb or they share it in brackets."""
    found = re.findall(rf"^\s*{verb}\b[ \t]*(?:\(([^)]*)\)|(.+))", re.sub(r"//.*", "", text), re.MULTILINE)
    return [line.strip() for block, one in found for line in (block or one).splitlines() if line.strip()]


def _go_mod(text: str) -> Declared:
    return Declared(
        "go",
        name="".join(_go_lines(text, "module")[:1]).strip('"'),
        needs_names=[it.split()[0] for it in _go_lines(text, "require")],
        needs_paths=[path for it in _go_lines(text, "replace") for path in re.findall(r"=>\s*(\.\S*)", it)],
    )


def _without_xml_comments(text: str) -> str:
    return re.sub(r"<!--.*?(-->|\Z)", "", text, flags=re.DOTALL)


def _pom(text: str) -> Declared:
    """By patterns, since an XML parser would expand a stranger's entities."""
    text = re.sub(r"(?s)<(parent|dependencyManagement|exclusions|build)>.*?(</\1>|\Z)", "", _without_xml_comments(text))
    own, *needed = (re.findall(r"<artifactId>\s*([^<\s]+)", it) for it in text.split("<dependency>"))
    return Declared(
        "maven",
        builds=not re.search(r"<packaging>\s*pom\s*<", text),
        name="".join(own[:1]),
        members=[re.sub(r"/[^/]+\.xml$", "", it) for it in re.findall(r"<(?:module|subproject)>\s*([^<\s]+)", text)],
        needs_names=[it[0] for it in needed if it],
    )


def _without_gradle_comments(text: str) -> str:
    return re.sub(r"(?m)^\s*/\*(?s:.*?)\*/|(^|\s)//.*", "", text)


def _gradle_settings(text: str) -> Declared:
    text = _without_gradle_comments(text)
    lists = re.findall(r"""\binclude\b[\s(]*((?:["'][^"'\n]+["'][\s,]*)+)""", text)
    names = [name.lstrip(":") for it in lists for name in re.findall(r"""["']([^"'\n]+)["']""", it)]
    moved = dict(re.findall(r"""project\(["']:?([^"']+)["']\)\.projectDir\s*=[^"'\n]*["']([^"'\n]+)""", text))
    paths = {it: re.sub(r"^\$\{?\w+\}?/", "", moved.get(it) or it.replace(":", "/")) for it in names}
    return Declared("gradle", builds=False, members=list(paths.values()), member_names=paths)


def _gradle_build(text: str) -> Declared:
    named = r"""\bproject\(\s*(?:path\s*[:=]\s*)?["']([^"']+)|\bprojects\.([\w.]+)"""
    return Declared("gradle", needs_names=[a or b for a, b in re.findall(named, _without_gradle_comments(text))])


def _folders_of(project_files: Iterable[str]) -> list[str]:
    return [posixpath.dirname(re.sub(r"\\+", "/", it)) or "." for it in project_files]


def _solution(text: str) -> Declared:
    """A .sln, a .slnx and a .slnf all have each project's file in quotes."""
    listed = re.findall(r'"([^"\n]+\.(?:cs|fs|vb)proj)"', _without_xml_comments(text))
    return Declared("dotnet", builds=False, members=_folders_of(listed))


def _dotnet_project(text: str) -> Declared:
    text = _without_xml_comments(text)
    referred = re.findall(r"""<ProjectReference\b[^<>]*?\bInclude\s*=\s*["']([^"']+)""", text)
    return Declared("dotnet", needs_paths=_folders_of(referred), is_test=bool(_DOTNET_TESTS.search(text)))


_READERS: dict[str, Callable[[str], Declared]] = {
    "package.json": _package_json,
    "pnpm-workspace.yaml": lambda text: _npm_members(yaml.safe_load(text).get("packages")),
    "lerna.json": lambda text: _npm_members(json.loads(text).get("packages")),
    "Cargo.toml": _cargo,
    "pyproject.toml": _pyproject,
    "go.mod": _go_mod,
    "go.work": lambda text: Declared("go", builds=False, members=[it.strip('"') for it in _go_lines(text, "use")]),
    "pom.xml": _pom,
    **dict.fromkeys(("settings.gradle", "settings.gradle.kts"), _gradle_settings),
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), _gradle_build),
    **dict.fromkeys((".sln", ".slnx", ".slnf"), _solution),
    **dict.fromkeys((".csproj", ".fsproj", ".vbproj"), _dotnet_project),
}
