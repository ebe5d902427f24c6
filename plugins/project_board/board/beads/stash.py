"""A tracked board that is in a git stash. `git stash pop` fails if the file has changed since, so it is left alone.

The daemon's writes meanwhile go to its journal only, and reach the file as any rolled-back lines do.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import Git, file_stamp

CLOCK_SLACK_S = 2  # A stash is dated in whole seconds, and as it begins.


class StashGuard:
    def __init__(self, git: Git, git_folder: Path, file: Path, marker: Path, shared: Callable[[], bool]) -> None:
        """`marker` is touched at each write of `file`. `shared` says whether another team builds from it."""
        self.found = False
        """What the last look showed."""
        self._git = git
        self._stashes = (git_folder / "logs/refs/stash", git_folder / "reftable")
        self._path = f":(literal){file}"
        self._marker = marker
        self._shared = shared
        self._loop = asyncio.get_running_loop()
        self._newest: tuple[object, float] = ([None, None], 0)
        if not marker.exists():
            self.note_write()

    def note_write(self) -> None:
        with suppress(OSError):
            self._marker.parent.mkdir(parents=True, exist_ok=True)
            self._marker.touch()

    def holds_back_writes(self) -> bool:
        """Call it off the event loop. Teams that share a board learn of each other's claims from the file alone."""
        return self.is_stashed() and not self._shared()

    def is_stashed(self) -> bool:
        """`has_board`, for a caller that is off the event loop."""
        if not any(path.exists() for path in self._stashes):
            self.found = False
            return False
        return asyncio.run_coroutine_threadsafe(self.has_board(), self._loop).result()

    async def has_board(self) -> bool:
        """Whether a stash made since our last write changes the file, which nobody has changed since."""
        written = self._marker.stat().st_mtime if self._marker.exists() else 0
        recent = await self._newest_stash() > max(written - CLOCK_SLACK_S, 0)
        self.found = recent and not (await self._git.attempt("diff", "--quiet", "HEAD", "--", self._path)).status
        return self.found

    async def _newest_stash(self) -> float:
        """When the newest stash that changes the file was made; 0 if there is none."""
        stamps = [file_stamp(path) for path in self._stashes]
        if stamps != self._newest[0]:
            options = ("--walk-reflogs", "--first-parent", "--no-patch", "--no-show-signature", "--format=%ct")
            listing = await self._git.attempt("log", *options, "refs/stash", "--", self._path)
            self._newest = stamps, max(map(int, listing.stdout.split()), default=0)
        return self._newest[1]
