"""What is wrong with a change as such, whatever the spec and the gate say. No secret's value leaves this module."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from protoagent.sdk import find_credentials, redact

from .changes import FileChange

MIB = 1024 * 1024
SHORTEST_TELLING_SECRET = 16  # A shorter value of a masked variable may be an ordinary word.

_MARKER = re.compile(r"(<{7}|>{7})( |$)")
_ENV_FILE = re.compile(r"(^|/)\.env(\.(?!.*(example|sample|template|dist|defaults|test))[\w.-]+)?$")
_ENV_SECRET = re.compile(
    r"""\ufeff?\s*(export\s+)?(?!\w*PUBLIC)\w*(KEY|TOKEN|SECRET|PASSWORD|PASSWD)\w*\s*=\s*["']?[^\s"'$<#]{6}""",
    re.IGNORECASE,
)
_RECORD = re.compile(r"(^|/)[^./]+$|\.(txt|md|rst|log|out|json|jsonl)$", re.IGNORECASE)
_READ_BY_A_TOOL = re.compile(r"requirements|constraints|cmake|package|lock|config|settings|[a-z]file$", re.IGNORECASE)
_LFS_POINTER = re.compile(r"oid sha256:([0-9a-f]{64})")


@dataclass(frozen=True)
class Problem:
    path: str
    blob: str
    text: str
    """What is wrong and what to do, to follow the path."""
    lasting: bool = False
    """Taking it out in a later commit is not enough, so no commit that has it may leave."""

    def __str__(self) -> str:
        return f"{self.path}{self.text}"


@dataclass(frozen=True)
class Rules:
    max_file_mb: float
    named: Collection[str]
    """The files that the feature says it will change. They may be large."""
    is_about_conflicts: bool
    """Only then may a named file show conflict markers, since a real conflict is most likely in just those files."""
    own_folder: str
    """The team's instance root, which holds every workspace."""
    submodules: Collection[str]
    has_large_file: Callable[[str], bool]


def find_problems(changes: Sequence[FileChange], rules: Rules) -> list[Problem]:
    """A line that was only moved is as it was on the base, and is not the coder's to answer for."""
    moved = {line.strip() for change in changes for line in change.removed}
    found = []
    for change in filter(lambda it: it.new_blob, changes):
        new = {number: line for number, line in change.added.items() if line.strip() not in moved}
        found += [Problem(change.path, change.new_blob, it, lasting=True) for it in _lasting(change, new, rules)]
        found += [Problem(change.path, change.new_blob, it) for it in _passing(change, new, rules)]
    return found


def _lasting(change: FileChange, new: dict[int, str], rules: Rules) -> Iterator[str]:
    if change.size > rules.max_file_mb * MIB >= change.old_size and change.path not in rules.named:
        yield f" is {change.size / MIB:,.0f} MiB, over the limit of {rules.max_file_mb:g} MiB. Delete it, or ignore it."
    for number, kind in _secrets(change, new).items():
        yield f":{number} holds a secret ({kind}). Take it out; a test can make its own, or use a plain placeholder."


def _secrets(change: FileChange, new: dict[int, str]) -> dict[int, str]:
    numbers = list(change.added)
    found: dict[int, str] = {}
    for kind, lines in find_credentials(change.path, "\n".join(change.added.values())).items():
        found |= {numbers[line - 1]: kind for line in lines if numbers[line - 1] in new}
    whole = "\n".join(new.values())
    knows_one = redact(whole) != whole
    for number, line in new.items():
        if _ENV_FILE.search(change.path) and _ENV_SECRET.match(line):
            found.setdefault(number, "credential in an environment file")
        elif knows_one and len(line) - len(redact(line).replace("[redacted]", "")) >= SHORTEST_TELLING_SECRET:
            found.setdefault(number, "a value from the team's own environment")
    return found


def _is_used(change: FileChange) -> bool:
    """Whether a path in it would be followed. In prose, a log or recorded data, it is only mentioned."""
    is_script = change.added.get(1, "").startswith("#!")
    return is_script or not _RECORD.search(change.path) or bool(_READ_BY_A_TOOL.search(change.path))


def _passing(change: FileChange, new: dict[int, str], rules: Rules) -> Iterator[str]:
    markers = [number for number, line in new.items() if _MARKER.match(line)]
    if markers and not (rules.is_about_conflicts and change.path in rules.named):
        yield f":{markers[0]} has a conflict marker. Resolve the conflict."
    if change.is_gitlink:
        if change.path not in rules.submodules and not change.old_blob:
            yield " is a link to another repository that .gitmodules does not name. Add its files, or delete it."
    elif change.is_link:
        target = "\n".join(change.added.values())
        if target.startswith("/") or posixpath.normpath(f"{change.path}/../{target}").split("/")[0] == "..":
            yield " is a link to something outside the repository, which other machines lack. Link to a file in it."
    elif _is_used(change) and (local := [number for number, line in new.items() if rules.own_folder in line]):
        yield f":{local[0]} names a folder of this team's, which other machines lack. Use a relative path."
    pointers = (found[1] for line in new.values() if change.size < 1024 and (found := _LFS_POINTER.fullmatch(line)))
    if not all(map(rules.has_large_file, pointers)):
        yield " points to a Git LFS file that does not exist. Write the file itself."
