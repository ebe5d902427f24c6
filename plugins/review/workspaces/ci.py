"""The members of a workspace that a CI file builds or tests, also through the scripts and targets that it calls."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from .graph import Workspace, Workspaces
from .manifests import Kind

_HELPER = re.compile(r"(^|/)((GNUm|[Mm])akefile|\.?[Jj]ustfile|action\.ya?ml)$|^([^/]+/){0,2}[^/]+\.(sh|ps1)$")
_NOT_RUN = re.compile(
    r"^[ \t]*#.*|\s#\s.*|^[ \t-]*(name|displayName|description|key):.*"
    r"|\becho\s[^&|;\n]*|\b(pip3?|pipx|tool|cargo|go) install( +[^\s&|;/]++(?!/))+|\bnpm (i|install) -g.*",
    re.MULTILINE,
)
_TOOLS: dict[Kind, str] = {
    "cargo": r"(cargo|cross)( \+\S+)?( --?\S+)* (build|test|check|clippy|nextest|llvm-cov|tarpaulin|hack)",
    "npm": r"turbo|nx (run-many|affected|run|test|build)|lerna (run|exec)|jest|vitest|tsc (-b|--build)"
    r"|yarn workspaces? |(npm|pnpm|bun) (?!ci\b|i\b|install\b|publish\b|audit\b)",
    "uv": r"pytest|tox|nox|uv (build|sync(?=.*--(all-packages|package))|run(?=.*--(all-packages|package)))",
    "go": r"go (test|build|vet)|gotestsum|go list -m",
    "maven": r"mvnw?(\.cmd)? |Maven@\d",
    "gradle": r"gradlew?(\.bat)? |Gradle@\d",
    "dotnet": r"dotnet (build|test|publish|pack)|(?i:msbuild) |(DotNetCoreCLI|VSBuild)@\d",
}


def helper_files(paths: Iterable[str]) -> list[str]:
    """The files that a CI file may hand its work to."""
    return [it for it in paths if _HELPER.search(it) and "node_modules/" not in it]


def names_path(text: str, path: str) -> bool:
    """A whole path, or one below it: `app` is not named by `apple`, `app.js` or `other/app`."""
    return path in text and bool(re.search(rf"(?<![\w.-])(?<![\w-]/){re.escape(path)}(?![\w-]|\.\w)", text))


def commands_of(text: str, folder: str, texts: Mapping[str, str]) -> str:
    """A CI file's text, and that of the package scripts, targets and shell scripts that it calls in `folder`."""
    found, seen = [_cleaned(text)], set[str]()
    for current in found:
        for name, called in _called(current, folder, texts):
            if name not in seen:
                seen.add(name)
                found.append(_cleaned(called))
    return "\n".join(found)


def reached_by(text: str, folder: str, workspaces: Workspaces, texts: Mapping[str, str]) -> set[str]:
    """`text` is that of a CI file whose commands start in `folder`."""
    reached, own = set[str](), commands_of(text, folder, texts)
    for workspace in workspaces.all:
        below = workspace.folder.removeprefix(f"{folder}/") if folder else workspace.folder
        if workspace.folder != folder and not names_path(own, below):
            continue
        commands = own if workspace.folder == folder else commands_of(own, workspace.folder, texts)
        for found in re.finditer(rf"(?<![\w.-])(?:{_TOOLS[workspace.kind]})(?:(?<= )|(?![\w.:/-]))[^&|;\n]*", commands):
            words = [it.strip("\"'") for it in found[0].split()]
            reached |= _CHOOSERS[workspace.kind](words, workspace, workspaces)
    start = f"{folder}/" if folder else ""
    named = (it for it in workspaces.members if it.startswith(start) and names_path(own, it.removeprefix(start)))
    return workspaces.with_needs({*reached, *named})


def _cleaned(text: str) -> str:
    return re.sub(r"\$\w+/|\$\{\{[^{}]*\}\}/", "", _NOT_RUN.sub("", re.sub(r"\\\r?\n", " ", text))).replace("\\", "/")


