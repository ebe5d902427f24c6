"""Running `protoagent doctor` for a daemon. It is a process of its own, since checks load code and call the daemon."""

import asyncio
from asyncio.subprocess import PIPE
from datetime import datetime
from pathlib import Path

from pydantic import Field, ValidationError

from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import Signal
from protoagent.basics.errors import Conflict
from protoagent.basics.models import Model, omitted_if_empty
from protoagent.basics.redaction import redact
from protoagent.basics.text import last_line, listed
from protoagent.host.findings import Finding
from protoagent.host.launch import PROTOAGENT
from protoagent.instance.current import Instance
from protoagent.instance.paths import box_root
from protoagent.jobs.processes import spawn


class SetupReport(Model):
    ok: bool
    error: str = omitted_if_empty(default="")
    """Which checks failed."""
    findings: list[Finding]
    checked_at: datetime = Field(default_factory=utc_now)


class SetupCheck:
    def __init__(self, instance: Instance, config_file: Path | None) -> None:
        self.last: SetupReport | None = None
        self.changed = Signal()
        self._instance = instance
        self._options = [f"--config={config_file}"] if config_file else []
        self._turn = asyncio.Lock()

    @property
    def running(self) -> bool:
        return self._turn.locked()

    async def run(self, url: str) -> SetupReport:
        """A check costs model turns, so a call that arrives during one gets that one's report."""
        before = self.last
        async with self._turn:
            try:
                if self.last is None or self.last is before:
                    self.changed.notify()
                    self.last = await self._ask_doctor(url)
                return self.last
            finally:
                self.changed.notify()

    async def _ask_doctor(self, url: str) -> SetupReport:
        argv = [*PROTOAGENT, "doctor", "--json", f"--url={url}", *self._options]
        env = {**self._instance.environment, "PROTOAGENT_HOME": str(self._instance.root)}
        env["PROTOAGENT_BOX_ROOT"] = str(box_root())
        async with spawn(argv, cwd=self._instance.root, env=env, stderr=PIPE) as doctor:
            printed, complaints = await doctor.communicate(b"")
        try:
            report = SetupReport.model_validate_json(printed)
        except ValidationError:
            last_words = last_line(redact(complaints.decode(errors="replace")))
            raise Conflict(f"The check broke off: {last_words or 'its process was ended.'}") from None
        if failed := [it.check for it in report.findings if it.status == "failed"]:
            report.error = f"These failed the check: {listed(failed, 5)}."
        return report
