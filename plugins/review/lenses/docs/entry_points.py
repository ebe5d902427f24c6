"""Files that a documented command runs or reads."""

import posixpath
import re
from collections.abc import Iterator

from ...estate.layout import is_under
from .claims import Claim, Statement
from .codebase import Codebase
from .documents import is_guide
from .shell import Command, is_placeholder, operands

_INTERPRETERS = re.compile(r"(python[\d.]*|node|nodemon|ts-node|tsx|ruby|php|perl|bash|sh|zsh|source|pwsh|pytest)")
_SOURCE = re.compile(r"\.(py|[cm]?[jt]s|rb|php|pl|sh|bash|go|ps1)$")
_MAKES_A_FILE = (
    r"\b(creat\w+|sav\w+|nam(e|ed)|called|new file|generat\w+|download\w*|cop(y|ied)|renam\w+|writ\w+|past\w+|put"
    r"|touch|curl|wget|cp|mv|tee|vim?|nano|title=|output)\b|>"
)


def check_entry_points(command: Command, codebase: Codebase) -> Iterator[Claim]:
    for prefix, name in _named(command):
        local = not is_placeholder(name) and not name.startswith(("/", "-", "@")) and ":" not in name
        if local and (claim := _judge(command, f"{prefix} {name}".strip(), name, codebase)):
            yield claim


def _named(command: Command) -> list[tuple[str, str]]:
    words = list(command.words)
    if words[:2] in (["uv", "run"], ["poetry", "run"], ["pipenv", "run"], ["bundle", "exec"]):
        words = words[2:]
    match operands(words):
        case ["pip" | "pip3", "install", *_] | ["python" | "python3" | "uv", "pip", "install", *_]:
            return [("pip install -r", it) for it in command.option("-r", "--requirement")]
        case ["docker" | "podman", "build", *_]:
            return [("docker build -f", it) for it in command.option("-f", "--file")]
        case ["docker", "compose", *_] | ["docker-compose", *_]:
            return [("docker compose -f", it) for it in command.option("-f", "--file") if it.endswith("ml")]
        case ["kubectl", "apply" | "create", *_]:
            return [("kubectl apply", it) for it in command.option("-f", "--filename", "-k") if it != "."]
        case ["serverless" | "sls", "invoke", *_]:
            return [("serverless invoke --path", it) for it in command.option("-p", "--path")]
        case ["go" | "deno" | "bun" as tool, "run", name, *_] if _SOURCE.search(name) or name.startswith("./"):
            return [(f"{tool} run", name)]
        case [tool, name, *_] if _INTERPRETERS.fullmatch(tool) and _SOURCE.search(name):
            return [] if command.has("-m", "-c", "-e", "-r", "--require") else [(tool, name)]
        case [name, *rest] if name.startswith("./") and (_SOURCE.search(name) or name in ("./gradlew", "./mvnw")):
            return [("", name)] if rest or name.endswith((".sh", "w")) else []
    return []


def _judge(command: Command, words: str, name: str, codebase: Codebase) -> Claim | None:
    project, document = codebase.project, command.document
    statement = Statement("entry_point", words, document.path, command.line, name, project.path)
    paths = command.paths(name)
    if found := next((it for it in paths if codebase.exists(it)), None):
        return statement.holds(f"{found}:1")
    if command.doubtful or not paths or _is_made_by_reader(command, name) or _is_compiled(paths, codebase):
        return None
    if any(map(codebase.is_opaque, paths)):
        return statement.not_checkable("It lies in a submodule or behind a symbolic link.")
    if codebase.is_made_later(paths[0]):
        return None
    removed = codebase.removed_in(it for it in paths if is_under(it, project.folder))
    if removed and (moved := next(filter(None, map(codebase.renamed, paths)), None)):
        only_moved = posixpath.basename(moved) == posixpath.basename(paths[0])
        return statement.drifted(f"it is now {project.relative(moved)}", f"{moved}:1", removed, minor=only_moved)
    if namesakes := codebase.namesakes(paths[0]):
        # Without history, a file of that name elsewhere more likely means that prose changed the folder.
        shows = f"it is at {project.relative(namesakes[0])}"
        return statement.drifted(shows, f"{namesakes[0]}:1", removed, minor=True) if removed else None
    tail = "/" + posixpath.normpath(name)
    elsewhere = any(it.endswith(tail) for it in codebase.by_name.get(posixpath.basename(tail).lower(), []))
    if removed or (is_guide(document.path) and not (elsewhere and tail.count("/") > 1)):
        return statement.drifted(f"there is no {name}", None, removed)
    return None


def _is_made_by_reader(command: Command, name: str) -> bool:
    """Another line has the reader make the file or shows its content, or a template of it is named."""
    base = posixpath.basename(name.rstrip("/"))
    lines = ["", *command.document.text.split("\n")]
    for number, line in enumerate(lines):
        before, found, _ = line.partition(base)
        if not found or number == command.line:
            continue
        is_caption = line.strip("#/*`:_- ") in (base, name) and not lines[number - 1].endswith("\\")
        if is_caption or re.search(_MAKES_A_FILE, before.lstrip("> "), re.IGNORECASE):
            return True
    return False


def _is_compiled(paths: list[str], codebase: Codebase) -> bool:
    templates = [it + ending for it in paths for ending in (".example", ".sample", ".template", ".in", ".dist")]
    return any(map(codebase.is_compiled, paths)) or any(map(codebase.exists, templates))
