"""The engine inside a daemon that shares its children with workers."""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import Host, ProtoagentError, StorageError, cancel_all, supervise

from ..hosting.hosted import HostedEngine
from ..model.executions import Ending, Execution
from ..model.questions import Question
from ..running.catalog import Flows
from ..settings import FlowSettings
from ..storage.postgres import Postgres
from .following import TICK_S, follow
from .leases import Lease, WorkerMonitor
from .queues import CHILDREN, PARENTS, Queues, queue_of
from .relay import pass_answer, receive_evidence, unanswered

log = logging.getLogger(__name__)

NAME = "daemon"


class SharedEngine(HostedEngine):
    def __init__(self, host: Host, flows: Flows, settings: FlowSettings) -> None:
        self._settings = settings
        self._store = Postgres(settings.postgres_url)
        reads = [PARENTS, CHILDREN] if settings.daemon_takes_children else [PARENTS]
        self._queues = Queues(settings, NAME, reads, self.execute)
        self._lease = Lease(self._store, NAME)  # Never acquired: nobody stands in for the daemon. It counts tries.
        self._asking: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._receiving = asyncio.Lock()
        self._tried = asyncio.Event()
        self._trouble: ProtoagentError | None = None
        super().__init__(host, flows, settings, self._store, self._queues)

    async def resume(self) -> None:
        monitor = WorkerMonitor(self._store, self._settings.worker_timeout_seconds / TICK_S)
        try:
            await follow(
                self,
                self._store,
                NAME,
                first=self._join,
                each_tick=lambda: self._recover(monitor),
                each_change=self._serve_workers,
            )
        except ProtoagentError as error:
            self._trouble = error
            self._tried.set()
            raise

    async def prepare(self) -> None:
        """DBOS is launched only once this is known to be the database's one daemon."""
        await self._tried.wait()
        if self._trouble and not self._queues.is_open:
            raise type(self._trouble)(self._trouble.detail, code=self._trouble.code)

    async def perform(self, execution: Execution) -> Ending:
        if queue_of(execution) == CHILDREN and (ending := await self._lease.count_try(execution)):
            return ending
        return await super().perform(execution)

    async def gathered(self, execution: Execution) -> Path:
        if execution.ended_at and execution.parent_id:
            async with self._receiving:
                await receive_evidence(self._store, execution.id, self.folder(execution))
        return self.folder(execution)

    async def settle(self, execution: Execution) -> None:
        await self.gathered(execution)
        await super().settle(execution)

    async def close(self) -> None:
        await cancel_all(self._asking.values())
        await super().close()
        with suppress(StorageError):
            await self._lease.release()
        self._store.close()

    async def _join(self) -> None:
        unsettled = await self.ledger.unsettled()
        await self._queues.open()
        await self._queues.declare()
        self._tried.set()
        await self._take_up(unsettled)
        log.info("Executions are kept in Postgres")

    async def _recover(self, monitor: WorkerMonitor) -> None:
        for worker in await monitor.revoke_silent(await self._queues.busy()):
            if count := await self._queues.take_back(worker):
                log.warning("%s is gone; children put back on the queue: %d", worker, count)
            await monitor.forget(worker)

    async def _serve_workers(self) -> None:
        await self._take_up(await self.ledger.ended_unsettled())
        self._asking = {key: task for key, task in self._asking.items() if not task.done()}
        for execution_id, question in await unanswered(self._store):
            if (key := (execution_id, question.key)) not in self._asking:
                self._asking[key] = asyncio.create_task(self._ask_for(execution_id, question), name="relay a question")

    async def _ask_for(self, execution_id: str, question: Question) -> None:
        async def relay() -> None:
            await pass_answer(self._store, execution_id, question.key, await self.ask(execution_id, question))

        await supervise(f"A question of {execution_id}", relay)
