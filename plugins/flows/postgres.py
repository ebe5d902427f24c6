"""The ledger's store in Postgres, which a daemon and its workers share."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import psycopg

from protoagent.sdk import Conflict, StorageError, one_line, redact, shorten

from .store import MIGRATIONS, Sql, T, waits_for_database

RETRY_S = 1
IDLE_TRANSACTION_S = 5  # A process that is paused inside a transaction holds the others up for no longer.

_CLIENT: dict[str, Any] = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
_SESSION = f"""SET search_path = protoagent; SET client_encoding = UTF8; SET default_transaction_isolation =
    'read committed'; SET idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_S}s'; SET tcp_user_timeout = '30s';
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5"""
_ONE_WRITER = "SELECT pg_advisory_xact_lock(hashtextextended('protoagent ledger', 0))"
_OF_AN_EXECUTION = "execution TEXT NOT NULL REFERENCES executions (id) ON DELETE CASCADE"
_SHARING = [
    f"""CREATE TABLE leases (worker TEXT PRIMARY KEY, lease TEXT NOT NULL, beats BIGINT NOT NULL);
    CREATE TABLE tries ({_OF_AN_EXECUTION}, lease TEXT, PRIMARY KEY (execution, lease));
    CREATE TABLE files ({_OF_AN_EXECUTION}, path TEXT, content BYTEA NOT NULL, PRIMARY KEY (execution, path));
    CREATE TABLE questions (
        {_OF_AN_EXECUTION}, key TEXT, question TEXT NOT NULL, answer TEXT, PRIMARY KEY (execution, key)
    );
    CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_notify(''protoagent'', NEW.root_id); RETURN NULL; END';
    CREATE TRIGGER changed AFTER INSERT OR UPDATE OF body ON executions FOR EACH ROW EXECUTE FUNCTION announce()"""
]
_PARTS = {
    "ledger": [it.format(serial="BIGINT GENERATED ALWAYS AS IDENTITY") for it in MIGRATIONS],
    "sharing": _SHARING,
}


class LeaseLost(Conflict):
    code = "lease_lost"


class _Session:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Sequence[Any], /) -> Iterable[Any]:
        storable = [it.replace("\0", "\ufffd") if isinstance(it, str) else it for it in parameters]
        cursor = self._connection.execute(sql.replace("?", "%s"), storable)
        return cursor.fetchall() if cursor.description else []


class Postgres:
    def __init__(self, url: str) -> None:
        self.halted = False
        self.fence: Callable[[Sql], None] | None = None
        """Runs first in each write, and raises LeaseLost to refuse it."""
        self._url = url
        self._lock = threading.Lock()
        self._connection: psycopg.Connection[Any] | None = None

    async def read(self, work: Callable[[Sql], T]) -> T:
        return await self._run(lambda connection: work(_Session(connection)))

    async def write(self, work: Callable[[Sql], T]) -> T:
        def alone(connection: psycopg.Connection[Any]) -> T:
            with connection.transaction():
                connection.execute(_ONE_WRITER)
                if self.fence:
                    self.fence(_Session(connection))
                return work(_Session(connection))

        return await self._run(alone)

    async def select(self, sql: str, *parameters: object) -> list[Any]:
        return await self.read(lambda db: list(db.execute(sql, parameters)))

    async def change(self, sql: str, *parameters: object) -> list[Any]:
        return await self.write(lambda db: list(db.execute(sql, parameters)))

    @asynccontextmanager
    async def changes(self, name: str) -> AsyncIterator[AsyncIterator[psycopg.Notify]]:
        """The root id of each tree that changes. One process at a time can listen under a `name`."""
        with _explained():
            connection = await psycopg.AsyncConnection.connect(self._url, autocommit=True, **_CLIENT)
            try:
                await connection.execute(f"{_SESSION}; LISTEN protoagent")
                sql = "SELECT pg_try_advisory_lock(hashtextextended('protoagent ' || %s, 0))"
                if await (await connection.execute(sql, [name])).fetchone() != (True,):
                    mend = "give each daemon its own database, and each worker its own --name"
                    raise Conflict(f"Another process uses this database as {name}; {mend}.", code="name_taken")
                yield connection.notifies()
            finally:
                await connection.close()

    def exists(self) -> bool:
        return True

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()

    async def _run(self, work: Callable[[psycopg.Connection[Any]], T]) -> T:
        while True:
            try:
                return await asyncio.to_thread(self._attempt, work)
            except (StorageError, LeaseLost) as error:
                self.halted |= isinstance(error, LeaseLost)
                if not waits_for_database.get():
                    raise
                if self.halted:  # An error would be kept as the step's outcome.
                    raise asyncio.CancelledError from None
            await asyncio.sleep(RETRY_S)

    def _attempt(self, work: Callable[[psycopg.Connection[Any]], T]) -> T:
        with self._lock, _explained():
            if self._connection and not self._connection.closed:
                try:
                    return work(self._connection)
                except psycopg.Error:
                    if not self._connection.closed:
                        raise
            self._connection = self._open()
            return work(self._connection)

    def _open(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(self._url, autocommit=True, **_CLIENT)
        try:
            connection.execute(_SESSION)
            with connection.transaction():
                _migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection


def _migrate(connection: psycopg.Connection[Any]) -> None:
    connection.execute(_ONE_WRITER)
    connection.execute("CREATE SCHEMA IF NOT EXISTS protoagent")
    connection.execute("CREATE TABLE IF NOT EXISTS formats (part TEXT NOT NULL, version INTEGER NOT NULL)")
    versions = dict(connection.execute("SELECT part, max(version) FROM formats GROUP BY part").fetchall())
    for part, scripts in _PARTS.items():
        if (version := versions.get(part, 0)) > len(scripts):
            raise StorageError(f"The flows' database has format version {version}, which needs a newer protoagent.")
        for reached, script in enumerate(scripts[version:], start=version + 1):
            connection.execute(script)
            connection.execute("INSERT INTO formats VALUES (%s, %s)", (part, reached))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        cause = shorten(one_line(redact(str(error)).partition("\n")[0]), 300)
        raise StorageError(f"Postgres cannot be used ({cause}); start it, or mend flows.postgres_url.") from None
