"""Reading and writing the board's file. Everything here blocks, so it runs off the event loop."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from protoagent.sdk import BadInput, Conflict, Stamp, StorageError, file_stamp, listed, replace_file

from .contents import Contents
from .draft import Draft
from .folder import BeadsFolder
from .journal import Journal
from .stash import StashGuard

log = logging.getLogger(__name__)

T = TypeVar("T")
ReadAt = tuple[Stamp | None, ...]
"""The stamp that the file had when it was last read or written; empty before the first read."""

MAX_BOARD_BYTES = 512 * 1024 * 1024
WRITE_TRIES = 5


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
        self._journal = journal
        self._clock = clock

    def is_stale(self) -> bool:
        return self.read_at != (file_stamp(self.beads.file),)

    def reload(self) -> None:
        if not self.is_stale():
            return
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
            self._accept(found)
        self.read_at = (stamp,)

    def write(self, change: Callable[[Draft], T]) -> T:
        """Apply `change` to the file as it is now, in one write. It may be called again if the file moves under it."""
        with self.beads.locked():
            for _ in range(WRITE_TRIES):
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

    def _accept(self, found: Contents) -> None:
        if not found.rows and self.contents and self.contents.rows:
            log.warning("%s is missing or empty; the board keeps its last good state.", self.beads.file)
            self.restored, self.problem = True, ""
            return
        lost = self._journal.rolled_back(found.rows)
        if lost:
            log.warning(
                "%s was rolled back; the daemon's own changes to %s are kept. To drop a feature, cancel or delete it.",
                self.beads.file,
                listed((row.id for row in lost), limit=10),
            )
        self.contents, self.restored, self.problem = found.with_rows(lost), bool(lost), ""

    def _commit(self, before: Contents, draft: Draft) -> None:
        """The journal comes first: if the daemon dies between the two writes, the file looks rolled back."""
        path, changed = self.beads.file, list(draft.changed.values())
        after = before.with_rows(changed)
        data = after.to_bytes()
        if len(data) > MAX_BOARD_BYTES:
            raise BadInput(f"{path} would pass the limit of 512 MB.", code="too_large")

        def check_unchanged() -> None:
            if self.is_stale():
                raise _Raced

        self._journal.record(changed, before.rows)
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
        self.contents, self.restored, self.read_at = after, False, (stamp,)
        if self.stash:
            self.stash.note_write()
