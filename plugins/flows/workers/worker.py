"""The engine inside `protoagent worker`, for the length of one lease."""

import asyncio
import logging
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

from protoagent.sdk import ConfigError, StorageError, supervise

from ..model.ceilings import Ceilings
from ..model.executions import Ending, Execution
from ..model.questions import Answer, Question
from ..running.catalog import Flows
from ..running.engine import Engine
from ..settings import FlowSettings
from ..storage.ledger import ExecutionLedger
from ..storage.postgres import LeaseLost, Postgres
from .following import follow
from .leases import Lease
from .queues import CHILDREN, Queues
from .relay import MAX_EVIDENCE_BYTES, ask_through_daemon, send_evidence

log = logging.getLogger(__name__)

_current: ContextVar[Execution] = ContextVar("current")


async def work(flows: Flows, settings: FlowSettings, name: str, scratch: Path) -> None:
    """Take children until cancelled. A worker that has lost its lease drops what it was doing, and joins again."""
    while True:
        await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
        engine = WorkerEngine(flows, settings, f"worker-{name}", scratch)
        try:
            await supervise(f"The worker {name}", engine.serve)
        finally:
            await engine.close()


class WorkerEngine(Engine):
    def __init__(self, flows: Flows, settings: FlowSettings, executor_id: str, scratch: Path) -> None:
        self._id, self._scratch = executor_id, scratch
        self._store = Postgres(settings.postgres_url)
        self._lease = Lease(self._store, executor_id)
        self._queues = Queues(settings, executor_id, [CHILDREN], self.execute)
        super().__init__(flows, ExecutionLedger(self._store), Ceilings())

    async def serve(self) -> None:
        """Returns once the lease is lost."""
        try:
            await follow(self, self._store, self._id, first=self._join, each_tick=self._lease.beat)
        except LeaseLost as error:
            log.warning("%s", error.detail)

    async def close(self) -> None:
        await self.halt()
        await self._queues.close()
        await asyncio.gather(*self.endings, return_exceptions=True)
        with suppress(StorageError, LeaseLost):
            await self._lease.release()
        self._store.close()

    async def prepare(self) -> None:
        await self._queues.open()

    async def submit(self, execution: Execution) -> None:
        await self._queues.start(execution)

    async def remember(self, name: str, work: Callable[[], Awaitable[str]]) -> str:
        async def with_its_files() -> str:  # A finished step is not run again by the worker that takes over.
            outcome = await work()
            await self._send_files(_current.get())
            return outcome

        return await self._queues.step(name, with_its_files)

    async def ask(self, execution_id: str, question: Question) -> Answer:
        return await ask_through_daemon(self._store, execution_id, question)

    async def note(self, execution: Execution, key: str, text: str) -> None:
        await self.ledger.note(execution.id, key, text)

    def folder(self, execution: Execution) -> Path:
        return self._scratch / execution.id

    async def settle(self, execution: Execution) -> None:
        """The daemon acts on every ending, since it holds the approvals and the feed."""

    def ceilings_of(self, execution: Execution) -> Ceilings:
        return Ceilings(**execution.model_dump(include={"max_tree_usd"}, exclude_none=True))

    async def hold(self, execution: Execution) -> None:
        """Holding it would keep it from every other worker, so `perform` fails it."""

    async def perform(self, execution: Execution) -> Ending:
        if execution.definition and execution.definition.preset not in self.flows.registered:
            detail = f"{self._id} has no flow {execution.definition.preset}; enable its plugin on every worker."
            raise ConfigError(detail, code="flow_not_on_worker")
        if ending := await self._lease.count_try(execution):
            return ending
        log.info("%s takes %s (%s)", self._id, execution.id, execution.flow)
        _current.set(execution)
        try:
            ending = await super().perform(execution)
            await self._send_files(execution)
            return ending
        finally:
            await asyncio.to_thread(shutil.rmtree, self.folder(execution), ignore_errors=True)

    async def _send_files(self, execution: Execution) -> None:
        if not await send_evidence(self._store, execution.id, self.folder(execution)):
            text = f"A worker hands over at most {MAX_EVIDENCE_BYTES >> 20} MiB of evidence, so some is missing."
            await self.note(execution, "too much evidence", text)

    async def _join(self) -> None:
        if not self._store.fence:
            await self._lease.acquire()
        await self._lease.beat()
        await self.prepare()
        log.info("%s is taking children (flows: %s)", self._id, ", ".join(self.flows.registered) or "none")
