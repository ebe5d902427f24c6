"""The board for async callers: always fresh, one write at a time, and able to say what changed."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from protoagent.sdk import FileWatch, Signal, cancel_all, file_stamp, listed, listen

from .beads.draft import Draft
from .beads.store import BoardBroken, ReadAt, Store
from .view import View
from .wire import Changes, OpenOffer

T = TypeVar("T")

# Writing lost lines straight back would make `git stash; git pull; git stash pop` fail at its last step.
RESTORE_AFTER_S = 10
LATE_LINES_EVERY_S = 1
FEW_FEATURES = 500


async def for_features(count: int, work: Callable[[], T]) -> T:
    """Work on a few features is quicker than a thread's hand-over. On many, it would hold up the event loop."""
    return work() if count <= FEW_FEATURES else await asyncio.to_thread(work)


class Board:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.changed = Signal()
        self._view = View()
        self._warnings: list[str] = []
        self._lock = asyncio.Lock()
        # A cursor is good only in the process that gave it out, since the file may change while none runs.
        self._epoch = secrets.token_hex(6)
        self._counter = 0
        self._changed_at: dict[str, int] = {}  # In order of the counter.
        self._loaded_at = 0.0
        self._shown: ReadAt = ()
        self._notices: dict[str, str] = {}

    @property
    def cursor(self) -> str:
        return f"{self._epoch}-{self._counter}"

    @property
    def warnings(self) -> list[str]:
        return self._warnings

    async def read(self) -> View:
        """The board as the file has it now or, while the file is broken, as it last was."""
        if self._is_behind():
            await self._in_thread(self.store.reload)
        if self.store.contents is None:
            raise BoardBroken(f"{self.store.problem} The board cannot be read until it is mended.")
        return self._view

    async def write(self, change: Callable[[Draft], T]) -> T:
        return await self._in_thread(lambda: self.store.write(change))

    async def set_delay(self, feature_id: str, reason: str) -> bool:
        """Say what the loop is waiting for, or nothing with an empty reason. Returns whether that is news."""
        if self._view.delays.get(feature_id, "") == reason:
            return False
        async with self._lock:
            delays = {key: why for key, why in {**self._view.delays, feature_id: reason}.items() if why}
            self._publish(replace(self._view, delays=delays), [feature_id])
        return True

    async def set_offer(self, feature_id: str, offer: OpenOffer | None) -> None:
        if self._view.offers.get(feature_id) != offer:
            async with self._lock:
                offers = {key: it for key, it in {**self._view.offers, feature_id: offer}.items() if it}
                self._publish(replace(self._view, offers=offers), [feature_id])

    def set_notice(self, subject: str, notice: str) -> bool:
        """Like `set_delay`, for the whole board. Notices are shown with its warnings."""
        if self._notices.get(subject, "") == notice:
            return False
        self._notices[subject] = notice
        self._publish(self._view, [])
        return True

    def no_changes(self) -> dict[str, object]:
        return {"cursor": self.cursor, "reset": False, "features": [], "removed": [], "warnings": self._warnings}

    async def changes(self, since: str) -> Changes:
        view = await self.read()
        cursor, warnings = self.cursor, self._warnings
        epoch, _, counter = since.partition("-")
        if epoch != self._epoch or not counter.isdecimal() or len(counter) > 18 or int(counter) > self._counter:
            briefs = await asyncio.to_thread(lambda: [view.brief(row) for row in view.features()])
            return Changes.model_construct(cursor=cursor, reset=True, features=briefs, removed=[], warnings=warnings)
        seen = int(counter)
        ids = [it for it, _ in takewhile(lambda change: change[1] > seen, reversed(self._changed_at.items()))]
        present = {it: row for it in ids if (row := view.rows.get(it)) and row.is_feature}
        briefs = await for_features(len(present), lambda: [view.brief(row) for row in present.values()])
        removed = [it for it in ids if it not in present]
        return Changes.model_construct(cursor=cursor, reset=False, features=briefs, removed=removed, warnings=warnings)

    async def watch(self) -> None:
        """Notice edits from outside while nobody is reading, and put back what a rollback took."""
        collect_at = 0.0
        with closing(FileWatch([self.store.beads.file])) as file:
            while True:
                if self._is_behind():
                    await self._in_thread(self.store.reload)
                elif self._has_lines_to_restore() and self._quiet_for(RESTORE_AFTER_S):
                    self._loaded_at = time.monotonic()
                    if not (self.store.stash and await self.store.stash.has_board()):
                        await self.write(lambda _: None)
                    self._publish(self._view, [])  # The warning names the stash, if one was found.
                await self._wait(file)
                if self.store.late_lines.expected and time.monotonic() > collect_at:
                    collect_at = time.monotonic() + LATE_LINES_EVERY_S / 2
                    await self._in_thread(self.store.collect_late_lines)

    async def close(self) -> None:
        """Lines that came late are moved one last time, since they go with the files that hold them."""
        with closing(self.store.late_lines):
            if self.store.late_lines.expected:
                await self._in_thread(self.store.collect_late_lines)

    async def _wait(self, file: FileWatch) -> None:
        """Lines can come to need restoring while the file stays as it is, so a change of the board ends it too."""
        left = self._loaded_at + RESTORE_AFTER_S - time.monotonic() if self._has_lines_to_restore() else None
        if self.store.late_lines.expected:
            left = LATE_LINES_EVERY_S if left is None else min(left, LATE_LINES_EVERY_S)
        with listen(self.changed) as wakeup:
            watching = asyncio.create_task(file.wait(), name="the board's file")
            watching.add_done_callback(lambda _: wakeup.set())
            try:
                await wakeup.wait(left)
            finally:
                await cancel_all([watching])

    def _has_lines_to_restore(self) -> bool:
        return self.store.restored and not self.store.problem

    def _is_behind(self) -> bool:
        return self._shown != (file_stamp(self.store.beads.file),)

    def _quiet_for(self, seconds: float) -> bool:
        return time.monotonic() - self._loaded_at > seconds

    async def _in_thread(self, work: Callable[[], T]) -> T:
        """Shielded: a thread cannot be cancelled, so the lock must be held until it is done."""

        async def locked() -> T:
            async with self._lock:
                stale = self.store.is_stale()
                try:
                    return await asyncio.to_thread(work)
                finally:
                    self._loaded_at = time.monotonic() if stale else self._loaded_at
                    await self._refresh_view()
                    self._shown = self.store.read_at

        return await asyncio.shield(locked())

    async def _refresh_view(self) -> None:
        earlier, contents = self._view, self.store.contents
        if contents is None or contents.rows is earlier.rows:
            return self._publish(earlier, [])

        def compare() -> tuple[View, list[str]]:
            view = replace(View.of(contents.rows, earlier.delays), offers=earlier.offers)
            return view, view.changed_since(earlier)

        return self._publish(*await asyncio.to_thread(compare))

    def _publish(self, view: View, changed: list[str]) -> None:
        warnings = [*self._current_warnings(), *view.warnings]
        self._view = view
        if changed or warnings != self._warnings:
            self._counter += 1
            self._warnings = warnings
            for feature_id in changed:
                self._changed_at.pop(feature_id, None)
                self._changed_at[feature_id] = self._counter
            self.changed.notify()

    def _current_warnings(self) -> list[str]:
        store, found = self.store, list(filter(None, self._notices.values()))
        if store.problem:
            found.append(f"{store.problem} The last good state is shown, and writes are refused until it is mended.")
        elif store.restored and store.stash and store.stash.found:
            found.append(
                f"{store.beads.file} is in a git stash. The board's changes are kept, and are written to it once "
                "that stash is popped or dropped."
            )
        elif store.restored:
            found.append(
                f"{store.beads.file} is missing, empty or rolled back; what it lost is shown, and will be "
                "written back. To drop a feature, cancel or delete it."
            )
        if store.beads.dolt:
            found.append(
                f"{store.beads.folder} is Dolt-backed, so {store.beads.file.name} is only an export: "
                f"run `bd import` to give bd our changes, and `bd export -o {store.beads.file}` to show its own here."
            )
        if store.contents and store.contents.repeated:
            repeated = listed(dict.fromkeys(store.contents.repeated), limit=5)
            found.append(f"{store.beads.file} has more than one line for {repeated}; the newest counts.")
        return found
