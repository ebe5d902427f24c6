"""Waiting for files to change."""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from contextvars import Context
from pathlib import Path

from protoagent.basics.concurrency import Wakeup
from protoagent.basics.errors import StorageError
from protoagent.storage.files import Stamp, file_stamp

if sys.platform == "linux":
    from asyncinotify import Inotify, Mask, Watch

POLL_S = 0.3
NOTIFIED_POLL_S = 5  # Writes from another machine to a network disk raise no event.


class FileWatch:
    """A hint and never the truth: after each `wait`, the caller compares the files' stamps.

    Linux says at once when something changes. Elsewhere, or past the user's limit of watches, it is plain polling.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._changed = Wakeup()
        self._watcher: _Watcher | None = None
        self._stamps: list[Stamp | None] = []
        self._folders: dict[Watch, Path] = {}

    async def wait(self, seconds: float | None = None) -> None:
        """Return when one of the paths may have changed since the last return, or after `seconds`."""
        first = self._watcher is None
        self._watcher = self._watcher or _Watcher.of_this_loop()
        # A change just before a folder was watched raised no event, so the caller has to look once more.
        if not (self._watcher.follow(self) or first):
            await self._changed.wait(seconds)
        self._stamps = self._read_stamps()

    def close(self) -> None:
        if self._watcher:
            self._watcher.drop(self)
        self._watcher = None

    def _read_stamps(self) -> list[Stamp | None]:
        try:
            return [file_stamp(path) for path in self._paths]
        except StorageError:
            return []

    def _concerns(self, changed: Path) -> bool:
        return any(changed.is_relative_to(it) or it.is_relative_to(changed) for it in self._paths)


class _Watcher:
    """One inotify instance and one poll for all of an event loop's watches, since a user may have only 128."""

    _of_loop: dict[asyncio.AbstractEventLoop, "_Watcher"] = {}

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._notified: set[FileWatch] = set()
        self._polled: set[FileWatch] = set()
        self._followers: defaultdict[Watch, set[FileWatch]] = defaultdict(set)
        self._newly_polled = Wakeup()
        self._inotify: Inotify | None = None
        work = [self._poll_notified(), self._poll_others()]
        if sys.platform == "linux":
            with suppress(OSError):
                self._inotify = Inotify()
                work.append(self._hear(self._inotify))
        # In a context of their own, or they would end with the instance that happened to watch first.
        self._tasks = [self._loop.create_task(it, name="watch files", context=Context()) for it in work]

    @classmethod
    def of_this_loop(cls) -> "_Watcher":
        if (loop := asyncio.get_running_loop()) not in cls._of_loop:
            cls._of_loop[loop] = cls()
        return cls._of_loop[loop]

    def follow(self, watch: FileWatch) -> bool:
        """Watch the nearest folders that exist, and say whether any is new. A replaced file would lose its watch."""
        before, folders, complete = watch._folders, {}, False
        if self._inotify:
            events = Mask.CLOSE_WRITE | Mask.MOVE | Mask.CREATE | Mask.DELETE | Mask.MOVE_SELF
            with suppress(OSError):
                for folder in {next(it for it in (path, *path.parents) if it.is_dir()) for path in watch._paths}:
                    folders[self._inotify.add_watch(folder, events)] = folder
                complete = True
        self._set_folders(watch, folders)
        (self._notified if complete else self._polled).add(watch)
        (self._polled if complete else self._notified).discard(watch)
        if not complete:
            self._newly_polled.set()
        return bool(folders.keys() - before.keys())

    def drop(self, watch: FileWatch) -> None:
        self._set_folders(watch, {})
        self._notified.discard(watch)
        self._polled.discard(watch)
        if not (self._notified or self._polled):
            del self._of_loop[self._loop]
            for task in self._tasks:
                task.cancel()
            if inotify := self._inotify:
                self._tasks[-1].add_done_callback(lambda _: inotify.close())

    def _set_folders(self, watch: FileWatch, folders: "dict[Watch, Path]") -> None:
        for handle in folders:
            self._followers[handle].add(watch)
        for handle in watch._folders.keys() - folders.keys():
            self._followers[handle].discard(watch)
            if not self._followers[handle] and self._inotify:
                del self._followers[handle]
                with suppress(OSError):  # The kernel has already dropped the watch of a folder that was deleted.
                    self._inotify.rm_watch(handle)
        watch._folders = folders

    async def _hear(self, inotify: "Inotify") -> None:
        async for event in inotify:
            if Mask.Q_OVERFLOW in event.mask:
                for watch in self._notified:
                    watch._changed.set()
            elif event.watch:
                for watch in self._followers.get(event.watch, ()):
                    if watch._concerns(watch._folders[event.watch] / (event.name or "")):
                        watch._changed.set()

    async def _poll_notified(self) -> None:
        while True:
            await asyncio.sleep(NOTIFIED_POLL_S)
            _wake_changed(self._notified)

    async def _poll_others(self) -> None:
        while True:
            await (asyncio.sleep(POLL_S) if self._polled else self._newly_polled.wait())
            _wake_changed(self._polled)


def _wake_changed(watches: set[FileWatch]) -> None:
    for watch in watches:
        if watch._read_stamps() != watch._stamps:
            watch._changed.set()
