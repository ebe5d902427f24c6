"""One project at one commit, as a lens sees it. Every path is relative to the repository.

Files come from git's objects, so a symbolic link cannot be followed. The methods block: a lens has its own process.
"""

import asyncio
import posixpath
import tempfile
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from protoagent.sdk import BadInput, Git, Model

from ..estate.layout import is_under
from ..estate.snapshot import Snapshot, readable
from ..workspaces import Workspaces, build_files
from . import foreign
from .options import Options

T = TypeVar("T")

MAX_WHOLE_BYTES = 2 * 1024 * 1024
OVER_BUDGET = "over the file budget"


class Skipped(Model):
    path: str
    reason: str


@dataclass(frozen=True)
class Commit:
    id: str
    at: datetime
    author: str
    """The e-mail address, in lower case."""
    author_name: str
    paths: tuple[str, ...]


class Project:
    def __init__(self, snapshot: Snapshot, options: Options, now: datetime) -> None:
        self.snapshot, self.options, self.now = snapshot, options, now
        self.path = options.project_path
        self.folder = "" if self.path == "." else self.path
        """The path as a prefix: empty for the repository itself."""
        self.entries = _wait_for(snapshot.entries())
        """The whole repository, with its symbolic links and submodules."""
        self.files = sorted(it for it, entry in self.entries.items() if entry.is_file and is_under(it, self.folder))
        self.opened: dict[str, str] = {}
        """What `open` gave, which counts against the file budget."""
        self.not_reviewed: list[Skipped] = []
        """What `open` was asked for and could not give, or gave only the start of."""
        self.not_own: dict[str, foreign.Foreign] = {}
        """What `open` found to be generated, minified or vendored."""
        self._texts: dict[str, str | None] = {}
        if self.folder and not any(it.startswith(f"{self.folder}/") for it in self.entries):
            raise BadInput(f"project_path {self.path} is not a folder at this commit.", code="bad_project")

    @cached_property
    def own_files(self) -> list[str]:
        """What it holds, without what its name shows to be vendored, generated or minified."""
        return [it for it in self.held_files if not foreign.by_name(self.relative(it))]

    @cached_property
    def held_files(self) -> list[str]:
        """Without exclude_paths, and without the projects inside it."""
        apart = tuple(f"{it}/" for it in self.options.other_folders)
        held = (it for it in self.files if not f"{it}/".startswith(apart))
        return [it for it in held if not self.is_among(it, self.options.exclude_paths)]

    @cached_property
    def workspaces(self) -> Workspaces:
        """Those of the whole repository."""
        files = [it for it, entry in self.entries.items() if entry.is_file]
        return Workspaces(files, self.read_many(build_files(files)))

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/") if self.folder else path

    def join(self, name: str) -> str:
        return posixpath.join(self.folder, name)

    def is_among(self, path: str, prefixes: Iterable[str]) -> bool:
        """A prefix may be written from the repository or from the project."""
        return any(it == "." or is_under(path, it) or is_under(path, self.join(it)) for it in prefixes)

    def open(self, paths: Iterable[str]) -> dict[str, str]:
        """The files to judge: focus_paths first, then in the order given, while the budget lasts."""
        asked = sorted(dict.fromkeys(paths), key=lambda it: not self.is_among(it, self.options.focus_paths))
        settled = {*self.opened, *self.not_own, *(it.path for it in self.not_reviewed)}
        waiting = [it for it in asked if it not in settled]
        while waiting and (room := self.options.file_budget - len(self.opened)) > 0:
            batch, waiting = waiting[:room], waiting[room:]
            texts = self.read_many(batch)
            for path in batch:
                self._admit(path, texts.get(path))
        self.not_reviewed += [Skipped(path=it, reason=OVER_BUDGET) for it in waiting]
        return {it: self.opened[it] for it in asked if it in self.opened}

    def read(self, path: str) -> str | None:
        return self.read_many([path]).get(path)

    def read_many(self, paths: Iterable[str]) -> dict[str, str]:
        """Look files up anywhere in the repository, outside the budget. Lines end in LF.

        A path that is missing, a link, binary or over 2 MiB is left out.
        """
        asked = list(paths)
        new = [it for it in asked if it not in self._texts]
        found = self.read_bytes(new)
        self._texts |= {it: _as_text(found[it]) if it in found else None for it in new}
        return {it: text for it in asked if (text := self._texts[it]) is not None}

    def read_bytes(self, paths: Iterable[str], limit: int = MAX_WHOLE_BYTES) -> dict[str, bytes]:
        wanted = [(path, size) for path, size in self.sizes(paths).items() if size <= limit]
        blobs = "".join(f"{self.entries[path].blob}\n" for path, _ in wanted)
        data = self.git("cat-file", "--batch", stdin=blobs).encode(errors="surrogateescape") if wanted else b""
        found, place = {}, 0
        for path, size in wanted:
            start = data.index(b"\n", place) + 1
            found[path], place = data[start : start + size], start + size + 1
        return found

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        """In bytes. A file whose content a partial clone lacks is left out."""
        files = [it for it in paths if it in self.entries and self.entries[it].is_file]
        blobs = "".join(f"{self.entries[it].blob}\n" for it in files)
        rows = self.git("cat-file", "--batch-check", stdin=blobs).splitlines() if files else []
        return {path: int(row[2]) for path, row in zip(files, map(str.split, rows), strict=True) if len(row) == 3}

    def on_disk(self, paths: Iterable[str]) -> Path:
        """A new folder that holds just these files at their paths, for a tool that wants real ones."""
        root = Path(tempfile.mkdtemp(dir=self.snapshot.git.folder)).resolve()
        for path, data in self.read_bytes(paths).items():
            if not {"..", ".", "", ".git"} & set(path.split("/")):
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(data)
        return root

    def git(self, *args: str, stdin: str = "") -> str:
        """What git prints, in the snapshot's own bare repository. Paths are literal."""
        git = Git(self.snapshot.git.folder, {**self.snapshot.git.env, "GIT_LITERAL_PATHSPECS": "1"})
        return _wait_for(git.attempt(*args, stdin=stdin)).stdout

    @cached_property
    def history(self) -> list[Commit]:
        """The commits that changed the project, newest first, without merges and a shallow clone's cut."""
        options = ("--no-merges", "--no-renames", "--name-only", "-z", "--format=%x00%x01%H %ct %ae%x02%an")
        log = readable(self.git("log", *options, self.snapshot.pinned.commit, "--", self.path))
        commits, cut = map(_commit, log.split("\0\x01")[1:]), self.snapshot.shallow_commits()
        return [it for it in commits if it.id not in cut]

    @property
    def has_full_history(self) -> bool:
        return not self.snapshot.shallow_commits()

    def _admit(self, path: str, text: str | None) -> None:
        limit = self.options.max_file_kb * 1024
        if text is None:
            self.not_reviewed.append(Skipped(path=path, reason="not UTF-8 text, over 2 MiB, or not in this clone"))
        elif kind := foreign.by_content(path, text):
            self.not_own[path] = kind
        elif len(text) > limit:
            self.opened[path] = text[: text.rfind("\n", 0, limit) + 1]
            self.not_reviewed.append(Skipped(path=path, reason=f"read only to {self.options.max_file_kb} KB"))
        else:
            self.opened[path] = text


def _wait_for(work: Awaitable[T]) -> T:
    """The task returns nothing, since `asyncio.run` in Python 3.11 takes the repr of a result, however large."""
    results = []

    async def keep() -> None:
        results.append(await work)

    asyncio.run(keep())
    return results[0]


def _as_text(data: bytes) -> str | None:
    return None if b"\0" in data else data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def _commit(record: str) -> Commit:
    head, _, paths = record.partition("\0")
    facts, _, name = head.partition("\x02")
    commit, seconds, author = facts.split(" ", 2)
    at = datetime.fromtimestamp(min(int(seconds or 0), 2**37), UTC)
    return Commit(commit, at, author.lower(), name, tuple(filter(None, paths.removeprefix("\n").split("\0"))))
