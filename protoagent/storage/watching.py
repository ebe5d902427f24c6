"""Waiting for files to change."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from asyncinotify import Inotify

POLL_S = 0.2
NOTIFIED_POLL_S = 0.9  # Writes from another machine to a network disk raise no event.


class FileWatch:
    """A hint and never the truth: after each `wait`, the caller compares the files' stamps.

    Linux says at once when something changes. Elsewhere, or past the user's limit of watches, it is plain polling.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._inotify: Inotify | None = None
        self._watched: set[tuple[Path, int]] = set()

    async def wait(self) -> None:
        """Return when one of the paths may have changed since the last return."""
        try:
            inotify, anew = self._watch()
        except OSError:
            await asyncio.sleep(POLL_S)
            return
        if anew:
            return  # A change just before the watch was set raised no event.
        with suppress(TimeoutError):
            async with asyncio.timeout(NOTIFIED_POLL_S):
                while not self._concerns((await inotify.get()).path):
                    pass

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify, self._watched = None, set()

    def _watch(self) -> tuple["Inotify", bool]:
        """Folders are watched and not files, since a file that is replaced is another file."""
        if sys.platform != "linux":
            raise OSError("There is no inotify here.")
        from asyncinotify import Inotify, Mask

        self._inotify = self._inotify or Inotify()
        nearest = {next(it for it in (path, *path.parents) if it.is_dir()) for path in self._paths}
        wanted = {(folder, folder.stat().st_ino) for folder in nearest}
        new = wanted - self._watched
        for folder, _ in new:
            self._inotify.add_watch(folder, Mask.CLOSE_WRITE | Mask.MOVE | Mask.CREATE | Mask.DELETE)
        self._watched = wanted
        return self._inotify, bool(new)

    def _concerns(self, changed: Path | None) -> bool:
        return changed is None or any(changed.is_relative_to(it) or it.is_relative_to(changed) for it in self._paths)
