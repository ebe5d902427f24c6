"""The stored executions. A parent and its children share this and nothing else."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from protoagent.sdk import Database, NotFound, shorten, utc_now

from .executions import Ending, Execution, with_descendants

KEPT_LINES = 1000
_MIGRATIONS = [
    """CREATE TABLE executions (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, root_id TEXT NOT NULL, flow TEXT NOT NULL,
        state TEXT NOT NULL, settled INTEGER NOT NULL, body TEXT NOT NULL
    );
    CREATE INDEX trees ON executions (root_id);
    CREATE INDEX unsettled ON executions (number) WHERE settled = 0;
    CREATE TABLE progress (
        number INTEGER PRIMARY KEY, execution TEXT NOT NULL, key TEXT NOT NULL, text TEXT NOT NULL,
        UNIQUE (execution, key)
    )"""
]


class Ledger:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _MIGRATIONS)

    async def add(self, new: Execution) -> Execution:
        """The same id gives the first record. A child of an execution that has ended is cancelled from the start."""

        def insert(db: sqlite3.Connection) -> Execution:
            orphan = new.parent_id and _find(db, new.parent_id).ended_at and not new.ended_at
            it = _ended(new, _ORPHANED) if orphan else new
            sql = "INSERT OR IGNORE INTO executions VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            db.execute(sql, (it.id, it.root_id, it.flow, it.state, bool(it.ended_at), it.model_dump_json()))
            return _find(db, it.id)

        return await self._database.run(insert)

    async def get(self, execution_id: str) -> Execution:
        return await self._database.run(lambda db: _find(db, execution_id))

    async def tree(self, root_id: str) -> list[Execution]:
        return await self._database.run(lambda db: _tree(db, root_id))

    async def latest(self, flow: str, state: str, limit: int, offset: int) -> list[Execution]:
        """Triggered executions, the newest first. An empty filter matches all."""
        where = "id = root_id AND ? IN ('', flow) AND ? IN ('', state) ORDER BY number DESC LIMIT ? OFFSET ?"
        return await self._database.run(lambda db: _select(db, where, flow, state, limit, offset))

    async def unsettled(self) -> list[Execution]:
        """Those that have not ended, or whose ending has not been acted on."""
        return await self._database.run(lambda db: _select(db, "settled = 0 ORDER BY number"))

    async def settle(self, execution_id: str) -> None:
        await self._database.execute("UPDATE executions SET settled = 1 WHERE id = ?", execution_id)

    async def change(self, execution_id: str, fields: Callable[[Execution], dict[str, object]]) -> Execution:
        """An ending is final, but money that was spent is still recorded after it."""

        def update(db: sqlite3.Connection) -> Execution:
            old = _find(db, execution_id)
            allowed = {name: it for name, it in fields(old).items() if name == "costs" or not old.ended_at}
            return _save(db, old.model_copy(update=allowed))

        return await self._database.run(update)

    async def end(self, execution_id: str, ending: Ending) -> list[Execution]:
        """End it and cancel what it started, in one write. Gives those that ended now."""

        def update(db: sqlite3.Connection) -> list[Execution]:
            below = with_descendants(_tree(db, _find(db, execution_id).root_id), execution_id)
            return [_save(db, _ended(it, ending if it is below[0] else _ORPHANED)) for it in below if not it.ended_at]

        return await self._database.run(update)

    async def note(self, execution_id: str, key: str, text: str) -> None:
        await self._database.execute("INSERT OR IGNORE INTO progress VALUES (NULL, ?, ?, ?)", execution_id, key, text)

    async def progress(self, execution_id: str) -> list[str]:
        sql = "SELECT text FROM progress WHERE execution = ? ORDER BY number DESC LIMIT ?"
        return [text for (text,) in reversed(await self._database.execute(sql, execution_id, KEPT_LINES))]

    def close(self) -> None:
        self._database.close()


_ORPHANED = Ending(state="CANCELLED", reason="parent_ended", detail="The execution that started it has ended.")


def _ended(execution: Execution, ending: Ending) -> Execution:
    return execution.model_copy(update={**dict(ending), "ended_at": utc_now()})


def _save(db: sqlite3.Connection, it: Execution) -> Execution:
    db.execute("UPDATE executions SET state = ?, body = ? WHERE id = ?", (it.state, it.model_dump_json(), it.id))
    return it


def _select(db: sqlite3.Connection, where: str, *parameters: object) -> list[Execution]:
    rows = db.execute(f"SELECT body FROM executions WHERE {where}", parameters)
    return [Execution.model_validate_json(body) for (body,) in rows]


def _tree(db: sqlite3.Connection, root_id: str) -> list[Execution]:
    return _select(db, "root_id = ? ORDER BY number", root_id)


def _find(db: sqlite3.Connection, execution_id: str) -> Execution:
    for execution in _select(db, "id = ?", execution_id.strip().lower().encode(errors="replace").decode()):
        return execution
    detail = f"No execution has the id {shorten(execution_id, 80)}; `protoagent flows executions` lists them."
    raise NotFound(detail, code="unknown_execution")
