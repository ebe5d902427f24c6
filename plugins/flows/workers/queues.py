"""DBOS over Postgres: children on one queue that workers share, and parents on one that only the daemon reads."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import psycopg
import sqlalchemy

from protoagent.sdk import StorageError

from ..hosting.durable import Durable
from ..model.executions import Execution
from ..settings import FlowSettings
from ..storage.postgres import DIALECT, connect

CHILDREN = "children"
# DBOS recovers a workflow that has no queue through an internal one, which every process reads.
PARENTS = "parents"
POLL_S = 0.2


def queue_of(execution: Execution) -> str:
    """One that may start children stays with the daemon, where its wait takes up no slot that they need."""
    is_leaf = execution.parent_id and execution.definition and not execution.definition.callable_flows
    return CHILDREN if is_leaf else PARENTS


class Queues(Durable):
    def __init__(
        self, settings: FlowSettings, executor_id: str, reads: Sequence[str], execute: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__("Postgres", execute)
        self._settings, self._executor_id, self._reads = settings, executor_id, reads
        self._engine = sqlalchemy.create_engine(
            DIALECT, creator=self._connect, pool_size=5, max_overflow=0, pool_pre_ping=True
        )

    async def declare(self) -> None:
        """The limits are stored with the queue, so the daemon's settings hold for every worker."""
        from dbos import DBOS

        await DBOS.register_queue_async(PARENTS, on_conflict="always_update")
        await DBOS.register_queue_async(
            CHILDREN,
            worker_concurrency=self._settings.worker_slots,
            polling_interval_sec=POLL_S,
            on_conflict="always_update",
        )

    async def busy(self) -> set[str]:
        """The other executors that have taken children."""
        from dbos import DBOS

        taken = await DBOS.list_workflows_async(
            status="PENDING", queue_name=CHILDREN, load_input=False, load_output=False
        )
        return {it.executor_id for it in taken if it.executor_id} - {self._executor_id}

    async def take_back(self, executor_id: str) -> int:
        from dbos import DBOS

        return len(await DBOS.recover_workflows_async([executor_id]))

    async def _submit(self, execution: Execution) -> None:
        from dbos import DBOS

        queue = queue_of(execution)
        await DBOS.enqueue_workflow_async(queue, self._workflow, execution.id)
        if queue in self._reads:
            DBOS.wake_queue(queue)

    def _configure(self, config: Any) -> None:
        from dbos import DBOS

        DBOS(config=config | {"system_database_engine": self._engine, "executor_id": self._executor_id})
        DBOS.listen_queues(self._reads)

    def _connect(self) -> psycopg.Connection[Any]:
        try:
            return connect(self._settings.postgres_url)
        except psycopg.Error:
            if self._closing:  # DBOS retries the driver's errors until Postgres is back, which would hold up the exit.
                raise StorageError("Postgres cannot be used, and this process is stopping.") from None
            raise

    def _destroy(self) -> None:
        super()._destroy()
        self._engine.dispose()
