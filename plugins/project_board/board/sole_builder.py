"""A claim names its team, so two teams of one name on one board would each resume, and build, the other's work."""

from pathlib import Path

import filelock

from protoagent.sdk import Conflict, StorageError, digest

_PREFIX = "protoagent-team-"


class TeamName:
    """A lock in `folder`, which every team on the board uses. A process that is killed lets go of it."""

    def __init__(self, folder: Path, board: Path, assignee: str) -> None:
        self._board = board
        self._assignee = assignee
        self._file = folder / f"{_PREFIX}{digest(str(board), assignee)[:12]}"
        self._lock = filelock.FileLock(self._file, thread_local=False)

    def hold(self) -> None:
        """It blocks."""
        try:
            self._lock.acquire(timeout=1)
        except filelock.Timeout:
            raise Conflict(
                f"another daemon builds from {self._board} as {self._assignee}; "
                "stop it, or give this one another identity.name"
            ) from None
        except OSError as error:
            raise StorageError(f"{self._file.parent} cannot be written ({error.strerror})") from None

    def release(self) -> None:
        self._lock.release()

    def has_company(self) -> bool:
        """Whether a team of another name is building in the same place now."""
        for other in set(self._file.parent.glob(f"{_PREFIX}*")) - {self._file}:
            try:
                with filelock.FileLock(other).acquire(blocking=False):
                    pass
            except (filelock.Timeout, OSError):
                return True
        return False
