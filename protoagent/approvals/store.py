"""The daemon's questions. Each leaves the open state once, in one transaction, so the first answer wins."""

import asyncio
import sqlite3
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from protoagent.approvals.questions import Approval, Decision, Question, State
from protoagent.approvals.schemas import check_answer, check_schema
from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import Signal, listen
from protoagent.basics.errors import Conflict, NotFound
from protoagent.basics.text import digest, shorten
from protoagent.storage.database import Database

T = TypeVar("T")

LONGEST_SLEEP_S = 60  # Deadlines follow the wall clock, and timers stand still while a machine is suspended.
_MIGRATIONS = [
    """CREATE TABLE approvals (
        id TEXT PRIMARY KEY, state TEXT NOT NULL, expires_at REAL NOT NULL, owner TEXT, body TEXT NOT NULL
    );
    CREATE INDEX open_approvals ON approvals (expires_at) WHERE state = 'open'"""
]


class Approvals:
    """`host.approvals`: asks a person questions, and waits for the answers."""

    def __init__(self, path: Path, clock: Callable[[], datetime] = utc_now) -> None:
        self.changed = Signal()
        """Sent when a question opens or closes."""
        self._database = Database(path, _MIGRATIONS)
        self._clock = clock
        self._process = uuid.uuid4().hex

    async def open(self, key: str, question: Question) -> Approval:
        """Ask a question that outlives the daemon. The same key gives the first question, however it has ended."""
        return await self._open(key, question, owner=None)

    @asynccontextmanager
    async def asking(self, question: Question) -> AsyncIterator[Approval]:
        """Ask a question that is withdrawn when the block ends or the daemon dies."""
        opening = asyncio.create_task(self._open(uuid.uuid4().hex, question, self._process), name="open a question")
        try:
            yield await asyncio.shield(opening)
        finally:
            await self.withdraw((await opening).id)

    async def get(self, approval_id: str) -> Approval:
        return await self._run(lambda db: _find(db, approval_id))

    async def pending(self) -> list[Approval]:
        """The open questions, the soonest to expire first."""
        if not self._database.path.exists():
            return []
        return await self._run(lambda db: _select(db, "state = 'open' ORDER BY expires_at"))

    async def wait(self, approval_id: str) -> Approval:
        """The question once it is no longer open. Only the state `answered` is consent."""
        with listen(self.changed) as wakeup:
            while (approval := await self.get(approval_id)).state == "open":
                await wakeup.wait(self._seconds_left(approval))
        return approval

    async def decide(self, approval_id: str, decision: Decision, by: str) -> Approval:
        """`by` names the credential that the decision came with, and is never the caller's own word."""
        asked = _still_open(await self.get(approval_id))
        if decision.answer is not None:
            await asyncio.to_thread(check_answer, asked.input_schema, decision.answer)
        state: State = "declined" if decision.decline else "answered"
        return await self._run(
            lambda db: self._close(db, _still_open(_find(db, approval_id)), state, decision.answer, by)
        )

    async def withdraw(self, approval_id: str) -> Approval:
        """A question that is already closed stays as it is."""

        def close_if_open(db: sqlite3.Connection) -> Approval:
            approval = _find(db, approval_id)
            return self._close(db, approval, "withdrawn") if approval.state == "open" else approval

        return await self._run(close_if_open)

    async def keep_deadlines(self) -> None:
        """Send `changed` at each expiry, even when nobody is waiting on that question."""
        with listen(self.changed) as wakeup:
            while True:
                pending = await self.pending()
                await wakeup.wait(self._seconds_left(pending[0]) if pending else None)

    def close(self) -> None:
        self._database.close()

    async def _open(self, key: str, question: Question, owner: str | None) -> Approval:
        await asyncio.to_thread(check_schema, question.input_schema)
        expires_at = self._clock() + timedelta(seconds=question.timeout_s)
        new = Approval(id=digest(key)[:16], expires_at=expires_at, **question.model_dump(exclude={"timeout_s"}))

        def insert(db: sqlite3.Connection) -> Approval:
            row = (new.id, expires_at.timestamp(), owner, new.model_dump_json())
            db.execute("INSERT OR IGNORE INTO approvals VALUES (?, 'open', ?, ?, ?)", row)
            return _find(db, new.id)

        return await self._run(insert)

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        loop = asyncio.get_running_loop()

        def commit(step: Callable[[sqlite3.Connection], Any]) -> Any:
            with self._database.transaction() as db:
                before, result = db.total_changes, step(db)
                changed = db.total_changes != before
            if changed:  # Sent from the thread, so that it is not lost when the caller is cancelled.
                loop.call_soon_threadsafe(self.changed.notify)
            return result

        def sweep_then_work() -> Any:
            commit(self._sweep)  # On its own, so that work which is refused does not roll an expiry back.
            return commit(work)

        result: T = await asyncio.to_thread(sweep_then_work)
        return result

    def _sweep(self, db: sqlite3.Connection) -> None:
        for approval in _select(db, "state = 'open' AND owner != ?", self._process):
            self._close(db, approval, "withdrawn")
        for approval in _select(db, "state = 'open' AND expires_at <= ?", self._clock().timestamp()):
            self._close(db, approval, "expired")

    def _close(
        self, db: sqlite3.Connection, asked: Approval, state: State, answer: dict[str, Any] | None = None, by: str = ""
    ) -> Approval:
        ending = {"state": state, "answer": answer, "answered_by": by, "closed_at": self._clock()}
        closed = asked.model_copy(update=ending)
        db.execute("UPDATE approvals SET state = ?, body = ? WHERE id = ?", (state, closed.model_dump_json(), asked.id))
        return closed

    def _seconds_left(self, approval: Approval) -> float:
        return min((approval.expires_at - self._clock()).total_seconds(), LONGEST_SLEEP_S)


def _select(db: sqlite3.Connection, where: str, *parameters: object) -> list[Approval]:
    rows = db.execute(f"SELECT body FROM approvals WHERE {where}", parameters)
    return [Approval.model_validate_json(body) for (body,) in rows]


def _find(db: sqlite3.Connection, approval_id: str) -> Approval:
    for approval in _select(db, "id = ?", approval_id.strip().lower().encode(errors="replace").decode()):
        return approval
    detail = f"No question has the id {shorten(approval_id, 80)}; choose one of the open ones (`protoagent approvals`)."
    raise NotFound(detail, code="unknown_approval")


def _still_open(approval: Approval) -> Approval:
    if approval.state != "open":
        how = "has expired" if approval.state == "expired" else f"was already {approval.state}"
        raise Conflict(f"Question {approval.id} {how}, and takes no answer now.", code="approval_closed")
    return approval
