"""The stored executions. A parent and its children share this and nothing else."""

from collections.abc import Callable, Sequence

from protoagent.sdk import NotFound, shorten, utc_now

from ..model.executions import Ending, Execution, with_descendants
from .store import Sql, Store

KEPT_LINES = 1000
_ENDED = "state NOT IN ('PENDING', 'RUNNING', 'WAITING_FOR_ANSWER', 'WAITING_FOR_CHILDREN')"


class ExecutionLedger:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.rewritten: list[Callable[[str], None]] = []
        """Each is told the id of an execution that had ended, and has now been amended or removed."""

    async def add(self, new: Execution) -> Execution:
        """The same id gives the first record. A child of an execution that has ended is cancelled from the start."""

        def insert(db: Sql) -> Execution:
            orphan = new.parent_id and _find(db, new.parent_id).ended_at and not new.ended_at
            it = _ended(new, _ORPHANED) if orphan else new
            sql = """INSERT INTO executions (id, root_id, flow, state, settled, body)
                VALUES (:id, :root_id, :flow, :state, :settled, :body) ON CONFLICT DO NOTHING"""
            db.execute(sql, _row(it) | {"settled": 1 if it.ended_at else 0})
            return _find(db, it.id)

        return await self.store.write(insert)

    async def get(self, execution_id: str) -> Execution:
        return await self.store.read(lambda db: _find(db, execution_id))

    async def find(self, execution_id: str) -> Execution | None:
        return next(iter(await self.store.read(lambda db: _select(db, "id = :id", id=execution_id))), None)

    async def tree(self, root_id: str) -> list[Execution]:
        return await self.store.read(lambda db: _tree(db, root_id))

    async def tree_of(self, execution: Execution) -> list[Execution]:
        """For a caller that does not keep its run from being pruned meanwhile."""
        tree = await self.tree(execution.root_id)
        if all(it.id != execution.id for it in tree):
            raise _unknown(execution.id)
        return tree

    async def triggered(self) -> list[str]:
        """Their ids, the newest first."""
        sql = "SELECT id FROM executions WHERE id = root_id ORDER BY number DESC"
        return await self.store.read(lambda db: [it for (it,) in db.execute(sql, {})])

    async def unsettled(self) -> list[Execution]:
        """Those that have not ended, or whose ending has not been acted on."""
        return await self.store.read(lambda db: _select(db, "settled = 0 ORDER BY number"))

    async def ended_unsettled(self) -> list[Execution]:
        return await self.store.read(lambda db: _select(db, f"settled = 0 AND {_ENDED} ORDER BY number"))

    async def ended_among(self, ids: Sequence[str]) -> list[str]:
        named = {f"id{n}": it for n, it in enumerate(ids)}
        sql = f"SELECT id FROM executions WHERE id IN (:{', :'.join(named)}) AND {_ENDED}"
        return await self.store.read(lambda db: [it for (it,) in db.execute(sql, named)]) if ids else []

    async def is_unfinished(self, execution_id: str) -> bool:
        sql = f"SELECT 1 FROM executions WHERE id = :id AND NOT ({_ENDED})"
        return await self.store.read(lambda db: any(db.execute(sql, {"id": execution_id})))

    async def finished_runs(self, limit: int, offset: int) -> list[Execution]:
        """Triggered executions with nothing left to do in their whole tree, the oldest first."""
        where = """id = root_id AND id NOT IN (SELECT root_id FROM executions WHERE settled = 0)
            ORDER BY number LIMIT :limit OFFSET :offset"""
        return await self.store.read(lambda db: _select(db, where, limit=limit, offset=offset))

    async def remove(self, root_id: str) -> None:
        def delete(db: Sql) -> None:
            root = {"root": root_id}
            db.execute(
                "DELETE FROM progress WHERE execution IN (SELECT id FROM executions WHERE root_id = :root)", root
            )
            db.execute("DELETE FROM executions WHERE root_id = :root", root)

        await self.store.write(delete)
        self._tell_rewritten(root_id)

    async def settle(self, execution_id: str) -> None:
        sql = "UPDATE executions SET settled = 1 WHERE id = :id"
        await self.store.write(lambda db: db.execute(sql, {"id": execution_id}))

    async def change(self, execution_id: str, fields: Callable[[Execution], dict[str, object]]) -> Execution:
        """An ending is final, but money that was spent is still recorded after it."""

        def update(db: Sql) -> Execution:
            old = _find(db, execution_id)
            allowed = {name: it for name, it in fields(old).items() if name == "costs" or not old.ended_at}
            return _save(db, old.model_copy(update=allowed))

        return await self.store.write(update)

    async def amend(self, execution_id: str, fields: dict[str, object]) -> Execution:
        """Record what a person did about an execution after its end."""
        amended = await self.store.write(lambda db: _save(db, _find(db, execution_id).model_copy(update=fields)))
        self._tell_rewritten(execution_id)
        return amended

    async def end(self, execution_id: str, ending: Ending) -> list[Execution]:
        """End it and cancel what it started, in one write. Gives those that ended now."""

        def update(db: Sql) -> list[Execution]:
            below = with_descendants(_tree(db, _find(db, execution_id).root_id), execution_id)
            return [_save(db, _ended(it, ending if it is below[0] else _ORPHANED)) for it in below if not it.ended_at]

        return await self.store.write(update)

    async def note(self, execution_id: str, key: str, text: str) -> None:
        sql = "INSERT INTO progress (execution, key, text) VALUES (:id, :key, :text) ON CONFLICT DO NOTHING"
        await self.store.write(lambda db: db.execute(sql, {"id": execution_id, "key": key, "text": text}))

    async def progress(self, execution_id: str) -> list[str]:
        sql = "SELECT text FROM progress WHERE execution = :id ORDER BY number DESC LIMIT :limit"
        wanted = {"id": execution_id, "limit": KEPT_LINES}
        return await self.store.read(lambda db: [text for (text,) in db.execute(sql, wanted)][::-1])

    def close(self) -> None:
        self.store.close()

    def _tell_rewritten(self, execution_id: str) -> None:
        for tell in self.rewritten:
            tell(execution_id)


_ORPHANED = Ending(state="CANCELLED", reason="parent_ended", detail="The execution that started it has ended.")


def _ended(execution: Execution, ending: Ending) -> Execution:
    return execution.model_copy(update={**dict(ending), "ended_at": utc_now()})


def _row(it: Execution) -> dict[str, object]:
    return {"id": it.id, "root_id": it.root_id, "flow": it.flow, "state": it.state, "body": it.model_dump_json()}


def _save(db: Sql, it: Execution) -> Execution:
    db.execute("UPDATE executions SET state = :state, body = :body WHERE id = :id", _row(it))
    return it


def _select(db: Sql, where: str, **parameters: object) -> list[Execution]:
    rows = db.execute(f"SELECT body FROM executions WHERE {where}", parameters)
    return [Execution.model_validate_json(body) for (body,) in rows]


def _tree(db: Sql, root_id: str) -> list[Execution]:
    return _select(db, "root_id = :root ORDER BY number", root=root_id)


def _find(db: Sql, execution_id: str) -> Execution:
    for execution in _select(db, "id = :id", id=execution_id.strip().lower().encode(errors="replace").decode()):
        return execution
    raise _unknown(execution_id)


def _unknown(execution_id: str) -> NotFound:
    detail = f"No execution has the id {shorten(execution_id, 80)} (`protoagent flows executions` lists them)."
    return NotFound(detail, code="unknown_execution")
