"""The `command` delegate: any program, with the prompt on its stdin."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from protoagent.sdk import FILLED, CannotStart, JobAccess, Sandbox, Text, TextList, job_environment, remember_secret

from .jobs import DelegateSettings, Job, Outcome, Reports


def is_credential(variable: str) -> bool:
    return variable.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD"))


class CommandSettings(DelegateSettings):
    command: Annotated[Text, FILLED] = Field(description="The program. No shell is involved.")
    args: list[Text] = Field([], description="Its arguments.")
    workdir: Text = Field("", description="Where `delegate_to` runs it. A coder always runs in the workspace.")
    env: dict[Annotated[str, Field(pattern=r"^[^=\x00]+$")], Text] = Field({}, description="Variables to set for it.")
    env_passthrough: TextList = Field([], description="Variables of the daemon's to pass on, beyond the basic ones.")
    usd_per_run: float | None = Field(None, ge=0, description="What a run counts as, if it reports no cost.")

    @property
    def reports(self) -> Reports:
        return "nothing" if self.usd_per_run is None else "dollars"

    def environment(self, job: Job) -> dict[str, str]:
        """Its own credentials become known secrets, so that they are masked if it prints them."""
        own = {**self._inherited(), **self.env}
        for name, value in own.items():
            if is_credential(name):
                remember_secret(value)
        return {**own, **job.env}

    def access(self, job: Job, sandbox: Sandbox, workdir: Path) -> JobAccess:
        folder = job.folder or sandbox.folder_for(workdir, chosen=bool(self.workdir))
        key = f"the env_passthrough of the delegate {self.name}"
        return JobAccess(folder.absolute(), job.read, job.read_only, passthrough_key=key)

    def _inherited(self) -> dict[str, str]:
        return job_environment(self.env_passthrough)


class CommandDelegate:
    edits_files = True
    login = ""

    def __init__(self, settings: CommandSettings, workdir: Path, sandbox: Sandbox) -> None:
        self.settings = settings
        self._workdir = workdir
        self._sandbox = sandbox

    async def run(self, job: Job) -> Outcome:
        settings = self.settings
        timeout_s = job.timeout_s or settings.timeout_s
        try:
            finished = await self._sandbox.run(
                [settings.command, *settings.args],
                settings.access(job, self._sandbox, self._workdir),
                env=settings.environment(job),
                timeout_s=timeout_s,
                stdin=job.prompt,
                on_output=job.on_output,
            )
        except CannotStart as error:
            return Outcome(error.detail, failure="could not be started")
        if finished.status is None:
            failure = f"timed out after {timeout_s:g} s"
        else:
            failure = "" if finished.ok else finished.ending
        return Outcome(finished.output, failure, cost_usd=settings.usd_per_run, hint=finished.hint, starts_over=True)
