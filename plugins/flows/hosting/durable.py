"""The use of DBOS. One workflow runs every execution: its only argument is the id, and its steps are JSON text."""

import asyncio
import contextvars
import importlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from protoagent.sdk import StorageError, cancel_all, one_line, redact, shorten

from ..model.executions import Execution

# DBOS recovers only the workflows of its own version, which by default changes with our code and with its own.
APPLICATION_VERSION = "1"


class Durable(ABC):
    def __init__(self, where: str, execute: Callable[[str], Awaitable[None]]) -> None:
        self._where = where
        self._execute = execute
        self._workflow: Any = None
        self._opening = asyncio.Lock()
        self._running: set[asyncio.Task[Any]] = set()
        self._closing = False

    @property
    def is_open(self) -> bool:
        return self._workflow is not None

    async def open(self) -> None:
        """Load DBOS, which takes up the workflows that were unfinished."""
        async with self._opening:
            if self._workflow is None:
                await asyncio.to_thread(importlib.import_module, "dbos")
                self._workflow = self._launch()

    async def start(self, execution: Execution) -> None:
        """A second start of the same id does nothing. Nor does one after `close`: the ledger keeps it for later."""
        if self._closing:
            return
        # In a context of its own: DBOS starts no workflow inside a step, and a caller's rights are not the flow's.
        starting = asyncio.create_task(self._start(execution), context=contextvars.Context())
        self._end_at_close(starting)
        await asyncio.shield(starting)

    async def step(self, name: str, work: Callable[[], Awaitable[str]]) -> str:
        from dbos import DBOS

        async def call() -> str:
            return await work()

        return await DBOS.run_step_async({"name": name}, call)

    async def forget(self, execution_ids: list[str]) -> None:
        from dbos import DBOS

        await DBOS.delete_workflows_async(execution_ids)

    async def close(self) -> None:
        """Unfinished workflows stay pending, as they would after a kill."""
        self._closing = True
        async with self._opening:
            await cancel_all(self._running)
            if self._workflow is not None:
                self._destroy()

    @abstractmethod
    def _configure(self, config: Any) -> None:
        """Make the process's DBOS from `config`, a database and an executor id."""

    @abstractmethod
    async def _submit(self, execution: Execution) -> None: ...

    async def _start(self, execution: Execution) -> None:
        await self.open()
        from dbos import SetWorkflowID

        with SetWorkflowID(execution.id):
            await self._submit(execution)

    def _launch(self) -> Any:
        """On the loop's own thread, which is how DBOS learns where recovered workflows are to run."""
        from dbos import DBOS
        from sqlalchemy.exc import SQLAlchemyError

        logging.getLogger("dbos").addHandler(logging.NullHandler())  # Or it adds its own, which does not redact.
        self._configure(
            {
                "name": "protoagent",
                "application_version": APPLICATION_VERSION,
                "enable_otlp": False,
                "log_level": "CRITICAL",
            }
        )

        # By default DBOS gives a workflow up after 100 restarts, and a parked one may see more.
        @DBOS.workflow(name="execution", max_recovery_attempts=None)
        async def execution(execution_id: str) -> None:
            await self._run(execution_id)

        try:
            DBOS.launch()
        except SQLAlchemyError as error:
            self._destroy()
            cause = shorten(one_line(redact(str(getattr(error, "orig", error)))), 200)
            raise StorageError(f"{self._where} cannot be used: {cause}.") from None
        logging.getLogger("dbos").setLevel(logging.ERROR)
        return execution

    async def _run(self, execution_id: str) -> None:
        from dbos import error

        task = asyncio.current_task()
        if self._closing or task is None:
            raise asyncio.CancelledError
        self._end_at_close(task)
        try:
            await self._execute(execution_id)
        except (
            error.DBOSWorkflowConflictIDError
        ):  # Another worker has it now, and DBOS would wait here for its outcome.
            raise asyncio.CancelledError from None

    def _end_at_close(self, task: asyncio.Task[Any]) -> None:
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    def _destroy(self) -> None:
        from dbos import DBOS

        DBOS.destroy(destroy_registry=True)
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())  # DBOS put in its own, and shut it.


class Local(Durable):
    """Over SQLite, with every workflow in this process."""

    def __init__(self, path: Path, execute: Callable[[str], Awaitable[None]]) -> None:
        super().__init__(str(path), execute)
        self._path = path

    def _configure(self, config: Any) -> None:
        from dbos import DBOS
        from sqlalchemy import URL

        self._path.parent.mkdir(parents=True, exist_ok=True)
        url = URL.create("sqlite", database=str(self._path)).render_as_string()
        DBOS(config=config | {"system_database_url": url, "executor_id": "daemon"})

    async def _submit(self, execution: Execution) -> None:
        from dbos import DBOS

        await DBOS.start_workflow_async(self._workflow, execution.id)
