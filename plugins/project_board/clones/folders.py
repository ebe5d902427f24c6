"""Folders that a job has had its hands on. Everything here blocks."""

import os
import shutil
import stat
from contextlib import suppress
from itertools import count
from pathlib import Path

MAX_READ_BYTES = 64 * 1024 * 1024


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


def move_aside(path: Path, target_folder: Path, name: str) -> Path:
    """Move `path` into `target_folder`, under a name that nothing there has."""
    target_folder.mkdir(parents=True, exist_ok=True)
    candidates = (target_folder / f"{name}-{number}" for number in count(1))
    return Path(shutil.move(path, next(it for it in candidates if not os.path.lexists(it))))


def is_within(folder: Path, name: str) -> bool:
    """Whether no folder on the way from `folder` to the file `name` is a symbolic link."""
    return not any((folder / parent).is_symlink() for parent in Path(name).parents[:-1])


def read_plain(path: Path) -> bytes:
    """The start of a regular file. Anything else is empty: a link could lead anywhere, and a pipe could hang."""
    with suppress(OSError), open(path, "rb", opener=_without_waiting) as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return file.read(MAX_READ_BYTES)
    return b""


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
