"""One daemon holds an instance root at a time, and says there where it listens."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import filelock
from pydantic import ValidationError

from protoagent.basics.errors import Conflict, StorageError
from protoagent.instance.paths import address_file, lock_file, make_private
from protoagent.storage.files import replace_file
from protoagent.storage.json_file import Document

_OPEN_MODE = "open-mode"


class Address(Document):
    """Where a running daemon listens, and its process."""

    pid: int
    url: str
    config: dict[str, str] = {}
    """A digest of what each config file said when the daemon started."""


def _lock(root: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(lock_file(root))


async def _take(lock: filelock.BaseFileLock) -> None:
    """Looking whether a lock is held takes it for an instant, so this tries for a second before it raises `Timeout`."""
    for _ in range(20):
        with suppress(filelock.Timeout):
            lock.acquire(blocking=False)
            return
        await asyncio.sleep(0.05)
    lock.acquire(blocking=False)


@asynccontextmanager
async def hold_instance(root: Path) -> AsyncIterator[None]:
    make_private(root)
    lock = _lock(root)
    try:
        await _take(lock)
    except filelock.Timeout:
        holder = running_daemon(root)
        where = f" (pid {holder.pid}, at {holder.url})" if holder else ""
        raise Conflict(
            f"Another daemon{where} holds {root}; stop it, or set PROTOAGENT_INSTANCE to run a second one.",
            code="instance_held",
        ) from None
    except OSError as error:
        raise StorageError(f"{root} cannot be used: {error.strerror}; set PROTOAGENT_HOME to another folder.") from None
    try:
        address_file(root).unlink(missing_ok=True)
        yield
    finally:
        address_file(root).unlink(missing_ok=True)
        lock.release()


def announce(root: Path, url: str, config: dict[str, str]) -> None:
    address = Address(pid=os.getpid(), url=url, config=config)
    replace_file(address_file(root), address.model_dump_json().encode(), durable=False)


def note_open_mode(root: Path, is_open: bool) -> None:
    """A PM's teams outlive it and start before it listens, so this is a file of its own, which stays."""
    if is_open:
        replace_file(root / _OPEN_MODE, b"", durable=False)
    else:
        (root / _OPEN_MODE).unlink(missing_ok=True)


def runs_open(root: Path) -> bool:
    """Whether the daemon at `root` last started with no token."""
    return (root / _OPEN_MODE).exists()


def is_held(root: Path) -> bool:
    """Whether a daemon holds the instance at `root`, even one that does not listen yet."""
    if not root.is_dir():
        return False
    try:
        with _lock(root).acquire(blocking=False):
            return False
    except filelock.Timeout:
        return True


def running_daemon(root: Path) -> Address | None:
    """The daemon that serves `root` now. The lock dies with its process, so this is never a reused pid."""
    if not address_file(root).exists() or not is_held(root):
        return None
    try:
        return Address.model_validate_json(address_file(root).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
