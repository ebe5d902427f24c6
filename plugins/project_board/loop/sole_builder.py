"""A claim names its team, so two teams of one name on one board would each resume, and build, the other's work."""

from collections.abc import Awaitable, Callable
from pathlib import Path

import filelock

from protoagent.sdk import Conflict, StorageError, digest


def hold_name(git_folder: Path, board: Path, assignee: str) -> Callable[[], Awaitable[None]]:
    """Gives the function that lets go. A process that is killed lets go too."""
    lock = filelock.FileLock(git_folder / f"protoagent-team-{digest(str(board), assignee)[:12]}")
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout:
        raise Conflict(
            f"another daemon builds from {board} as {assignee}; stop it, or give this one another identity.name"
        ) from None
    except OSError as error:
        raise StorageError(f"{git_folder} cannot be written ({error.strerror})") from None

    async def release() -> None:
        lock.release()

    return release
