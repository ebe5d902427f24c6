"""Commands that name a script, task or target, which a manifest has to define."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from protoagent.sdk import did_you_mean

from ...estate.layout import is_under
from .claims import Claim, Statement
from .codebase import Codebase, pointer, resolve
from .documents import is_guide
from .shell import Command, is_placeholder, operands

# `yarn x` also runs built-ins and dependencies' programs, so only these names are taken to be scripts.
_SURELY_A_SCRIPT = re.compile(r"start|dev|build|test|lint|format|deploy|watch|clean|preview|e2e|typecheck|.*:.*")
_REDIRECTS = {"--prefix", "-w", "--workspace", "--workspaces", "-ws", "--filter", "-F", "--cwd", "-C", "--dir", "-r"}
_REDIRECTS |= {"--if-present", "--recursive", "--directory", "--justfile", "--working-dir", "-d", "--config"}
_ENGLISH = {"sure", "a", "an", "the", "it", "your", "changes", "some", "this", "any", "use", "to"}


@dataclass(frozen=True)
class Runner:
    files: tuple[str, ...]
    noun: str
    defined: Callable[[str, str, Codebase], list[str] | None]
    """The names, or patterns of them, that a file defines. None when that cannot be known."""


def _json_keys(key: str) -> Callable[[str, str, Codebase], list[str] | None]:
    def defined(path: str, text: str, codebase: Codebase) -> list[str] | None:
        try:
            names = list(json.loads(text).get(key) or {})
        except (ValueError, AttributeError, TypeError, RecursionError):
            return None
        default = codebase.exists(posixpath.join(posixpath.dirname(path), "server.js"))
        return [*map(str, names), "env", "restart", *(["start"] if default else [])]

    return defined


def _make_targets(path: str, text: str, codebase: Codebase) -> list[str] | None:
    texts, seen = [text], {path}
    for current in texts:
        for name in " ".join(re.findall(r"^[-s]?include +([^#\n]+)", current, re.MULTILINE)).split():
            included = resolve(posixpath.dirname(path), name) or ""
            if included not in seen and ".env" not in name:
                seen.add(included)
                if (more := codebase.project.read(included)) is None:
                    return None
                texts.append(more)
    whole = "\n".join(texts).replace("\\\n", " ")
    rules = " ".join(re.findall(r"^(?!\.PHONY)([^\t#=:\n][^#=:\n]*):(?!:?=)", whole, re.MULTILINE))
    computed = re.findall(r"[\w./-]+", whole) if "$" in rules else []
    stems = ["*"] if ".DEFAULT" in rules.split() or "$(eval" in whole else []
    return [*re.sub(r"%|(?<=\S)\$[({]\w+[)}]|\$[({]\w+[)}](?=\S)", "*", rules).split(), *computed, *stems]


def _just_recipes(path: str, text: str, codebase: Codebase) -> list[str] | None:
    if re.search(r"^(import|mod|set fallback)\b", text, re.MULTILINE):
        return None
    return re.findall(r"^(?:alias +|@)?([\w-]+)[^\n]*:", text, re.MULTILINE)


def _task_names(path: str, text: str, codebase: Codebase) -> list[str] | None:
    """Every key below the top counts, and so does an alias."""
    if re.search(r"^includes:", text, re.MULTILINE):
        return None
    aliases = re.findall(r"[\w:-]+", " ".join(re.findall(r"aliases:(.*(?:\n +- .*)*)", text)))
    return [*re.findall(r"""^ +["']?([\w:*-]+)["']?:(?: |$)""", text, re.MULTILINE), *aliases]


_NPM = Runner(("package.json",), "script", _json_keys("scripts"))
_COMPOSER = Runner(("composer.json",), "script", _json_keys("scripts"))
_DENO = Runner(("deno.json", "deno.jsonc"), "task", _json_keys("tasks"))
_MAKE = Runner(("Makefile", "makefile", "GNUmakefile"), "target", _make_targets)
_JUST = Runner(("justfile", "Justfile", ".justfile"), "recipe", _just_recipes)
_TASK = Runner(("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"), "task", _task_names)


def check_scripts(command: Command, codebase: Codebase) -> Iterator[Claim]:
    own = command.words[: command.words.index("--")] if "--" in command.words else command.words
    if any(word.partition("=")[0] in _REDIRECTS for word in own):
        return
    for runner, prefix, name in _named(command, operands(own, ("-j", "-l"))):
        if not is_placeholder(name) and (claim := _judge(command, runner, f"{prefix} {name}", name, codebase)):
            yield claim


def _named(command: Command, words: list[str]) -> list[tuple[Runner, str, str]]:
    match words:
        case ["npm" | "pnpm" as tool, "run" | "run-script", name, *_]:
            return [(_NPM, f"{tool} run", name)]
        case ["npm", "start" | "test" | "stop" as name, *_]:
            return [(_NPM, "npm", name)]
        case ["yarn" | "bun" as tool, "run", name, *_] if _SURELY_A_SCRIPT.fullmatch(name):
            return [(_NPM, f"{tool} run", name)]
        case ["yarn" | "pnpm" as tool, name, *_] if _SURELY_A_SCRIPT.fullmatch(name) and name != "deploy":
            return [(_NPM, tool, name)]
        case ["composer", "run" | "run-script", name, *_]:
            return [(_COMPOSER, "composer run", name)]
        case ["deno", "task", name, *_]:
            return [(_DENO, "deno task", name)]
        case ["make", *names] if not (command.has("-f", "--file") or _ENGLISH & set(names)):
            return [(_MAKE, "make", it) for it in names if re.fullmatch(r"[a-zA-Z][\w:-]*", it)]
        case ["just", name, *_] if not command.has("-f") and re.fullmatch(r"[\w-]+", name):
            return [(_JUST, "just", name)]
        case ["task", name, *_] if not command.has("-t", "--taskfile", "-g") and re.fullmatch(r"[\w:-]+", name):
            return [(_TASK, "task", name)]
    return []


def _judge(command: Command, runner: Runner, words: str, name: str, codebase: Codebase) -> Claim | None:
    project, document = codebase.project, command.document
    statement = Statement("command", words, document.path, command.line, name, project.path)
    paths = command.paths(*runner.files)
    texts = project.read_many(paths) or project.read_many(_only_one_below(command, runner, codebase))
    defined = {path: runner.defined(path, text, codebase) for path, text in texts.items()}
    definition = rf"""["']{re.escape(name)}["'] *:|^{re.escape(name)} *:"""
    for path, names in defined.items():
        if any(name == it or fnmatchcase(name, it) for it in names or []):
            return statement.holds(pointer(path, texts[path], definition))
    if command.doubtful or re.search(definition, document.text, re.MULTILINE):
        return None
    if _defined_nearby(command, runner, name, codebase):
        return None
    if unknown := [path for path, names in defined.items() if names is None]:
        return statement.not_checkable(f"{unknown[0]} does not parse, or includes a file that is not here.")
    inside = [it for it in (*paths, *texts) if is_under(it, project.folder)]
    if not (nearest := next((it for it in texts if it in inside or runner is _MAKE), None)):
        removed = "" if texts or _is_generated(runner, codebase) else codebase.removed_in(inside)
        return statement.drifted(f"there is no {runner.files[0]}", None, removed) if removed else None
    removed = codebase.removed_in([nearest], f'"{name}":' if nearest.endswith("json") else f"{name}:")
    if not (removed or is_guide(document.path)):
        return None
    shows = f"{project.relative(nearest)} has no {runner.noun} {name}"
    hint = did_you_mean(name, [it for it in defined[nearest] or [] if it not in ("env", "restart")])
    return statement.drifted(shows + hint, pointer(nearest, texts[nearest], '"(scripts|tasks)"'), removed)


def _only_one_below(command: Command, runner: Runner, codebase: Codebase) -> list[str]:
    own = (it for it in codebase.project.own_files if is_under(it, command.document.folder))
    found = [it for it in own if posixpath.basename(it) in runner.files]
    return found if len(found) == 1 and runner is not _MAKE else []


def _is_generated(runner: Runner, codebase: Codebase) -> bool:
    builders = ("cmakelists.txt", "configure", "configure.ac", "makefile.am", "makefile.in", "makefile.pl")
    return runner is _MAKE and any(codebase.namesakes(f"/{it}") for it in builders)


def _defined_nearby(command: Command, runner: Runner, name: str, codebase: Codebase) -> bool:
    """Prose may have sent the reader to a folder below the document's, or to another that it names."""
    document = command.document
    others = [
        path for it in runner.files for path in codebase.by_name.get(it.lower(), []) if "node_modules" not in path
    ]
    words = set(re.findall(r"[\w.-]*\w", document.text.lower()))
    near = [
        it
        for it in others
        if is_under(it, document.folder) or posixpath.basename(posixpath.dirname(it)).lower() in words
    ]
    texts = codebase.project.read_many(near)
    return any(name in (runner.defined(path, text, codebase) or []) for path, text in texts.items())
