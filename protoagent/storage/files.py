"""Replacing a file so that a crash leaves either the old bytes or the new."""

import os
from collections.abc import Callable
from pathlib import Path

from protoagent.basics.errors import StorageError

Stamp = tuple[int, int, int, int]
"""What `file_stamp` gives: a file's inode, size and times."""


def file_stamp(path: Path) -> Stamp | None:
    """A value that differs whenever the file does; None when there is no file."""
    try:
        return _stamp(path.stat())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageError(f"{path} cannot be read: {error.strerror}.", code="unreadable_state") from None


def _stamp(stat: os.stat_result) -> Stamp:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def replace_file(
    path: Path, data: bytes, *, mode: int = 0o600, check: Callable[[], None] | None = None, durable: bool = True
) -> Stamp:
    """Write `data` to `path`, durably. `check` runs just before the rename and may raise to call it off.

    The stamp is that of our own file, even if another writer has replaced it already. The caller must be the only
    protoagent writer of `path`: the temporary name is fixed, so that crashes leave one stray file and not many.
    Without `durable` there is no fsync, which suits a file that means nothing once the machine has restarted.
    """
    temporary = path.with_name(f".{path.name}.protoagent.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                os.fchmod(file.fileno(), mode)
                file.write(data)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
                if check:
                    check()
                temporary.replace(path)
                stamp = _stamp(os.fstat(file.fileno()))
        finally:
            temporary.unlink(missing_ok=True)
        if durable:
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    except OSError as error:
        raise StorageError(f"{path} could not be written: {error.strerror}.") from None
    return stamp
