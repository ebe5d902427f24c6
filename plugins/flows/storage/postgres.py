"""The ledger's store in Postgres, which a daemon and its workers share."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import psycopg
import sqlalchemy
from sqlalchemy.exc import DBAPIError

from protoagent.sdk import Conflict, StorageError, one_line, redact, shorten

from .store import MIGRATIONS, Sql, T, waits_for_database

DIALECT = "postgresql+psycopg://"
RETRY_S = 1
IDLE_TRANSACTION_S = 5  # A process that is paused inside a transaction holds the others up for no longer.

_CLIENT: dict[str, Any] = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
_SESSION = f"""SET client_encoding = UTF8; SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_S}s'; SET tcp_user_timeout = '30s';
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


def connect(url: str) -> psycopg.Connection[Any]:
    """A connection that notices a dead peer, and that the server ends if its process is paused in a transaction."""
    connection = psycopg.connect(url, **_CLIENT)
    with _closed_on_error(connection), connection.transaction():
        connection.execute(_SESSION)
    return connection


class _Session:
    def __init__(self, connection: sqlalchemy.Connection) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Mapping[str, Any], /) -> Iterable[Any]:
        storable = {name: it.replace("\0", "\ufffd") if isinstance(it, str) else it for name, it in parameters.items()}
        result = self._connection.execute(sqlalchemy.text(sql), storable)
        return result.all() if result.returns_rows else []


class Postgres:
    def __init__(self, url: str) -> None:
        self.halted = False
        self.fence: Callable[[Sql], None] | None = None
        """Runs first in each write, and raises LeaseLost to refuse it."""
        self._url = url
        self._engine = sqlalchemy.create_engine(
            DIALECT, creator=self._open, pool_size=1, max_overflow=0, pool_timeout=None
        )

    async def read(self, work: Callable[[Sql], T]) -> T:
        return await self._run(work)

    async def write(self, work: Callable[[Sql], T]) -> T:
        def alone(db: Sql) -> T:
            db.execute(_ONE_WRITER, {})
            if self.fence:
                self.fence(db)
            return work(db)

        return await self._run(alone)

    async def select(self, sql: str, **parameters: object) -> list[Any]:
        return await self.read(lambda db: list(db.execute(sql, parameters)))

    async def change(self, sql: str, **parameters: object) -> list[Any]:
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
        self._engine.dispose()

    async def _run(self, work: Callable[[Sql], T]) -> T:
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

    def _attempt(self, work: Callable[[Sql], T]) -> T:
        with _explained():
            try:
                return self._in_transaction(work)
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
            return self._in_transaction(work)  # The kept connection was dead, and the pool opens another.

    def _in_transaction(self, work: Callable[[Sql], T]) -> T:
        with self._engine.begin() as connection:
            return work(_Session(connection))

    def _open(self) -> psycopg.Connection[Any]:
        connection = connect(self._url)
        with _closed_on_error(connection), connection.transaction():
            connection.execute("SET search_path = protoagent")
            _migrate(connection)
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
def _closed_on_error(connection: psycopg.Connection[Any]) -> Iterator[None]:
    try:
        yield
    except BaseException:
        connection.close()
        raise


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (psycopg.Error, DBAPIError) as error:
        cause = shorten(one_line(redact(str(getattr(error, "orig", error))).partition("\n")[0]), 300)
        raise StorageError(f"Postgres cannot be used ({cause}); start it, or mend flows.postgres_url.") from None
