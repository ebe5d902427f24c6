"""Lines that a writer with no lock appends to the board's file while the daemon replaces it.

They land in the file that was replaced. That file is kept open for a while, and what it gains is moved to the new one.
"""

import os
import time
import weakref
from collections import deque
from pathlib import Path

from protoagent.sdk import BadInput, StorageError

from .rows import parse_line

KEPT_OPEN_S = 10
MOST_KEPT_OPEN = 32


class OldFile:
    def __init__(self, path: Path, size: int) -> None:
        """`size` is how much of the file the daemon has read."""
        self.size = size
        self.grew_at = time.monotonic()
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    def gained(self) -> bytes:
        """The whole lines past `size`. One that is still being written is left for the next look."""
        stat = os.fstat(self._descriptor)
        if stat.st_size <= self.size or stat.st_nlink:  # With a name, it is a file of its own, such as a backup.
            return b""
        tail = os.pread(self._descriptor, stat.st_size - self.size, self.size)
        whole, newline, last = tail.rpartition(b"\n")
        return tail if _is_whole(last) else whole + newline


class LateLines:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._old: deque[OldFile] = deque()

    @property
    def expected(self) -> bool:
        return bool(self._old)

    def watch(self, old: OldFile) -> None:
        self._old.append(old)
        if len(self._old) > MOST_KEPT_OPEN:
            self._old.remove(min(self._old, key=lambda it: it.grew_at))

    def have_come(self) -> bool:
        """Files that have stayed as they were for long enough are closed."""
        recently = time.monotonic() - KEPT_OPEN_S
        self._old = deque(it for it in self._old if it.grew_at > recently or it.gained())
        return any(it.gained() for it in self._old)

    def move(self) -> None:
        """Call it with br's lock held."""
        for old in self._old:
            if gained := old.gained():
                self._append([line for line in gained.split(b"\n") if line.strip() and _is_whole(line)])
                old.size, old.grew_at = old.size + len(gained), time.monotonic()

    def close(self) -> None:
        self._old.clear()

    def _append(self, lines: list[bytes]) -> None:
        try:
            with self._path.open("a+b") as file:
                size = os.fstat(file.fileno()).st_size
                unended = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
                file.write((b"\n" if unended else b"") + b"".join(line + b"\n" for line in lines))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise StorageError(f"{self._path} could not be written: {error.strerror}.") from None


def _is_whole(line: bytes) -> bool:
    try:
        parse_line(line)
    except BadInput:
        return False
    return True
