"""A small SQLite database, for state that grows a row at a time."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from protoagent.basics.errors import StorageError

T = TypeVar("T")

UNUSED_S = 5
MOST_OPEN = 64
IN_MEMORY = Path(":memory:")


class Database:
    """Open only while it is in use, so keep nothing on its connection.

    `migrations[n]` is the SQL that takes format version n to n + 1: only ever append. Without `durable`, a commit
    survives the daemon's death but not the machine's, and costs no fsync.
    """

    def __init__(self, path: Path, migrations: Sequence[str], *, durable: bool = True) -> None:
        self.path = path
        self._migrations = migrations
        self._durable = durable
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._transactions = 0

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """For code that is already off the event loop."""
        with self._lock:
            self._transactions += 1
            try:
                self._connection = self._connection or self._open()
                with self._connection:
                    yield self._connection
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise
            except (sqlite3.DatabaseError, OSError) as error:
                raise StorageError(f"{self.path} cannot be used: {error}.") from None
            finally:
                self._transactions -= 1
                if self.path != IN_MEMORY:  # Closing that one would empty it.
                    _open_databases.used(self)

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

    def close_if_unused(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                if not self._transactions:
                    self.close()
            finally:
                self._lock.release()

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self.path, check_same_thread=False)
        try:
            version = _version_of(connection)
            if version > len(self._migrations):
                raise StorageError(f"{self.path} has format version {version}, which needs a newer protoagent.")
            _use_wal(connection)
            connection.execute("PRAGMA cache_size = -256")  # In KiB. By default each database grows to hold 2 MB.
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
            for reached, script in enumerate(self._migrations[version:], start=version + 1):
                _migrate(connection, script, reached)
        except BaseException:
            connection.close()
            raise
        return connection


def _version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _use_wal(connection: sqlite3.Connection) -> None:
    """Of two that switch a file together, SQLite refuses one at once. The other's switch serves both."""
    try:
        connection.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise


def _migrate(connection: sqlite3.Connection, script: str, reached: int) -> None:
    """Another opener may get there first. Then this try is undone, whether it failed or not."""
    try:
        connection.executescript(f"BEGIN IMMEDIATE; {script};")
        if _version_of(connection) < reached:
            connection.execute(f"PRAGMA user_version = {reached}")
            connection.commit()
    except sqlite3.DatabaseError:
        connection.rollback()
        if _version_of(connection) < reached:
            raise
    finally:
        connection.rollback()


class _OpenDatabases:
    """Closes those that go unused, with one timer for the whole process, which runs only while any is open."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._used_at: dict[Database, float] = {}
        """The least recently used comes first."""
        self._timer: threading.Timer | None = None

    def used(self, database: Database) -> None:
        with self._lock:
            self._used_at.pop(database, None)
            self._used_at[database] = time.monotonic()
            self._set_timer()
        if len(self._used_at) > MOST_OPEN:
            self._close_unused()

    def _set_timer(self) -> None:
        if self._used_at and not self._timer:
            self._timer = threading.Timer(UNUSED_S, self._on_timer)
            self._timer.daemon = True
            self._timer.start()

    def _on_timer(self) -> None:
        self._close_unused()
        with self._lock:
            self._timer = None
            self._set_timer()

    def _close_unused(self) -> None:
        """One that is in use after all stays open, and is listed again when its transaction ends."""
        with self._lock:
            surplus, cutoff = len(self._used_at) - MOST_OPEN, time.monotonic() - UNUSED_S
            unused = [it for n, (it, used_at) in enumerate(self._used_at.items()) if n < surplus or used_at <= cutoff]
            for database in unused:
                del self._used_at[database]
        for database in unused:
            database.close_if_unused()


_open_databases = _OpenDatabases()