def _called(text: str, folder: str, texts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    def read(name: str) -> str:
        return texts.get(posixpath.normpath(posixpath.join(folder, name)), "")

    for name in re.findall(r"\b(?:npm|pnpm|yarn|bun)(?: +-\S+)*(?: +run(?:-script)?)? +([\w:.-]+)", text):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            yield f"script {name}", str(json.loads(read("package.json"))["scripts"][name])
    recipes = "\n".join(map(read, ("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", ".justfile")))
    for words in re.findall(r"(?:\bmake|\bjust|\$\(MAKE\))\b([^&|;\n]*)", text):
        for name in [it for it in words.split() if re.fullmatch(r"\w[\w.-]*", it)] or ["all"]:
            for needed, body in re.findall(rf"^{re.escape(name)} *:(?!=)(.*)((?:\n[ \t].*)*)", recipes, re.MULTILINE):
                yield f"target {name} {needed}", f"make {needed}" * bool(needed.strip()) + body
    for name in re.findall(r"(?<![\w./-])[\w./-]+\.(?:sh|ps1)\b", text):
        yield name, read(name)
    for name in re.findall(r"uses: *['\"]?(\./[\w./-]+)", text):
        yield name, read(f"{name}/action.yml") or read(f"{name}/action.yaml")


def _values(words: list[str], *flags: str) -> list[str]:
    after = [value for flag, value in pairwise(words) if flag in flags]
    joined = [it.partition("=")[2].strip("\"'") for it in words if "=" in it and it.partition("=")[0] in flags]
    return [part for it in (*after, *joined) for part in it.split(",")]


def _chosen(wanted: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    """With nothing named, or a name that only CI can work out, it is all of them."""
    plain = [it.strip("^{}").removeprefix("...").removesuffix("...") for it in wanted if not it.startswith("!")]
    left_out = {folder for it in wanted if it.startswith("!") for folder in workspaces.select(workspace, it[1:])}
    if not plain or any(re.search(r"[$\[]", it) for it in plain):
        return {workspace.folder, *workspace.members} - left_out
    return {folder for it in plain for folder in workspaces.select(workspace, it)} - left_out


def _cargo(words: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    wanted = _values(words, "-p", "--package")
    if not (wanted or {"--workspace", "--all"} & set(words)):
        if workspace.default_members:
            return set(workspace.default_members)
        if not workspaces.is_virtual(workspace.folder):
            return {workspace.folder}
    return _chosen(wanted + [f"!{it}" for it in _values(words, "--exclude")], workspace, workspaces)


def _npm(words: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    flags = ("--filter", "-F", "--workspace", "workspace", "--scope", "--projects", *["-w"] * (words[0] == "npm"))
    wanted = _values(words, *flags)
    if words[0] == "nx" and words[1] in ("run", "test", "build"):
        wanted += [it.partition(":")[0] for it in words[2:3]]
    everywhere = words[0] not in ("npm", "pnpm", "bun") or {"--workspaces", "-ws", "--ws", "-r", "--recursive"} & set(
        words
    )
    if wanted or everywhere:
        return _chosen(wanted, workspace, workspaces)
    # As in `pnpm exec turbo run test`, where the runner is only a word of the command.
    runner = next((place for place, it in enumerate(words) if it in ("turbo", "nx", "lerna", "jest", "vitest")), 0)
    return _npm([*words[runner:], ""], workspace, workspaces) if runner else set()


def _uv(words: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    paths = ["/".join(it.split("/")[:depth]) for it in words[1:] for depth in (1, 2, 3) if "=" not in it]
    named = [it for it in paths if workspaces.select(workspace, it) - {workspace.folder}]
    return _chosen(_values(words, "--package") or named, workspace, workspaces)


def _go(words: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    if {"./...", "work", "all", "-m"} & set(words) or any(re.search(r"^[^.].*\.\.\.$|\$", it) for it in words):
        return _chosen([], workspace, workspaces)
    below = [it.removesuffix("...") + end for it in words if it.startswith("./") for end in ("", "**")]
    return _chosen(below, workspace, workspaces) if below else set()


def _maven(words: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    if {"-N", "--non-recursive", "-v", "--version", "-version"} & set(words):
        return set()
    files = [posixpath.dirname(it) if it.endswith(".xml") else it for it in _values(words, "-f", "--file")]
    others = [it for it in files if it.strip("./") not in ("", workspace.folder)]
    return _chosen(_values(words, "-pl", "--projects") or others, workspace, workspaces)


def _gradle(words: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    skipped = _values(words, "-x", "-p", "--project-dir")
    tasks = [it for it in words[1:] if not it.startswith("-") and it not in skipped]
    if "@" in words[0] or any(":" not in it for it in tasks):
        return _chosen([], workspace, workspaces)
    return _chosen([it.rpartition(":")[0] for it in tasks], workspace, workspaces) if tasks else set()


def _dotnet(words: list[str], workspace: Workspace, workspaces: Workspaces) -> set[str]:
    """With no file named, dotnet takes the folder's solution, and never a filter of it."""
    named = [posixpath.basename(it) for it in words if re.search(r"\.(sln[xf]?|\w\wproj)$", it)]
    folders = [it for it in words[2:3] if workspaces.select(workspace, it) - {workspace.folder}]
    meant = posixpath.basename(workspace.manifest) in named if named else not workspace.manifest.endswith(".slnf")
    return _chosen(folders, workspace, workspaces) if meant else set()


_CHOOSERS: dict[Kind, Callable[[list[str], Workspace, Workspaces], set[str]]] = {
    "cargo": _cargo,
    "npm": _npm,
    "uv": _uv,
    "go": _go,
    "maven": _maven,
    "gradle": _gradle,
    "dotnet": _dotnet,
}
