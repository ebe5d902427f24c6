"""A project that shares what git was asked with the others of its worker. Starting git costs more than most answers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import accumulate

from ..estate.layout import is_under
from ..estate.snapshot import Snapshot
from ..lenses.options import Options
from ..lenses.project import MAX_WHOLE_BYTES, Commit, Project
from ..workspaces import Workspaces

SMALL_BYTES = 256 * 1024
READ_AHEAD_BYTES = 48 * 1024 * 1024


class SharedReads:
    def __init__(self, snapshot: Snapshot, now: datetime) -> None:
        self.snapshot = snapshot
        self.whole = Project(snapshot, Options(), now)
        self.sizes = self.whole.sizes(self.whole.files)
        self.doubts: dict[tuple[str, str], str] = {}
        """What is wrong with a workspace's lock file, by its blob and the advisory source. Its members all ask."""

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """The repository's own small files, the smallest first while the bytes last."""
        small = sorted((size, it) for it in self.whole.own_files if (size := self.sizes.get(it, 0)) <= SMALL_BYTES)
        totals = accumulate(size for size, _ in small)
        return self.whole.read_bytes(
            it for (_, it), total in zip(small, totals, strict=True) if total <= READ_AHEAD_BYTES
        )

    @cached_property
    def commits_in(self) -> dict[str, list[Commit]]:
        """For each folder at the top, the commits that changed it."""
        found = defaultdict(list)
        for commit in self.whole.history:
            for top in {it.partition("/")[0] for it in commit.paths}:
                found[top].append(commit)
        return found


class SharingProject(Project):
    def __init__(self, shared: SharedReads, options: Options, now: datetime) -> None:
        super().__init__(shared.snapshot, options, now)
        self.shared = shared

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        return {it: self.shared.sizes[it] for it in paths if it in self.shared.sizes}

    def read_bytes(self, paths: Iterable[str], limit: int = MAX_WHOLE_BYTES) -> dict[str, bytes]:
        wanted, ahead = [it for it, size in self.sizes(paths).items() if size <= limit], self.shared.contents
        rest = super().read_bytes([it for it in wanted if it not in ahead], limit)
        return {it: ahead[it] if it in ahead else rest[it] for it in wanted}

    @cached_property
    def workspaces(self) -> Workspaces:
        return self.shared.whole.workspaces

    @cached_property
    def history(self) -> list[Commit]:
        if not self.folder:
            return self.shared.whole.history
        near = self.shared.commits_in.get(self.folder.partition("/")[0], [])
        own = ((it, tuple(path for path in it.paths if is_under(path, self.folder))) for it in near)
        return [replace(it, paths=paths) for it, paths in own if paths]
