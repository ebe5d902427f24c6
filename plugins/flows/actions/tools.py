"""The tools with which a model, a schedule or a script starts flows and asks a person."""

import asyncio
import uuid
from contextlib import suppress
from datetime import datetime
from typing import Annotated

from pydantic import Field

from protoagent.sdk import FILLED, Arguments, Host, Model, Question, Seconds, Text, Word

from ..hosting.hosted import answer_of
from ..model.definitions import FROM_TEXT, Dollars, Json, JsonObject
from ..model.questions import autofilled
from ..running.engine import Engine
from .views import Detail, detail

WAIT_S = 60
SHOWN_LINES = 10


class RunFlow(Arguments):
    flow: Word = Field(description="Its slug.")
    payload: JsonObject = {}
    label: Word = ""
    max_cost_usd: Dollars | None = None
    timeout_seconds: Seconds | None = None
    wait: bool = Field(False, description="Wait up to 60 s for its end or its first question.")
    key: Word = ""


class GetExecution(Arguments):
    execution_id: Word
    wait: bool = False
    wait_s: float = Field(0, ge=0, le=300, description="How long to wait, in place of 60 s.")
    all_progress: bool = Field(False, description="Every line of progress, and not only the last ten.")


class AskUser(Arguments):
    question: Annotated[Text, FILLED]
    items: Annotated[list[Json], FROM_TEXT] = Field([], description="Rows: id, title, description.")
    input_schema: JsonObject = Field({}, description="JSON Schema of the answer. Default: one text.")
    timeout_seconds: Seconds = 86400
    wait: bool = Field(True, description="Wait up to 60 s for the answer.")
    key: Word = ""


class GetAnswer(Arguments):
    request_id: Word


class Started(Detail):
    execution_id: str


class Asked(Model):
    status: str
    answer: Json | None
    request_id: str
    expires_at: datetime
    answered_by: str | None


class FlowTools:
    def __init__(self, host: Host, engine: Engine) -> None:
        self._host = host
        self._engine = engine

    async def run_flow(self, args: RunFlow) -> Started:
        """Start a flow. It goes on in the background."""
        flow = await self._engine.flows.get(args.flow)
        options = args.model_dump(include={"key", "label", "max_cost_usd"})
        execution = await self._engine.trigger(flow, args.payload, timeout_s=args.timeout_seconds, **options)
        now = await self.get_execution(GetExecution(execution_id=execution.id, wait=args.wait))
        return Started(execution_id=now.id, **dict(now))

    async def get_execution(self, args: GetExecution) -> Detail:
        """An execution's state, cost, children and result."""
        now = await detail(self._engine, args.execution_id, args.wait_s or (WAIT_S if args.wait else 0))
        return now if args.all_progress else now.model_copy(update={"progress": now.progress[-SHOWN_LINES:]})

    async def ask_user(self, args: AskUser) -> Asked:
        """Store a question for a person. Only the status `answered` is consent; read an `open` one with get_answer."""
        schema = args.input_schema or {"type": "object", "properties": {"text": {"type": "string"}}}
        question = Question(title=args.question, items=args.items, input_schema=schema, timeout_s=args.timeout_seconds)
        asked = await self._host.approvals.open(f"ask_user:{args.key or uuid.uuid4().hex}", question)
        if args.wait:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._host.approvals.wait(asked.id), WAIT_S)
        return await self.get_answer(GetAnswer(request_id=asked.id))

    async def get_answer(self, args: GetAnswer) -> Asked:
        """What became of a question."""
        now = await self._host.approvals.get(args.request_id)
        return Asked(
            status="cancelled" if now.state == "withdrawn" else now.state,
            answer=None if now.answer is None else autofilled(now.input_schema, answer_of(now)).answer,
            request_id=now.id,
            expires_at=now.expires_at,
            answered_by=now.answered_by or None,
        )
