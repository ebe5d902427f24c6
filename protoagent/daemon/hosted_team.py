"""One team in the team host, kept running until it is told to stop."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

from protoagent.basics.concurrency import Wakeup, backoff
from protoagent.basics.errors import Conflict, explained
from protoagent.daemon.lifecycle import TeamSpec, open_team, until_stopped
from protoagent.host.host import Host
from protoagent.jobs.shared import Shared
from protoagent.jobs.slots import Slots

STOP_TIMEOUT_S = 10
FIRST_RETRY_S = 2
LONGEST_RETRY_S = 60


class HostedTeam:
    """`starts` bounds how many teams start at once, and `on_change` is called when this one comes up or goes down."""

    def __init__(
        self, spec: TeamSpec, root: Path, shared: Shared, starts: Slots, on_change: Callable[["HostedTeam"], None]
    ) -> None:
        self.spec = spec
        self.name = root.name
        self.problem = ""
        """Why it is down. It stands while the team is tried again."""
        self._root, self._shared, self._starts, self._on_change = root, shared, starts, on_change
        self._host: Host | None = None
        self._wanted = True
        self._retry = Wakeup()
        self._outcome: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        """It gets what stopped the present or the next try at starting; nothing if that succeeds."""
        self._keeping = asyncio.create_task(self._keep_running(), name=f"keep {self.name} running")

    @property
    def url(self) -> str:
        return self._host.url if self._host else ""

    async def started(self) -> str:
        """Its URL, once it listens. A team that is waiting to be tried again is tried now."""
        if not self._host:
            if self.problem:
                self._retry.set()
            if problem := await asyncio.shield(self._outcome):
                raise Conflict(f"{self.name} did not start: {problem}", code="not_started")
        return self.url

    async def stop(self) -> None:
        """Give it time to stop in order, and then cut it short."""
        self._wanted = False
        self._report("It was stopped while it was starting.")
        if self._host:
            self._host.stop()
            await asyncio.wait([self._keeping], timeout=STOP_TIMEOUT_S)
        self._keeping.cancel()
        await asyncio.wait([self._keeping], timeout=STOP_TIMEOUT_S)

    async def _keep_running(self) -> None:
        failures = 0
        while self._wanted:
            began = time.monotonic()
            try:
                await self._serve()
                self.problem = "It stopped by itself."
            except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
                self.problem = explained(failure, self.name).detail
            self._host = None
            self._report(self.problem)
            self._on_change(self)
            failures = 1 if time.monotonic() - began > 2 * LONGEST_RETRY_S else failures + 1
            if self._wanted:
                await self._retry.wait(backoff(failures, FIRST_RETRY_S, LONGEST_RETRY_S))

    async def _serve(self) -> None:
        async with AsyncExitStack() as stack:
            async with self._starts.take(self.name):
                host = await stack.enter_async_context(open_team(self.spec, self._root, self._shared))
            self._host, self.problem = host, ""
            self._on_change(self)
            self._report("")
            await until_stopped(host)

    def _report(self, problem: str) -> None:
        self._outcome.set_result(problem)
        self._outcome = asyncio.get_running_loop().create_future()
