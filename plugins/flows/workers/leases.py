"""A worker may write only while it holds its lease. The daemon takes the lease away before it moves the children."""

import uuid

from protoagent.sdk import Conflict

from ..model.executions import Ending, Execution
from ..storage.postgres import LeaseLost, Postgres
from ..storage.store import Sql

REVOKED = ""


class Lease:
    def __init__(self, store: Postgres, worker: str) -> None:
        self._store, self._worker, self._id = store, worker, uuid.uuid4().hex

    async def acquire(self) -> None:
        """Not while the daemon is moving this worker's children, or it would also move those that are taken next."""
        sql = """INSERT INTO leases VALUES (:worker, :lease, 0) ON CONFLICT (worker)
            DO UPDATE SET lease = :lease, beats = leases.beats + 1 WHERE leases.lease <> :revoked RETURNING 1"""
        if not await self._store.change(sql, worker=self._worker, lease=self._id, revoked=REVOKED):
            raise Conflict(f"The daemon has yet to take back the children of {self._worker}; see that it is running.")
        self._store.fence = self._check

    async def beat(self) -> None:
        await self._store.change("UPDATE leases SET beats = beats + 1 WHERE lease = :lease", lease=self._id)

    async def count_try(self, execution: Execution) -> Ending | None:
        """Gives an ending if the child has had all its tries."""
        most = execution.max_tries
        sql = "INSERT INTO tries VALUES (:id, :lease) ON CONFLICT DO NOTHING"
        await self._store.change(sql, id=execution.id, lease=self._id)
        if len(await self._store.select("SELECT 1 FROM tries WHERE execution = :id", id=execution.id)) <= most:
            return None
        detail = f"Its worker died or fell silent on each of {most} tries (flows.max_tries); see the workers' logs."
        return Ending(state="FAILED", reason="worker_died", detail=detail)

    async def release(self) -> None:
        """An orderly stop costs its children no try, and they move at once."""

        def leave(db: Sql) -> None:
            db.execute("DELETE FROM tries WHERE lease = :lease", {"lease": self._id})
            db.execute("UPDATE leases SET lease = :new WHERE lease = :old", {"new": REVOKED, "old": self._id})

        await self._store.write(leave)

    def _check(self, db: Sql) -> None:
        if not list(db.execute("SELECT 1 FROM leases WHERE lease = :lease", {"lease": self._id})):
            raise LeaseLost(f"{self._worker} was silent for too long, so its children went to other workers.")


class WorkerMonitor:
    """The daemon's view. It counts its own looks, so neither a wrong clock nor an outage makes a worker seem dead."""

    def __init__(self, store: Postgres, looks: float) -> None:
        self._store, self._looks = store, looks
        self._silent: dict[tuple[str, int], int] = {}

    async def revoke_silent(self, busy: set[str]) -> list[str]:
        """Gives each worker whose children must now be moved."""
        beats = dict(await self._store.select("SELECT worker, beats FROM leases"))
        seen = [(worker, beats.get(worker, -1)) for worker in busy]
        self._silent = {it: self._silent.get(it, -1) + 1 for it in seen}
        sql = """INSERT INTO leases VALUES (:worker, :revoked, 0) ON CONFLICT (worker)
            DO UPDATE SET lease = :revoked WHERE leases.beats = :beats"""
        for worker, last in (it for it, looks in self._silent.items() if looks >= self._looks):
            await self._store.change(sql, worker=worker, revoked=REVOKED, beats=last)
        revoked = await self._store.select("SELECT worker FROM leases WHERE lease = :revoked", revoked=REVOKED)
        return [worker for (worker,) in revoked]

    async def forget(self, worker: str) -> None:
        sql = "DELETE FROM leases WHERE worker = :worker AND lease = :revoked"
        await self._store.change(sql, worker=worker, revoked=REVOKED)
        self._silent = {it: looks for it, looks in self._silent.items() if it[0] != worker}
