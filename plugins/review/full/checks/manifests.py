"""The dependencies that manifests name, with the version where one is pinned."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from ...lenses.security.nodes import Node, read_xml
from .pins import Lines, Pin, Reader

Read = Callable[[str], str | None]
"""Gives the text of another file of the repository."""

MAX_PARENTS = 20

_REQUIREMENTS = re.compile(r"(^|/)([\w.-]*requirements[\w.-]*|requirements/[\w.-]+|constraints[\w.-]*)\.txt$")
_FOR_DEVELOPMENT = re.compile(r"(^|[/._-])(dev|develop|tests?|testing|lint|docs?|ci)[._-][^/]*$")
_GRADLE_DEPENDENCY = re.compile(
    r"""^[ \t]*(\w+)[ \t(]+(?:\w*[pP]latform\(|group ?[:=] ?)?["']([\w.-]+)(?::|["'], *name ?[:=] ?["'])([\w.-]+)"""
    r"""(?:(?::|["'], *version ?[:=] ?["'])([^"':@]+))?""",
    re.MULTILINE,
)
_GRADLE_BOOT = re.compile(r"""\bid[ (]+["']org\.springframework\.boot["'][ )]+version[ (]+["']([^"']+)""")


def _requirement(written: str, line: int, shipped: bool = True) -> Iterator[Pin]:
    with suppress(InvalidRequirement):
        needed = Requirement(re.split(r"\s+(?:#|--)|\s*\\$", written.strip())[0])
        exact = [it.version for it in needed.specifier if it.operator in ("==", "===")]
        if not needed.url:
            yield Pin("pypi", needed.name, exact[0] if exact else "", line, shipped)


def _requirements(text: str, shipped: bool) -> Iterator[Pin]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.lstrip()[:1].isalnum():
            yield from _requirement(line, number, shipped)


def _pyproject(text: str) -> Iterator[Pin]:
    data, lines = tomllib.loads(text), Lines(text)
    project = data.get("project", {})
    groups = {"": project.get("dependencies", []), **project.get("optional-dependencies", {})}
    groups |= {f"dev-{name}": it for name, it in data.get("dependency-groups", {}).items()}
    for group, needs in groups.items():
        for written in (it for it in needs if isinstance(it, str)):
            yield from _requirement(written, lines.of(written), not _FOR_DEVELOPMENT.search(f"{group}."))
    for name, wanted in data.get("tool", {}).get("poetry", {}).get("dependencies", {}).items():
        version = wanted.get("version") if isinstance(wanted, dict) else wanted
        if name != "python" and isinstance(version, str):
            yield Pin("pypi", name, version.removeprefix("=="), lines.of(f"\n{name} =") + 1)


def _setup(text: str) -> Iterator[Pin]:
    """setup.py is never run, so only the pins that stand in it as text are seen."""
    lines = Lines(text)
    for pin in re.finditer(r"""["']([\w.-]+)(?:\[[\w,-]+\])? ?== ?(\d[\w.]*)[;"']""", text):
        yield Pin("pypi", pin[1], pin[2], lines.at(pin.start()))


def _setup_cfg(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for listed in re.finditer(r"^install_requires *=(.*(?:\n[ \t]+.*)*)", text, re.MULTILINE):
        for number, written in enumerate(listed[1].split("\n"), start=lines.at(listed.start())):
            yield from _requirement(written, number)


def _package_json(text: str) -> Iterator[Pin]:
    data, lines = json.loads(text), Lines(text)
    for section in ("dependencies", "optionalDependencies", "devDependencies"):
        lines.of(f'"{section}"')
        for name, wanted in (data.get(section) or {}).items():
            if not re.search("[:/]", wanted):
                exact = re.fullmatch(r"[=v]*(\d+\.\d+\.\d+\S*)", wanted)  # To npm, 1.2 is a range.
                yield Pin("npm", name, exact[1] if exact else "", lines.of(f'"{name}"'), section != "devDependencies")


def _composer(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for name, wanted in (json.loads(text).get("require") or {}).items():
        if "/" in name:
            yield Pin("composer", name, wanted.removeprefix("v"), lines.of(f'"{name}"'))


def _gemfile(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for gem in re.finditer(r"""^( *)gem[ (]+["']([\w.-]+)["'](?:, *["']=? ?([^"']+)["'])?""", text, re.MULTILINE):
        yield Pin("gem", gem[2], gem[3] or "", lines.at(gem.start()), shipped=not gem[1])


def _cargo(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for name, given in tomllib.loads(text).get("dependencies", {}).items():
        facts = given if isinstance(given, dict) else {"version": given}
        if "path" not in facts:
            exact = re.fullmatch(r"= ?(\d+\.\d+\.\d+\S*)", facts.get("version", ""))
            yield Pin("cargo", facts.get("package", name), exact[1] if exact else "", lines.of(f"\n{name} ") + 1)


def _go(text: str) -> Iterator[Pin]:
    required: dict[str, Pin] = {}
    replaced: dict[str, Pin | None] = {}
    block = ""
    for number, line in enumerate(text.split("\n"), start=1):
        words = line.partition("//")[0].replace('"', "").split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
            continue
        verb, *words = [block, *words] if block or not words else words
        if verb == "require" and len(words) == 2:
            required[words[0]] = Pin("golang", words[0], words[1], number)
        elif verb == "replace" and "=>" in words:
            old, new = words[: words.index("=>")], words[words.index("=>") + 1 :]
            replaced[" ".join(old)] = Pin("golang", new[0], new[1], number) if new[1:] else None
    pins = (replaced.get(f"{name} {it.version}", replaced.get(name, it)) for name, it in required.items())
    return (it for it in pins if it)


def _expanded(written: str, values: dict[str, str], pattern: str) -> str:
    """A value may name another. The rounds and the length are bounded, since it may also name itself."""
    for _ in range(5):
        written = re.sub(pattern, lambda name: values.get(name[1], name[0]), written)[:200]
    return written


def _poms(path: str, text: str, read: Read) -> list[Node]:
    """The file itself, then those of its parents that are in the repository."""
    chain = [read_xml(text)[1]]
    while (parent := chain[-1].node("parent")) and len(chain) < MAX_PARENTS:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), parent.text("relativePath") or ".."))
        path = path if path.endswith(".xml") else posixpath.normpath(f"{path}/pom.xml")
        above = read_xml(found)[1] if (found := read(path)) else Node()
        if above.text("artifactId") != parent.text("artifactId") or not above:
            break
        chain.append(above)
    return chain


def _maven(path: str, text: str, read: Read) -> Iterator[Pin]:
    chain = _poms(path, text, read)
    values = {name: it.node("properties").text(name) for it in reversed(chain) for name in it.node("properties")}

    def pin(it: Node) -> Pin:
        name = f"{it.text('groupId')}:{it.text('artifactId')}"
        version = _expanded(it.text("version"), values, r"\$\{(.+?)\}")
        return Pin("maven", name, version, it.line, it.text("scope") != "test")

    managed = [[pin(it) for it in pom.node("dependencyManagement").nodes("dependencies")] for pom in chain]
    known = {it.name for pins in managed for it in pins}
    own_group = chain[0].text("groupId") or chain[0].node("parent").text("groupId")
    named = [pin(it) for it in chain[0].nodes("dependencies")]
    yield from managed[0]
    yield from (
        it for it in named if (it.version or it.name not in known) and not it.name.startswith((f"{own_group}:", "$"))
    )
    if len(chain) == 1 and (parent := chain[0].node("parent")):
        yield pin(parent)


def _gradle(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    values = dict(re.findall(r"""(\w+) *= *["'](\d[^"'\s]*)["']""", text))
    for it in _GRADLE_DEPENDENCY.finditer(text):
        if re.search("(?i)implementation|api|compile|runtime|classpath|mavenBom", it[1]):
            version = _expanded(it[4] or "", values, r"\$\{?(\w+)\}?")
            yield Pin("maven", f"{it[2]}:{it[3]}", version, lines.at(it.start()), "test" not in it[1].lower())
    for it in _GRADLE_BOOT.finditer(text):
        yield Pin("maven", "org.springframework.boot:spring-boot", it[1], lines.at(it.start()))


def _gradle_catalog(text: str) -> Iterator[Pin]:
    data, lines = tomllib.loads(text), Lines(text)
    lines.of("[libraries]")
    for alias, it in data.get("libraries", {}).items():
        version: Any
        if isinstance(it, str):
            group, name, version = [*it.split(":"), ""][:3]
            module = f"{group}:{name}"
        else:
            module, version = it.get("module") or f"{it['group']}:{it['name']}", it.get("version", "")
        version = data.get("versions", {}).get(version.get("ref"), "") if isinstance(version, dict) else version
        yield Pin("maven", module, version if isinstance(version, str) else "", lines.of(f"\n{alias} ") + 1)


def folders_up(path: str) -> list[str]:
    """The file's folder and those above it, the nearest first, each as a prefix."""
    parts = path.split("/")[:-1]
    return ["".join(f"{it}/" for it in parts[:depth]) for depth in range(len(parts), -1, -1)]


def _msbuild(path: str, text: str, read: Read) -> Iterator[Pin]:
    root = read_xml(text)[1]
    shared = [read_xml(props)[1] for it in folders_up(path) if (props := read(f"{it}Directory.Build.props"))]
    groups = [group for file in (*reversed(shared), root) for group in file.nodes("PropertyGroup")]
    values = {name: group.text(name) for group in groups for name in group}
    is_central = any(read(f"{folder}Directory.Packages.props") for folder in folders_up(path))
    for group in root.nodes("ItemGroup"):
        for it in (*group.nodes("PackageReference"), *group.nodes("PackageVersion")):
            version = _expanded(it.text("VersionOverride") or it.text("Version"), values, r"\$\((.+?)\)").strip("[]")
            if (name := it.text("Include") or it.text("Update")) and (version or not is_central):
                yield Pin("nuget", name, version, it.line, it.text("PrivateAssets").lower() != "all")


def _packages_config(text: str) -> Iterator[Pin]:
    for it in read_xml(text)[1].nodes("package"):
        yield Pin("nuget", it.text("id"), it.text("version"), it.line, it.text("developmentDependency") != "true")


_BY_NAME: dict[str, Reader] = {
    "pyproject.toml": _pyproject,
    "setup.py": _setup,
    "setup.cfg": _setup_cfg,
    "package.json": _package_json,
    "composer.json": _composer,
    "Gemfile": _gemfile,
    "Cargo.toml": _cargo,
    "go.mod": _go,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "libs.versions.toml": _gradle_catalog,
    "packages.config": _packages_config,
}
_MSBUILD = (".csproj", ".fsproj", ".vbproj", "Directory.Packages.props", "Directory.Build.props")


def is_manifest(path: str) -> bool:
    name = posixpath.basename(path)
    return name in _BY_NAME or name == "pom.xml" or name.endswith(_MSBUILD) or bool(_REQUIREMENTS.search(path))


def read_manifest(path: str, text: str, read: Read) -> Iterable[Pin]:
    name = posixpath.basename(path)
    if name in _BY_NAME:
        return _BY_NAME[name](text)
    if name.endswith(".txt"):
        return _requirements(text, shipped=not _FOR_DEVELOPMENT.search(name))
    return (_maven if name == "pom.xml" else _msbuild)(path, text, read)
