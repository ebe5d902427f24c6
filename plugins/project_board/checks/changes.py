"""The difference between two commits, file by file."""

import re
from dataclasses import dataclass, field

from protoagent.sdk import Git

LARGEST_TEXT = "10m"  # git takes a larger file for binary, so its lines are never held in memory.
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")


@dataclass
class FileChange:
    path: str
    old_path: str
    """It differs from `path` for a file that was renamed."""
    mode: str
    old_blob: str
    """Empty for a new file, as `new_blob` is for a deleted one."""
    new_blob: str
    size: int = 0
    old_size: int = 0
    added: dict[int, str] = field(default_factory=dict)
    """The new lines, by their numbers."""
    removed: list[str] = field(default_factory=list)

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_gitlink(self) -> bool:
        return self.mode == "160000"


async def list_changes(git: Git, old: str, new: str, *options: str) -> list[FileChange]:
    """Which files differ, without their sizes and lines."""
    fields = iter((await git.run("diff-tree", "-r", "-z", "--raw", *options, old, new)).split("\0")[:-1])
    changes = []
    for header in fields:
        _, mode, old_blob, new_blob, status = header.split(" ")
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        changes.append(FileChange(path, old_path, mode, _or_empty(old_blob), _or_empty(new_blob)))
    return changes


async def read_changes(git: Git, old: str, new: str) -> list[FileChange]:
    git = git.with_settings(config=[("core.bigFileThreshold", LARGEST_TEXT)])
    changes = await list_changes(git, old, new, "--find-renames")
    blobs = {blob for it in changes if not it.is_gitlink for blob in (it.old_blob, it.new_blob) if blob}
    asked = "".join(f"{blob}\n" for blob in blobs)
    answers = await git.run("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=asked)
    sizes = dict(line.split(" ") for line in answers.splitlines())
    options = ("--patch", "--unified=0", "--full-index", "--find-renames", "--no-ext-diff", "--no-textconv")
    lines = _lines_by_blobs(await git.run("diff-tree", "-r", *options, old, new))
    for change in changes:
        change.size, change.old_size = (_number(sizes.get(it, "")) for it in (change.new_blob, change.old_blob))
        # A file that became a link, or the reverse, is shown as a deletion and an addition.
        found = lines.get((change.old_blob, change.new_blob)) or lines.get(("", change.new_blob))
        change.added, change.removed = found or ({}, [])
    return changes


def _lines_by_blobs(patch: str) -> dict[tuple[str, str], tuple[dict[int, str], list[str]]]:
    """Files are told apart by their contents' ids, since git quotes odd names."""
    found: dict[tuple[str, str], tuple[dict[int, str], list[str]]] = {}
    added: dict[int, str] = {}
    removed: list[str] = []
    number = None
    for line in patch.split("\n"):
        if line.startswith("diff "):
            number = None
        elif line.startswith("index "):
            old, _, new = line.split(" ")[1].partition("..")
            added, removed = found[_or_empty(old), _or_empty(new)] = {}, []
        elif hunk := _HUNK.match(line):
            number = int(hunk[1])
        elif number is not None and line.startswith("+"):
            added[number] = line[1:].removesuffix("\r")
            number += 1
        elif number is not None and line.startswith("-"):
            removed.append(line[1:].removesuffix("\r"))
    return found


def _or_empty(blob: str) -> str:
    return blob if blob.strip("0") else ""


def _number(text: str) -> int:
    return int(text) if text.isdecimal() else 0
