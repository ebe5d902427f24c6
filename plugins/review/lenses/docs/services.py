"""Compose services and Serverless functions that a documented command names."""

import re
from collections.abc import Iterator
from posixpath import dirname

import yaml

from protoagent.sdk import listed

from .claims import Claim, Statement
from .codebase import Codebase, pointer
from .documents import is_guide
from .shell import Command, is_placeholder, operands

_COMPOSE = tuple(
    f"{stem}{variant}.{ending}"
    for stem in ("compose", "docker-compose")
    for variant in ("", ".override")
    for ending in ("yaml", "yml")
)
_TAKES_VALUE = """--file -p --project-name --profile --env-file -e --env -u --user -w --workdir -v --volume --name
    --entrypoint --scale --tail -n --since --until -t --timeout --build-arg --pull --exit-code-from --index --progress
    --publish -l --label --attach --no-attach --wait-timeout --project-directory""".split()  # noqa: SIM905


def check_services(command: Command, codebase: Codebase) -> Iterator[Claim]:
    words = ("docker", "compose", *command.words[1:]) if command.words[:1] == ("docker-compose",) else command.words
    files = [it for it in command.option("-f", "--file") if it.endswith("ml")] or _COMPOSE
    claims = []
    # After `logs`, -f means follow and takes no value.
    match [it for it in operands(words, _TAKES_VALUE) if it not in files]:
        case ["docker", "compose", "exec" | "run", name, *_]:
            claims = [_judge(command, "service", name, command.paths(*files), codebase)]
        case ["docker", "compose", "up" | "logs" | "build" | "start" | "stop" | "restart" | "pull", *names]:
            claims = [_judge(command, "service", it, command.paths(*files), codebase) for it in names]
        case ["serverless" | "sls", "invoke" | "logs" | "deploy", *_] if not command.has("-c", "--config"):
            paths = command.paths("serverless.yml", "serverless.yaml")
            claims = [_judge(command, "function", it, paths, codebase) for it in command.option("-f", "--function")]
    yield from filter(None, claims)


def _judge(command: Command, noun: str, name: str, paths: list[str], codebase: Codebase) -> Claim | None:
    project, document = codebase.project, command.document
    texts = project.read_many(paths)
    if not texts or is_placeholder(name) or not re.fullmatch(r"[\w.-]+", name):
        return None
    statement = Statement("service", f"{noun} {name}", document.path, command.line, name, project.path)
    defined = {path: _keys(text, f"{noun}s") for path, text in texts.items()}
    definition = rf"^ +{re.escape(name)}:"
    for path, names in defined.items():
        if name in (names or []):
            return statement.holds(pointer(path, texts[path], definition))
    if command.doubtful or _defined_elsewhere(definition, texts, codebase):
        return None
    if unknown := [path for path, names in defined.items() if names is None]:
        return statement.not_checkable(f"{unknown[0]} does not parse, or takes its {noun}s from another file.")
    nearest = next(iter(texts))
    removed = codebase.removed_in([nearest], f" {name}:")
    if not (removed or (is_guide(document.path) and not re.search(definition, document.text, re.MULTILINE))):
        return None
    shows = f"{project.relative(nearest)} has only: {listed(defined[nearest] or [], 6)}"
    return statement.drifted(shows, pointer(nearest, texts[nearest], f"^{noun}s:"), removed)


def _defined_elsewhere(definition: str, tried: dict[str, str], codebase: Codebase) -> bool:
    """Another file of the kind, such as compose.dev.yaml, may be the one that is meant."""
    kind = "serverless" if "serverless.y" in next(iter(tried)) else "compose"
    project = codebase.project
    folders = set(map(dirname, tried))
    beside = (it for it in project.entries if dirname(it) in folders)
    others = [it for it in {*project.own_files, *beside} if re.search(rf"{kind}[^/]*\.ya?ml$", it) and it not in tried]
    texts = project.read_many(others)
    return any(re.search(definition, text, re.MULTILINE) for text in texts.values())


def _keys(text: str, section: str) -> list[str] | None:
    """Nodes, not values, since these files use tags such as !Ref and !reset."""
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    sections = {str(key.value): value for key, value in root.value} if isinstance(root, yaml.MappingNode) else {}
    if "include" in sections or not isinstance(node := sections.get(section), yaml.MappingNode):
        return None
    names = [str(key.value) for key, _ in node.value]
    return None if "<<" in names else names
