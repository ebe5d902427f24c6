"""What a check is given."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from protoagent.config.cascade import Config
from protoagent.host.findings import Finding
from protoagent.host.sandbox import open_sandbox
from protoagent.instance.client import Client
from protoagent.jobs.sandbox.daemons import Daemons
from protoagent.jobs.sandbox.sandbox import Sandbox
from protoagent.jobs.shared import Shared

T = TypeVar("T")


@dataclass(frozen=True)
class Examination:
    """One instance: the one that was asked about, or one of its local members."""

    root: Path
    config: Config
    daemon: Client | None = None
    """The running daemon, if it answers."""
    shared: Shared = field(default_factory=Shared)
    tried: dict[str, asyncio.Future[Any]] = field(default_factory=dict)

    async def once(self, key: str, attempt: Callable[[], Awaitable[T]]) -> T:
        """For a costly check whose answer is the same for every member that has this `key`."""
        if key not in self.tried:
            self.tried[key] = asyncio.ensure_future(attempt())
        answer: T = await self.tried[key]
        return answer

    @asynccontextmanager
    async def trial_sandbox(self) -> AsyncIterator[tuple[Sandbox, Path]]:
        """A sandbox like the instance's that leaves a running daemon's jobs alone, and an empty folder for a job."""
        with TemporaryDirectory(prefix="protoagent-doctor-", ignore_cleanup_errors=True) as scratch:
            (folder := Path(scratch, "work")).mkdir()
            sandbox = open_sandbox(Path(scratch, "root"), self.config, self.shared)
            sandbox.hide(*Daemons(self.root, has_token=True).roots)
            yield sandbox, folder

    async def sandbox_finding(self) -> Finding:
        """For a plugin that runs jobs: what confines them, or the mend if nothing can."""
        status = await open_sandbox(self.root, self.config, self.shared).status()
        return Finding("sandbox", "note" if status.kind == "off" else "ok" if status.kind else "failed", status.detail)
