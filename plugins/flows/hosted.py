"""The engine inside a daemon: steps are kept by DBOS, and questions are the host's approvals."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from protoagent.sdk import Approval, Host, utc_now
from protoagent.sdk import Question as HostQuestion

from .catalog import Flows
from .ceilings import Ceilings
from .durable import Durable
from .engine import Engine
from .executions import Execution
from .ledger import Ledger
from .questions import Answer, Question, Status

_STATUSES: dict[str, Status] = {
    "answered": "answered",
    "declined": "declined",
    "expired": "expired",
    "withdrawn": "cancelled",
}


class HostedEngine(Engine):
    def __init__(self, host: Host, flows: Flows, ceilings: Ceilings) -> None:
        self._host = host
        self._root = host.root / "flows"
        self._ledger_path = self._root / "executions.sqlite3"
        self._durable = Durable(self._root / "steps.sqlite3", self.execute)
        super().__init__(flows, Ledger(self._ledger_path), ceilings)

    async def resume(self) -> None:
        """Finish what a crash cut short. With nothing unfinished, DBOS is not loaded."""
        if self._ledger_path.exists():
            for execution in await self.ledger.unsettled():
                await (self.settle if execution.ended_at else self.launch)(execution)

    async def close(self) -> None:
        await self._durable.close()
        await asyncio.gather(*self.endings, return_exceptions=True)
        self.ledger.close()

    async def prepare(self) -> None:
        await self._durable.open()

    async def launch(self, execution: Execution) -> None:
        await self._durable.start(execution.id)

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
            text = f"The flow {execution.flow} ended as {execution.state}. {execution.detail}".strip()
            data = {"execution_id": execution.id, "flow": execution.flow, "state": execution.state}
            await self._host.activity.publish("flow_ended", text, key=f"flow_ended:{execution.id}", data=data)
        await super().settle(execution)

    async def _open(self, execution_id: str, question: Question) -> Approval:
        seconds = max((question.expires_at - utc_now()).total_seconds(), 0.001)
        wanted = HostQuestion(timeout_s=seconds, **question.model_dump(include={"title", "items", "input_schema"}))
        asked = await self._host.approvals.open(f"flows:{execution_id}:{question.key}", wanted)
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
