"""What a check is given, and what it gives."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from protoagent.basics.errors import ProtoagentError
from protoagent.config.cascade import Config
from protoagent.host.sandbox import open_sandbox
from protoagent.instance.client import Client
from protoagent.jobs.shared import Shared


@dataclass(frozen=True)
class Examination:
    """One instance: the one that was asked about, or one of its local members."""

    root: Path
    config: Config
    daemon: Client | None = None
    """The running daemon, if it answers."""
    shared: Shared = field(default_factory=Shared)

    async def sandbox_finding(self) -> "Finding":
        """For a plugin that runs jobs: what confines them, or the mend if nothing can."""
        status = await open_sandbox(self.root, self.config, self.shared).status()
        return Finding("sandbox", "note" if status.kind == "off" else "ok" if status.kind else "failed", status.detail)


@dataclass(frozen=True)
class Finding:
    """One line of `protoagent doctor`: what was checked, and how it stands."""

    check: str
    status: Literal["ok", "note", "failed"]
    detail: str
    """For a failure, the cause and the mend."""

    @classmethod
    async def of(cls, check: str, attempt: Awaitable[str]) -> Self:
        """`attempt` says what it found, or raises a `ProtoagentError`."""
        try:
            return cls(check, "ok", await attempt)
        except ProtoagentError as error:
            return cls(check, "failed", error.detail)
