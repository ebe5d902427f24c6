"""A diff, cut into files and numbered lines."""

import re
from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple

from protoagent.sdk import digest

from ..service.diffs import Diff

MAX_PAGES = 10
KEPT_DIFFS = 4
OPEN_FILE_LINES = 400
OPEN_LINES = 2000

_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")


class Line(NamedTuple):
    number: int | None
    """Its place in the file as it is after the change; None for a removed line or a hunk's heading."""
    text: str


class FileDiff(NamedTuple):
    path: str
    notes: list[str]
    """What its lines do not show, such as that it is new, renamed or binary."""
    lines: list[Line]
    added: int
    removed: int

    @property
    def key(self) -> str:
        """Short enough for an address to name many."""
        return digest(self.path)[:8]


class ShownDiff(NamedTuple):
    commit: str
    files: list[FileDiff]
    truncated: bool

    def unfolded(self) -> set[str]:
        """The keys of the small files that fit on a page. The others are sent when a reader opens them."""
        keys, room = set(), OPEN_LINES
        for file in self.files:
            if len(file.lines) <= min(OPEN_FILE_LINES, room):
                keys.add(file.key)
                room -= len(file.lines)
        return keys


class DiffReader:
    """An open page is drawn again and again, so the last few diffs are kept by their commits."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], ShownDiff] = {}

    async def read(self, page_at: Callable[[int], Awaitable[Diff]]) -> ShownDiff:
        pages = [await page_at(0)]
        commits = pages[0].base_commit, pages[0].commit
        if commits in self._kept:
            return self._kept[commits]
        while (offset := pages[-1].next_offset) and len(pages) < MAX_PAGES:
            pages.append(await page_at(offset))
            if (pages[-1].base_commit, pages[-1].commit) != commits:
                return await self.read(page_at)
        shown = ShownDiff(pages[0].commit, file_diffs("".join(it.text for it in pages)), pages[-1].truncated)
        if shown.commit:
            self._kept = dict([*self._kept.items(), (commits, shown)][-KEPT_DIFFS:])
        return shown


def file_diffs(diff: str) -> list[FileDiff]:
    files = []
    for part in re.split(r"^diff --git ", diff, flags=re.MULTILINE)[1:]:
        names, *rest = part.rstrip("\n").split("\n")
        start = next((index for index, line in enumerate(rest) if line.startswith("@@")), len(rest))
        header, marks = "\n".join(rest[:start]), [line[:1] for line in rest[start:]]
        renamed = re.search(r"^rename to (.*)", header, re.MULTILINE)
        # Unless it was renamed, `names` is "a/PATH b/PATH", and PATH may itself hold " b/".
        path = _unquoted(renamed[1]) if renamed else _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/")
        lines = list(_numbered(rest[start:]))
        files.append(FileDiff(path, list(_notes(header)), lines, marks.count("+"), marks.count("-")))
    return files


def _numbered(lines: list[str]) -> Iterator[Line]:
    number = 0
    for text in lines:
        if hunk := _HUNK.match(text):
            number = int(hunk[1])
        is_there = text[:1] in "+ "
        yield Line(number if is_there else None, text)
        number += is_there


def _notes(header: str) -> Iterator[str]:
    for line in header.split("\n"):
        match line.split(" ", 2):
            case ["new", "file", mode]:
                yield "new link" if mode.endswith("120000") else "new"
            case ["deleted", "file", _]:
                yield "deleted"
            case ["rename", "from", path]:
                yield f"renamed from {_unquoted(path)}"
            case ["new", "mode", mode]:
                yield "now executable" if mode == "100755" else "no longer executable"
            case ["Binary", "files", _]:
                yield "binary"


def _unquoted(path: str) -> str:
    """git puts an unusual path in quotes, with C's escapes."""
    if not (path.startswith('"') and path.endswith('"')):
        return path
    return path[1:-1].encode().decode("unicode_escape", "replace").encode("latin-1", "replace").decode(errors="replace")
