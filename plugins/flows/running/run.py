"""What a flow's code is given.

After a restart the code runs again from its top, and each finished call gives what it gave before. So the code
between calls must make the same calls in the same order: clocks, files and the network belong inside a step.
"""

import asyncio
import itertools
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from copy import deepcopy
from datetime import datetime, timedelta

from protoagent.sdk import Conflict, Model, digest, one_line, redact, shorten, utc_now

from ..model.ceilings import lowest, used_up
from ..model.definitions import Json, find
from ..model.executions import Child, Ending, Execution, measured_usd
from ..model.questions import Answer, Question, autofilled
from .children import Call, collect, start_child
from .runtime import Runtime
from .steps import M, attempt, inside_step, recall

MAX_LINE = 500

Code = Callable[["Run"], Awaitable[Json]]


class _Deadline(Model):
    at: datetime


class _Spend(Model):
    usd: float


class _Children(Model):
    children: list[Child]


class Run:
    def __init__(self, engine: Runtime, execution: Execution) -> None:
        assert execution.definition
        self.id = execution.id
        self.flow = execution.definition.slug
        self.flow_id = execution.definition.id
        self.preset = execution.definition.preset
        self.parent_id = execution.parent_id
        self.payload = deepcopy(execution.payload)
        self.config = deepcopy(execution.definition.config)
        self.callable_flows = deepcopy(execution.definition.callable_flows)
        self.folder = engine.folder(execution)
        self.max_cost_usd = execution.max_cost_usd
        """Assign to it before `start` to set the ceiling for this run and its children. A child can only lower it."""
        self._engine = engine
        self._execution = execution
        self._loop = asyncio.get_running_loop()
        self._timer = asyncio.timeout(execution.seconds_left)
        self._seconds_left = execution.seconds_left
        self._parks = 0
        self._calls = itertools.count()
        self._lines = itertools.count()
        self._starting = asyncio.Lock()
        self._notes: asyncio.Queue[tuple[str, str] | None] = asyncio.Queue()

    async def step(self, name: str, fn: Callable[[], Awaitable[M]], shape: type[M]) -> M:
        """Call `fn` and keep its result. One that a crash interrupts runs again, so it must be safe to repeat."""
        if inside_step.get():
            return recall(await attempt(fn), shape)
        return recall(await self._engine.remember(name, lambda: attempt(fn)), shape)

    async def ask(self, key: str, title: str, items: Iterable[Json], input_schema: Json, timeout_s: float) -> Answer:
        """Park until a person answers or `timeout_s` has passed. Only the status `answered` is consent."""
        expires_at = await self._deadline(f"deadline of {key}", timeout_s)
        question = Question(key=key, title=title, items=list(items), input_schema=input_schema, expires_at=expires_at)

        async def answer() -> Answer:
            async with self._parked():
                return autofilled(input_schema, await self._engine.ask(self.id, question))

        return await self.step(f"ask {key}", answer, Answer)

    async def callable_presets(self) -> dict[str, str]:
        """For each name by which `start` knows a flow of the callable list, the slug of that flow's preset."""
        flows = await self._engine.flows.all()
        found = [flow for entry in self.callable_flows if (flow := find(flows, entry.flow))]
        return {name: flow.preset for flow in found for name in (flow.preset, flow.slug, flow.id)}

    async def start(
        self,
        flow: str,
        payload: Json,
        *,
        label: str = "",
        max_cost_usd: float | None = None,
        timeout_s: float | None = None,
    ) -> Child:
        """Start a child without waiting for it. A refusal is a child in the state TASK_STATE_REJECTED."""
        _not_in_a_step()
        child_id, window = digest(self.id, str(next(self._calls)))[:16], lowest(timeout_s, self._time_left())
        call = Call(id=child_id, flow=flow, payload=payload, label=label, max_cost_usd=max_cost_usd, timeout_s=window)
        ceiling = lowest(self.max_cost_usd, self._execution.max_cost_usd if self.parent_id else None)

        async def begin() -> Child:
            async with self._starting:
                parent = await self._engine.ledger.change(self.id, lambda _: {"max_cost_usd": ceiling})
                return await start_child(self._engine, parent, call)

        return await self.step(f"start {flow}", begin, Child)

    async def wait(self, children: Iterable[Child]) -> list[Child]:
        """Park until all have ended. One whose turn came after the money was gone comes back TASK_STATE_REJECTED."""
        started = list(children)
        deadline = await self._deadline("deadline of the children", self._engine.ceilings.child_wait_seconds)

        async def ended() -> _Children:
            async with self._parked(state="WAITING_FOR_CHILDREN"):
                return _Children(children=await collect(self._engine, self._execution, started, deadline))

        return (await self.step("wait for the children", ended, _Children)).children

    async def add_cost(self, usd: float | None) -> None:
        """None makes the cost unknown. A child may cross its ceiling once; if it spends again, this raises."""
        key = uuid.uuid4().hex if inside_step.get() else str(next(self._calls))

        async def record() -> _Spend:
            now = await self._engine.ledger.change(self.id, lambda old: {"costs": old.costs | {key: usd}})
            return _Spend(usd=round(measured_usd([now], self.id) - (usd or 0), 9))

        before, ceiling = (await self.step("add a cost", record, _Spend)).usd, self._execution.max_cost_usd
        if usd and self.parent_id and used_up(before, ceiling):
            raise Conflict(f"{self.flow} went on spending past its ceiling of {ceiling:g} USD.", code="cost_exceeded")

    async def spent(self) -> float:
        """The measured spend of this run and its children so far."""

        async def measure() -> _Spend:
            return _Spend(usd=measured_usd(await self._engine.ledger.tree(self._execution.root_id), self.id))

        return (await self.step("measure the spend", measure, _Spend)).usd

    def progress(self, text: str) -> None:
        """Safe to call from a thread that `asyncio.to_thread` started."""
        key = uuid.uuid4().hex if inside_step.get() else str(next(self._lines))
        self._loop.call_soon_threadsafe(self._notes.put_nowait, (key, shorten(one_line(redact(text)), MAX_LINE)))

    async def perform(self, code: Code) -> Ending:
        """For the engine: run the flow's code within its working time."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if self._execution.state == "PENDING":
            await self._record(state="RUNNING")
        writer = asyncio.create_task(self._write_notes(), name=f"progress of {self.id}")
        try:
            async with self._timer:
                result = await code(self)
        except TimeoutError:
            if not self._timer.expired():
                raise
            detail = f"{self.flow} used up its working time; raise its timeout_seconds."
            return Ending(state="EXPIRED", reason="timed_out", detail=detail)
        finally:
            self._loop.call_soon(self._notes.put_nowait, None)
            await writer
        if not isinstance(result, dict):
            raise TypeError(f"{self.flow} must return a dict")
        return Ending.model_validate_json(Ending(state="SUCCEEDED", result=result).model_dump_json())

    async def _write_notes(self) -> None:
        while note := await self._notes.get():
            await self._engine.note(self._execution, *note)

    async def _deadline(self, name: str, seconds: float) -> datetime:
        _not_in_a_step()

        async def from_now() -> _Deadline:
            return _Deadline(at=utc_now() + timedelta(seconds=seconds))

        return (await self.step(name, from_now, _Deadline)).at

    def _time_left(self) -> float:
        when = self._timer.when()
        return self._seconds_left if when is None else when - self._loop.time()

    @asynccontextmanager
    async def _parked(self, **fields: object) -> AsyncIterator[None]:
        """The working time stands still inside."""
        self._seconds_left = self._time_left()
        self._timer.reschedule(None)
        self._parks += 1
        try:
            await self._record(seconds_left=self._seconds_left, **fields)
            yield
        finally:
            self._parks -= 1
            if not self._parks:
                self._timer.reschedule(self._loop.time() + self._seconds_left)
        if not self._parks:
            await self._record(state="RUNNING")

    async def _record(self, **fields: object) -> None:
        self._engine.changed(await self._engine.ledger.change(self.id, lambda _: fields))


def _not_in_a_step() -> None:
    if inside_step.get():
        raise RuntimeError("ask, start and wait cannot be called inside a step")
