"""What the ledger needs of a database, and SQLite's way of giving it."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, TypeVar

from protoagent.sdk import Database

T = TypeVar("T")

MIGRATIONS = [
    """CREATE TABLE executions (
        number {serial} PRIMARY KEY, id TEXT NOT NULL UNIQUE, root_id TEXT NOT NULL, flow TEXT NOT NULL,
        state TEXT NOT NULL, settled INTEGER NOT NULL, body TEXT NOT NULL
    );
    CREATE INDEX trees ON executions (root_id);
    CREATE INDEX unsettled ON executions (number) WHERE settled = 0;
    CREATE TABLE progress (
        number {serial} PRIMARY KEY, execution TEXT NOT NULL, key TEXT NOT NULL, text TEXT NOT NULL,
        UNIQUE (execution, key)
    )"""
]

waits_for_database: ContextVar[bool] = ContextVar("waits_for_database", default=False)
"""True for an execution, which waits for a database that is down. A request is refused instead."""


class Sql(Protocol):
    def execute(self, sql: str, parameters: Mapping[str, Any], /) -> Iterable[Any]:
        """Parameters are written `:name`, which both sqlite3 and SQLAlchemy understand."""


class Store(Protocol):
    halted: bool
    """This process has given up its executions, which must stay unfinished."""

    async def read(self, work: Callable[[Sql], T]) -> T: ...

    async def write(self, work: Callable[[Sql], T]) -> T:
        """One transaction, with no other writer beside it. `work` may be run again."""

    def exists(self) -> bool: ...

    def close(self) -> None: ...


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.halted = False
        self._database = Database(path, [it.format(serial="INTEGER") for it in MIGRATIONS])

    async def read(self, work: Callable[[Sql], T]) -> T:
        return await self._database.run(work)

    async def write(self, work: Callable[[Sql], T]) -> T:
        return await self._database.run(work)

    def exists(self) -> bool:
        return self._database.path.exists()

    def close(self) -> None:
        self._database.close()
