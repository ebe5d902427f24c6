"""A small SQLite database, for state that grows a row at a time."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from protoagent.basics.errors import StorageError

T = TypeVar("T")


class Database:
    """Opens on first use. `migrations[n]` is the SQL that takes format version n to n + 1: only ever append.

    Without `durable`, a commit survives the daemon's death but not the machine's, and costs no fsync.
    """

    def __init__(self, path: Path, migrations: Sequence[str], *, durable: bool = True) -> None:
        self.path = path
        self._migrations = migrations
        self._durable = durable
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """For code that is already off the event loop."""
        with self._lock:
            try:
                self._connection = self._connection or self._open()
                with self._connection:
                    yield self._connection
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise
            except (sqlite3.DatabaseError, OSError) as error:
                raise StorageError(f"{self.path} cannot be used: {error}.") from None

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` in one transaction, off the event loop."""

        def in_transaction() -> T:
            with self.transaction() as connection:
                return work(connection)

        return await asyncio.to_thread(in_transaction)

    async def execute(self, sql: str, *parameters: object) -> list[Any]:
        return await self.run(lambda connection: connection.execute(sql, parameters).fetchall())

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self.path, check_same_thread=False)
        try:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(self._migrations):
                raise StorageError(f"{self.path} has format version {version}, which needs a newer protoagent.")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA cache_size = -256")  # In KiB. By default each database grows to hold 2 MB.
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
            for reached, script in enumerate(self._migrations[version:], start=version + 1):
                connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {reached}; COMMIT;")
        except BaseException:
            connection.close()
            raise
        return connection
