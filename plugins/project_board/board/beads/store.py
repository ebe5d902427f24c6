"""Reading and writing the board's file. Everything here blocks, so it runs off the event loop."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from protoagent.sdk import BadInput, Conflict, Stamp, StorageError, file_stamp, listed, replace_file

from .contents import Contents
from .draft import Draft
from .folder import BeadsFolder
from .journal import Journal, Losses
from .late_lines import LateLines, OldFile
from .rows import Row
from .stash import StashGuard
from .stops import MAYBE_WITHDRAWN, STOPPED_NOTE, is_under_way, with_stop

log = logging.getLogger(__name__)

T = TypeVar("T")
ReadAt = tuple[Stamp | None, ...]
"""The stamp that the file had when it was last read or written; empty before the first read."""

MAX_BOARD_BYTES = 512 * 1024 * 1024
WRITE_TRIES = 5
SAVE_S = 0.25
"""How long an editor may leave the file empty or missing while it saves."""


class BoardBroken(Conflict):
    code = "board_broken"


class _Raced(Exception):
    """A writer that takes no lock changed the file while ours was being prepared."""


class Store:
    def __init__(self, beads: BeadsFolder, journal: Journal, clock: Callable[[], datetime]) -> None:
        self.beads = beads
        self.contents: Contents | None = None
        """The last good state; None until the file has been read whole once."""
        self.problem = ""
        """Why the file as it is now cannot be used."""
        self.restored = False
        """`contents` has lines that a rollback took from the file. The next write puts them back."""
        self.read_at: ReadAt = ()
        self.stash: StashGuard | None = None
        self.late_lines = LateLines(beads.file)
        self._amended: dict[str, Row] = {}
        """Rows of `contents` that neither the file nor the journal has. They lapse if the file gets its lines back."""
        self._journal = journal
        self._clock = clock

    def is_stale(self) -> bool:
        return self.read_at != (file_stamp(self.beads.file),)

    def reload(self) -> None:
        if not self.is_stale():
            return
        stamp = file_stamp(self.beads.file)
        if not (stamp and stamp[1]) and self.contents and self.contents.rows:
            time.sleep(SAVE_S)
            stamp = file_stamp(self.beads.file)
        try:
            found = self._read(stamp)
        except BadInput as error:
            if error.detail != self.problem:
                log.error("%s Writes are refused until it is mended.", error.detail)
            self.problem = error.detail
        else:
            if self.problem:
                log.info("%s can be read again.", self.beads.file)
            self._accept(found, exists=stamp is not None)
        self.read_at = (stamp,)

    def collect_late_lines(self) -> None:
        if self.late_lines.have_come():
            with self.beads.locked():
                self.late_lines.move()
            self.reload()

    def write(self, change: Callable[[Draft], T]) -> T:
        """Apply `change` to the file as it is now, in one write. It may be called again if the file moves under it."""
        with self.beads.locked():
            for _ in range(WRITE_TRIES):
                self.late_lines.move()
                self.reload()
                if self.problem or self.contents is None:
                    raise BoardBroken(f"{self.problem} Writes are refused until it is mended.")
                draft = Draft(self.contents, self.beads, self._journal, self._clock())
                result = change(draft)
                with suppress(_Raced):
                    if draft.changed or self.restored:
                        self._commit(self.contents, draft)
                    return result
        raise Conflict(f"{self.beads.file} keeps changing under the daemon; try again.")

    def _read(self, stamp: Stamp | None) -> Contents:
        path = self.beads.file
        if stamp is None:
            return Contents()
        if stamp[1] > MAX_BOARD_BYTES:
            raise BadInput(f"{path} is larger than the limit of 512 MB.")
        try:
            return Contents.parse(path.read_bytes(), str(path), self.contents)
        except FileNotFoundError:
            return Contents()
        except OSError as error:
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from None

    def _accept(self, found: Contents, *, exists: bool) -> None:
        """A file that is gone, or is in a git stash, says nothing about any one of its lines."""

        def nobody_withdrew() -> bool:
            return not exists or bool(self.stash and self.stash.is_stashed())

        losses = self._journal.compare(found.rows, nobody_withdrew)
        emptied = not found.rows and self.contents and self.contents.rows
        if emptied and self.contents:
            log.warning("%s is missing or empty; the board keeps its last good state.", self.beads.file)
            found = self.contents
            if not nobody_withdrew():
                losses.doubtful += [row for row in found.rows.values() if not self._journal.knows(row.id)]
        elif losses.lost or losses.unstopped:
            log.warning(
                "%s was rolled back; the daemon's own changes to %s are kept. To drop a feature, cancel or delete it.",
                self.beads.file,
                listed((row.id for row in (*losses.lost, *losses.unstopped)), limit=10),
            )
        self._amended = self._amend(found, losses)
        self.contents = found.with_rows([*losses.lost, *self._amended.values()])
        self.restored, self.problem = bool(emptied or losses.lost or self._amended), ""

    def _amend(self, found: Contents, losses: Losses) -> dict[str, Row]:
        draft = Draft(found, self.beads, self._journal, self._clock())
        for row in filter(is_under_way, losses.doubtful):
            with draft.revise(row) as issue:
                issue.label(add=["blocked"])
                issue.comment(MAYBE_WITHDRAWN)
                issue.note(STOPPED_NOTE, [issue.timestamp])
        for ours in losses.unstopped:
            with draft.revise(found.rows[ours.id]) as issue:
                issue.record = with_stop(found.rows[ours.id], ours)
                issue.note(STOPPED_NOTE, [issue.timestamp])
        return draft.changed

    def _commit(self, before: Contents, draft: Draft) -> None:
        """The journal comes first: if the daemon dies between the two writes, the file looks rolled back."""
        path, changed = self.beads.file, list((self._amended | draft.changed).values())
        after = before.with_rows(changed)
        data = after.to_bytes()
        if len(data) > MAX_BOARD_BYTES:
            raise BadInput(f"{path} would pass the limit of 512 MB.", code="too_large")

        old: list[OldFile] = []

        def check_unchanged() -> None:
            with suppress(FileNotFoundError):
                old.extend(OldFile(path, stamp[1]) for stamp in self.read_at if stamp)
            if self.is_stale():
                raise _Raced

        self._journal.record(changed, before.rows)
        self._amended = {}
        if self.stash and self.stash.holds_back_writes():
            self.contents, self.restored = after, True
            return
        try:
            mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
            stamp = replace_file(path, data, mode=mode, check=check_unchanged)
        except (_Raced, StorageError):
            try:
                self._journal.take_back(changed, before.rows)
            except StorageError:
                # The journal has the lines and their keys, so the write stands, as it would after a crash here.
                self.contents, self.restored = after, True
                raise
            raise
        # A line that was appended just after the rename is in the stamp, and has still to be read.
        self.contents, self.restored, self.read_at = after, False, (stamp,) if stamp[1] == len(data) else ()
        self._journal.note_written()
        for file in old:
            self.late_lines.watch(file)
        with suppress(StorageError):  # The write itself is done, and the next look tries again.
            self.late_lines.move()
        if self.stash:
            self.stash.note_write()
