"""The commands that a document tells its reader to run, and the folders they may be run in."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...estate.snapshot import is_url
from .codebase import Codebase, resolve, upwards
from .documents import Code, Document

_SHELLS = {
    "",
    "sh",
    "bash",
    "zsh",
    "fish",
    "shell",
    "console",
    "terminal",
    "shell-session",
    "sh-session",
    "shellscript",
}
_SHELLS |= {"powershell", "pwsh", "cmd", "bat", "shell-script"}
_PROMPT = re.compile(r"\s*(\([\w.-]+\) )?[$%➜❯] +")  # noqa: RUF001
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")
_PLACEHOLDER = re.compile(
    r"[<>{}\[\]$*%…\\~]|\.\.\.|path/to|(^|[/_.:-])(your|my|some|foo|bar|xxx+|xyz)([/_.:A-Z-]|$)|^[A-Z_-]+$"
    r"|^(your|my)(app|file|script|service|function)|(file|script|task|command|target|service|function)[-_]?[Nn]ame|^(file|script|name|command|target)(\.|$)"
)
NOT_MEANT = re.compile(
    r"\b(do not|don't|never|no longer|formerly|previously|used to|deprecated|removed|renamed|instead of|there is no"
    r"|not yet|todo|planned|e\.g|such as|(in|to|from|of) your (own )?(project|app|application|repo\w*|package))\b",
    re.IGNORECASE,
)
_OTHER_PROJECT = re.compile(
    r"(npm|yarn|pnpm|bun) (create|init) \w|(npx|bunx) create-|\b(ng|rails|cargo|dotnet|mix|nest) new"
    r"|startproject|cookiecutter|(docker|kubectl)( compose)? (exec|run) .*\b(ba)?sh$|^ssh "
)


@dataclass(frozen=True)
class Command:
    document: Document
    line: int
    words: tuple[str, ...]
    assigned: tuple[str, ...]
    """The variables set in front of it."""
    folders: tuple[str, ...]
    """Everywhere it might be meant to run, the likeliest first."""
    doubtful: bool
    """It may be an example, or meant for a folder that is not in this repository."""

    def option(self, *names: str) -> list[str]:
        pairs = zip(self.words, self.words[1:], strict=False)
        joined = [value for name, _, value in (it.partition("=") for it in self.words) if name in names and value]
        return [value for name, value in pairs if name in names] + joined

    def has(self, *names: str) -> bool:
        return any(word.partition("=")[0] in names for word in self.words)

    def paths(self, *names: str) -> list[str]:
        found = (resolve(folder, name) for folder in self.folders for name in names)
        return list(dict.fromkeys(it for it in found if it is not None))


def is_placeholder(word: str) -> bool:
    return not word or _PLACEHOLDER.search(word) is not None


def operands(words: Sequence[str], takes_value: Sequence[str] = ()) -> list[str]:
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in takes_value
    ]


def commands(document: Document, codebase: Codebase) -> Iterator[Command]:
    folders, lost = upwards(document.folder), False
    for code in document.code:
        doubtful = NOT_MEANT.search(code.lead) is not None
        for line, words in _split(code):
            if words[0] in ("cd", "pushd") and len(words) > 1:
                entered = _enter(words[1], folders, _own_names(document, codebase), codebase)
                folders, lost = list(dict.fromkeys([*entered, *folders])), not entered or (lost and ".." in words[1])
                continue
            lost = lost or _OTHER_PROJECT.search(" ".join(words)) is not None
            count = next((i for i, it in enumerate(words) if not _is_prefix(it)), len(words))
            assigned = tuple(found[1] for it in words[:count] if (found := _ASSIGNMENT.match(it)))
            yield Command(document, line, tuple(words[count:]), assigned, tuple(folders), doubtful or lost)


def _is_prefix(word: str) -> bool:
    return word in ("sudo", "env", "time", "export", "set", "cross-env") or _ASSIGNMENT.match(word) is not None


def _own_names(document: Document, codebase: Codebase) -> set[str]:
    """What a clone of this repository may be called. With no forge to go by, the first clone is taken for it."""
    pinned = codebase.project.snapshot.pinned
    clones = [] if is_url(pinned.remote or "") else re.findall(r"git clone (\S+)", document.text)[:1]
    addresses = filter(None, (pinned.remote, pinned.source, *clones))
    return {re.split(r"[/:]", it.rstrip("/"))[-1].removesuffix(".git") for it in addresses}


def _enter(target: str, folders: list[str], own_names: set[str], codebase: Codebase) -> list[str]:
    found = [it for folder in folders if (it := resolve(folder, target)) is not None and it in codebase.folders]
    first, _, rest = target.removeprefix("./").strip("/").partition("/")
    if not found and (first in own_names or rest) and (inner := resolve("", rest)) in codebase.folders:
        return [inner or ""]
    return found


def _split(code: Code) -> Iterator[tuple[int, list[str]]]:
    """Where some lines have a prompt, the others are output."""
    lines = code.text.split("\n")
    prompted = any(_PROMPT.match(it) for it in lines)
    if code.language not in _SHELLS and not (prompted and code.language in ("text", "txt", "plaintext")):
        return
    numbered = iter(enumerate(lines, code.line))
    for number, line in numbered:
        prompt = _PROMPT.match(line)
        if (prompted and not prompt) or line.lstrip().startswith(">"):
            continue
        line = line[prompt.end() :] if prompt else line
        while line.endswith("\\"):
            line = line[:-1] + " " + next(numbered, (0, ""))[1]
        if heredoc := re.search(r"<<-? ?['\"]?(\w+)", line):
            next((it for _, it in numbered if it.strip() == heredoc[1]), None)
        yield from ((number, words) for words in _simple_commands(line) if words)


def _simple_commands(line: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(re.sub(r"(^|\s)(#|// ).*", "", line[:2000]), posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        tokens = list(lexer)
    except ValueError:
        return
    words: list[str] = []
    for token in [*tokens, ";"]:
        if token.strip("&|;()") and not re.match(r"\d?>", token):
            words.append(token)
        else:
            yield words
            words = ["#output"] if ">" in token else []
