"""Starts, runs and ends executions. A subclass says where they run, who is asked and what is remembered."""

import asyncio
import contextvars
import logging
import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from weakref import WeakValueDictionary

from protoagent.sdk import OwnFault, Signal, cancel_all, digest, explained, listen, redact, supervise, utc_now

from ..model.ceilings import Ceilings, lowest, over_spend
from ..model.definitions import Flow, Json
from ..model.executions import Ending, Execution
from ..model.questions import Answer, Question
from ..storage.ledger import ExecutionLedger
from ..storage.store import waits_for_database
from .catalog import Flows
from .run import Run

log = logging.getLogger(__name__)

LONGEST_SLEEP_S = 60  # Deadlines follow the wall clock, and timers stand still while a machine is suspended.


class Engine(ABC):
    def __init__(self, flows: Flows, ledger: ExecutionLedger, ceilings: Ceilings) -> None:
        self.flows = flows
        self.ledger = ledger
        self.ceilings = ceilings
        self.endings: set[asyncio.Task[None]] = set()
        self.any_change = Signal()
        self._working: dict[str, asyncio.Task[None]] = {}
        self._signals: WeakValueDictionary[str, Signal] = WeakValueDictionary()
        self._lines: WeakValueDictionary[str | None, asyncio.Semaphore] = WeakValueDictionary()
        self._in_line: dict[str, asyncio.Task[None]] = {}

    @abstractmethod
    async def prepare(self) -> None:
        """Raise now if nothing could be launched, before a record says that something was."""

    @abstractmethod
    async def submit(self, execution: Execution) -> None:
        """See that `execute` is called for it, once however often this is."""

    @abstractmethod
    async def remember(self, name: str, work: Callable[[], Awaitable[str]]) -> str:
        """Do the running execution's next step, or give what it gave before a restart."""

    @abstractmethod
    async def ask(self, execution_id: str, question: Question) -> Answer: ...

    @abstractmethod
    async def note(self, execution: Execution, key: str, text: str) -> None:
        """Take a line of progress. A restart repeats lines, with the same keys."""

    @abstractmethod
    def folder(self, execution: Execution) -> Path: ...

    async def gathered(self, execution: Execution) -> Path:
        """Its folder, with the evidence that it left elsewhere."""
        return self.folder(execution)

    def ceilings_of(self, execution: Execution) -> Ceilings:
        return self.ceilings

    async def hold(self, execution: Execution) -> None:
        log.warning("Execution %s is on hold until the plugin with %s is loaded", execution.id, execution.flow)
        await asyncio.Event().wait()

    async def perform(self, execution: Execution) -> Ending:
        run = Run(self, execution)
        return await run.perform(self.flows.registered[run.preset].run)

    async def settle(self, execution: Execution) -> None:
        """Act on an ending."""
        await self.ledger.settle(execution.id)

    def failed(self, execution: Execution, error: Exception) -> Ending:
        told = explained(error, f"Execution {execution.id} of {execution.flow}")
        if not isinstance(told, OwnFault):
            return Ending(state="FAILED", reason=told.code, detail=redact(told.detail))
        detail = f"{execution.flow} stopped on a fault of its own ({type(error).__name__}); the log has the details."
        return Ending(state="FAILED", reason="flow_crashed", detail=detail)

    async def trigger(
        self,
        flow: Flow,
        payload: Json,
        *,
        key: str = "",
        label: str = "",
        max_cost_usd: float | None = None,
        timeout_s: float | None = None,
    ) -> Execution:
        self.flows.check(flow, payload)
        execution_id = digest(flow.id, key or uuid.uuid4().hex)[:16]
        new = Execution(
            id=execution_id,
            root_id=execution_id,
            state="PENDING",
            flow=flow.slug,
            definition=flow,
            label=label,
            payload=payload,
            max_cost_usd=max_cost_usd,
            seconds_left=lowest(timeout_s, flow.timeout_seconds) or 0,
            created_at=utc_now(),
        )
        # Shielded, or a caller that gives up could leave a record that nothing runs until the next start.
        return await asyncio.shield(self.begin(new))

    async def begin(self, new: Execution) -> Execution:
        await self.prepare()
        execution = await self.ledger.add(new)
        if not execution.ended_at:
            await self.launch(execution)
        self.any_change.notify()
        return execution

    async def launch(self, execution: Execution) -> None:
        """Submit it, or put a child in its parent's line. A second launch does nothing."""
        if not execution.parent_id:
            await self.submit(execution)
        elif execution.id not in self._in_line and not self.ledger.store.halted:
            task = asyncio.create_task(self._in_turn(execution), name="queue a child", context=contextvars.Context())
            self._in_line[execution.id] = task
            task.add_done_callback(lambda _: self._in_line.pop(execution.id))

    async def halt(self) -> None:
        """Start nothing more. What is unfinished stays so."""
        self.ledger.store.halted = True
        await cancel_all(self._in_line.values())

    async def execute(self, execution_id: str) -> None:
        """Run it to its end. Cancelling this leaves it unfinished, to be taken up again."""
        work = self._working[execution_id] = asyncio.create_task(self._work(execution_id), name=f"run {execution_id}")
        try:
            await work
        except asyncio.CancelledError:
            if self.ledger.store.halted or ((task := asyncio.current_task()) and task.cancelling()):
                raise
        finally:
            del self._working[execution_id]

    async def end(self, execution_id: str, ending: Ending) -> None:
        """The first ending wins."""
        # Shielded, so that an ending which is written is also acted on when its caller is cancelled.
        task = asyncio.create_task(self._end(execution_id, ending, asyncio.current_task()), name="end an execution")
        self.endings.add(task)
        task.add_done_callback(self.endings.discard)
        await asyncio.shield(task)

    async def until(
        self, execution: Execution, done: Callable[[list[Execution]], bool], deadline: datetime
    ) -> list[Execution]:
        """Its tree, once that is `done` or the deadline has passed."""
        signal = self._signal(execution.root_id)
        with listen(signal) as wakeup:
            while not done(tree := await self.ledger.tree_of(execution)) and (now := utc_now()) < deadline:
                await wakeup.wait(min((deadline - now).total_seconds(), LONGEST_SLEEP_S))
        return tree

    def changed(self, execution: Execution) -> None:
        self.wake(execution.root_id)

    def wake(self, root_id: str) -> None:
        self._signal(root_id).notify()
        self.any_change.notify()

    def wake_all(self) -> None:
        for signal in list(self._signals.values()):
            signal.notify()

    async def stop_ended(self) -> None:
        """Stop working on what another process has ended."""
        for execution_id in await self.ledger.ended_among(list(self._working)):
            if (work := self._working.get(execution_id)) and not work.cancelling():
                work.cancel()

    def _signal(self, root_id: str) -> Signal:
        return self._signals.setdefault(root_id, Signal())

    async def _end(self, execution_id: str, ending: Ending, caller: object) -> None:
        ended = await self.ledger.end(execution_id, ending)
        for execution in ended:
            if (work := self._working.get(execution.id)) and work is not caller:
                work.cancel()
        try:
            for execution in ended:
                await self.settle(execution)
        finally:
            for execution in ended:
                self.changed(execution)

    async def _work(self, execution_id: str) -> None:
        waits_for_database.set(True)
        execution = await self.ledger.get(execution_id)
        if execution.ended_at:
            return
        if execution.definition and execution.definition.preset not in self.flows.registered:
            await self.hold(execution)
        try:
            ending = await self._too_late(execution) or await self.perform(execution)
        except Exception as error:  # noqa: BLE001 - `failed` logs it
            ending = self.failed(execution, error)
        await supervise(f"The end of {execution_id}", lambda: self.end(execution_id, ending))

    async def _in_turn(self, child: Execution) -> None:
        """A parent's children are submitted in order and `max_parallel` at a time, wherever each will run.

        Each parent has its own line, so children that wait for children of their own cannot starve those.
        """

        async def see_through() -> None:
            signal = self._signal(child.root_id)
            with listen(signal) as wakeup:
                if await self.ledger.is_unfinished(child.id):
                    await self.submit(child)
                while await self.ledger.is_unfinished(child.id):
                    await wakeup.wait(LONGEST_SLEEP_S)

        waits_for_database.set(True)
        async with self._lines.setdefault(child.parent_id, asyncio.Semaphore(self.ceilings.max_parallel)):
            await supervise(f"Queueing {child.id}", see_through)

    async def _too_late(self, execution: Execution) -> Ending | None:
        """Its siblings may have used up the money while it stood in line."""
        if execution.state != "PENDING" or not execution.parent_id:
            return None
        return over_spend(self.ceilings_of(execution), await self.ledger.tree(execution.root_id), execution.parent_id)
