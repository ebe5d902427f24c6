"""The engine inside a daemon: steps are kept by DBOS, and questions are the host's approvals."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path

from protoagent.sdk import Approval, Asker, Host, utc_now
from protoagent.sdk import Question as HostQuestion

from ..model.ceilings import Ceilings
from ..model.executions import Execution
from ..model.questions import Answer, Question, Status
from ..running.catalog import Flows
from ..running.engine import Engine
from ..storage.ledger import ExecutionLedger
from ..storage.store import Sqlite, Store
from .durable import Durable, Local

_STATUSES: dict[str, Status] = {
    "answered": "answered",
    "declined": "declined",
    "expired": "expired",
    "withdrawn": "cancelled",
}


class HostedEngine(Engine):
    def __init__(
        self, host: Host, flows: Flows, ceilings: Ceilings, store: Store | None = None, durable: Durable | None = None
    ) -> None:
        self._host = host
        self._root = host.root / "flows"
        self._durable = durable or Local(self._root / "steps.sqlite3", self.execute)
        super().__init__(flows, ExecutionLedger(store or Sqlite(self._root / "executions.sqlite3")), ceilings)

    async def resume(self) -> None:
        """Finish what a crash cut short. With nothing unfinished, DBOS is not loaded."""
        if self.ledger.store.exists():
            await self._take_up(await self.ledger.unsettled())

    async def remove(self, root_id: str) -> None:
        """The rows go last, so a removal that is cut short is done again."""
        tree = await self.ledger.tree(root_id)
        await self.prepare()
        await self._durable.forget([it.id for it in tree])
        for execution in tree:
            await asyncio.to_thread(shutil.rmtree, self.folder(execution), ignore_errors=True)
        await self.ledger.remove(root_id)

    async def close(self) -> None:
        await self.halt()
        await self._durable.close()
        await asyncio.gather(*self.endings, return_exceptions=True)
        self.ledger.close()

    async def prepare(self) -> None:
        await self._durable.open()

    async def submit(self, execution: Execution) -> None:
        await self._durable.start(execution)

    async def remember(self, name: str, work: Callable[[], Awaitable[str]]) -> str:
        return await self._durable.step(name, work)

    async def ask(self, execution_id: str, question: Question) -> Answer:
        # Shielded, or a cancel between opening and recording would leave a question that nobody withdraws.
        asked = await asyncio.shield(self._open(execution_id, question))
        return answer_of(await self._host.approvals.wait(asked.id))

    async def note(self, execution: Execution, key: str, text: str) -> None:
        await self.ledger.note(execution.id, key, text)

    def folder(self, execution: Execution) -> Path:
        return self._root / "executions" / execution.id

    async def settle(self, execution: Execution) -> None:
        for approval_id in execution.questions:
            await self._host.approvals.withdraw(approval_id)
        if not execution.parent_id:
            trouble = self.flows.presentation_of(execution).trouble_of(execution)
            ended = "ended in trouble" if trouble and execution.result else f"ended as {execution.state}"
            text = f"The flow {execution.flow} {ended}. {(trouble or execution).detail}".strip()
            data = {"execution_id": execution.id, "flow": execution.flow, "state": execution.state}
            await self._host.activity.publish("flow_ended", text, key=f"flow_ended:{execution.id}", data=data)
        await super().settle(execution)

    async def _take_up(self, unsettled: list[Execution]) -> None:
        for execution in unsettled:
            await (self.settle if execution.ended_at else self.launch)(execution)

    async def _open(self, execution_id: str, question: Question) -> Approval:
        seconds = max((question.expires_at - utc_now()).total_seconds(), 0.001)
        asking = await self.ledger.get(execution_id)
        shown = self.flows.presentation_of(asking)
        wanted = HostQuestion(
            timeout_s=seconds,
            asker=Asker(name=f"{shown.title(asking)} ({execution_id[:6]})", page=shown.url_of(asking)),
            **question.model_dump(include={"title", "items", "input_schema"}),
        )
        # With the time, since a run that was removed can be triggered again under its id, and must ask again.
        created = asking.created_at.timestamp()
        asked = await self._host.approvals.open(f"flows:{execution_id}:{created}:{question.key}", wanted)
        execution = await self.ledger.change(
            execution_id,
            lambda old: {"state": "WAITING_FOR_ANSWER", "questions": list(dict.fromkeys([*old.questions, asked.id]))},
        )
        if execution.ended_at:
            return await self._host.approvals.withdraw(asked.id)
        self.changed(execution)
        return asked


def answer_of(closed: Approval) -> Answer:
    return Answer(
        status=_STATUSES[closed.state],
        answer=closed.answer or {},
        request_id=closed.id,
        expires_at=closed.expires_at,
        answered_by=closed.answered_by or None,
        answered_at=closed.closed_at if closed.answered_by else None,
    )
