"""Replacing a file so that a crash leaves the old bytes or the new, and handling files that a job has left."""

import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from protoagent.basics.errors import StorageError

MAX_READ_BYTES = 64 * 1024 * 1024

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


def _stamp(found: os.stat_result) -> Stamp:
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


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


def remove(path: Path) -> None:
    """Delete a file or a whole folder, also where a job has left folders read-only, as Go's module cache does."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(stat.S_IRWXU)
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(stat.S_IRWXU)
        shutil.rmtree(path)


def read_plain(path: Path) -> bytes:
    """The start of a regular file. Anything else is empty: a link could lead anywhere, and a pipe could hang."""
    with suppress(OSError), open(path, "rb", opener=_without_waiting) as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return file.read(MAX_READ_BYTES)
    return b""


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
