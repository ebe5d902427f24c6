"""The `acp` delegate: a coding agent that speaks the Agent Client Protocol."""

import asyncio
import codecs
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from protoagent.sdk import (
    ANY_CASE,
    Approvals,
    CannotStart,
    Seconds,
    Text,
    Word,
    basic_environment,
    cancel_all,
    listed,
    one_line,
    redact,
    shorten,
    spawn,
)

from .acp_wire import Action, Report, Turn, Verdict
from .asking import Asker
from .command import CommandSettings
from .jobs import Job, Outcome
from .permissions import objection
from .presets import PRESETS, why_cannot_start
from .transcript import Transcript

CLIENT = (sys.executable, "-P", "-m", f"{__package__}.acp_client")
LINE_BYTES = 64 * 1024 * 1024
CANCEL_GRACE_S = 2


class AcpSettings(CommandSettings):
    preset: Annotated[Word, ANY_CASE] = Field("", description=f"A known agent: {listed(PRESETS)}.")
    command: Text = Field("", description="The agent's program, if not the preset's. No shell is involved.")
    permissions: Annotated[Literal["worktree", "deny", "ask"], ANY_CASE] = Field(
        "worktree", description="How the agent's requests for permission are answered."
    )
    ask_timeout_s: Seconds = Field(600, description="How long a person has to answer before the request is denied.")
    stall_timeout_s: Seconds = Field(600, description="How long the agent may report nothing.")
    auth_method: Word = Field("", description="The ACP login method to use if the agent asks for a login.")

    @model_validator(mode="after")
    def _apply_preset(self) -> Self:
        if self.preset in PRESETS:
            self.env_passthrough = [*PRESETS[self.preset].login_variables, *self.env_passthrough]
        elif self.preset or not self.command.strip():
            raise ValueError(f"needs a command, or a preset that is one of: {listed(PRESETS)}")
        return self

    def turn(self, job: Job, folder: Path) -> Turn:
        preset, env = PRESETS.get(self.preset), self.environment(job)
        program, *args = preset.argv if preset else [self.command]
        methods = [method for name, method in preset.auth_methods.items() if env.get(name)] if preset else []
        return Turn(
            argv=[self.command or program, *args, *self.args],
            folder=str(folder),
            env=env,
            prompt=job.prompt,
            auth_method=self.auth_method or next(iter(methods), ""),
        )


class AcpDelegate:
    edits_files = True

    def __init__(self, settings: AcpSettings, workdir: Path, approvals: Approvals) -> None:
        self._settings = settings
        self._approvals = approvals
        self._workdir = workdir

    async def run(self, job: Job) -> Outcome:
        if missing := await asyncio.to_thread(why_cannot_start, self._settings.model_dump()):
            return Outcome(missing, failure="could not be started")
        try:
            return await _Run(self._settings, job, (job.folder or self._workdir).absolute(), self._approvals).run()
        except CannotStart as error:
            return Outcome(error.detail, failure="could not be started")


class _Run:
    """One turn, followed through the reports of the client process."""

    def __init__(self, settings: AcpSettings, job: Job, folder: Path, approvals: Approvals) -> None:
        self._settings = settings
        self._job = job
        self._folder = folder
        self._said, self._stderr = Transcript(job.on_output), Transcript(job.on_output)
        self._asker = Asker(approvals, settings.name, job, folder, settings.ask_timeout_s)
        self._deciding: dict[int, asyncio.Task[None]] = {}
        self._ended: Report | None = None
        self._cost_usd: float | None = None

    async def run(self) -> Outcome:
        turn = self._settings.turn(self._job, self._folder)
        env = basic_environment(["PYTHONPATH", "PYTHONHOME"])
        draining = []
        try:
            async with spawn(CLIENT, cwd=Path("/"), env=env, stderr=PIPE, limit=LINE_BYTES) as client:
                assert client.stdin and client.stderr
                draining.append(asyncio.create_task(self._drain(client.stderr), name="stderr of an ACP agent"))
                client.stdin.write(f"{turn.model_dump_json()}\n".encode())
                try:
                    failure = await self._follow_in_time(client)
                finally:
                    await cancel_all(self._deciding.values())
                    await self._cancel_turn(client)
            await asyncio.wait(draining, timeout=CANCEL_GRACE_S)
        finally:
            await cancel_all(draining)
            self._said.end_line()
            self._stderr.end_line()
        return self._outcome(failure)

    async def _follow_in_time(self, client: Process) -> str:
        timeout_s, stall_s = self._job.timeout_s or self._settings.timeout_s, self._settings.stall_timeout_s
        total = asyncio.timeout(timeout_s)
        try:
            async with total:
                report = await self._next(client)  # Until the first report, it is the client that is starting.
                while report and not self._ended:
                    if action := report.action:
                        self._deciding[action.number] = asyncio.create_task(self._decide(client, action), name="decide")
                    async with asyncio.timeout(None if self._deciding else stall_s):
                        report = await self._next(client)
        except TimeoutError:
            return f"timed out after {timeout_s:g} s" if total.expired() else f"stalled, silent for {stall_s:g} s"
        return self._ended.failure if self._ended else "was cut off"

    async def _cancel_turn(self, client: Process) -> None:
        """An agent that stops when asked still reports what it spent."""
        assert client.stdin
        client.stdin.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(CANCEL_GRACE_S):
                while not self._ended and await self._next(client):
                    pass

    async def _next(self, client: Process) -> Report | None:
        assert client.stdout
        try:
            report = Report.model_validate_json(await client.stdout.readline())
        except ValueError:  # The client died, or a line is past the limit.
            return None
        if report.cost_usd is not None:
            self._cost_usd = report.cost_usd
        if report.kind == "said":
            self._said.add(report.text)
        elif report.kind == "note":
            self._note(report.text)
        elif report.kind == "ended":
            self._ended = report
        return report

    async def _decide(self, client: Process, action: Action) -> None:
        assert client.stdin
        if self._settings.permissions == "worktree":
            refusal = objection(action, self._folder)
        elif self._settings.permissions == "ask":
            refusal = await self._asker.refusal(action)
        else:
            refusal = "permissions is set to deny"
        del self._deciding[action.number]
        self._note(f"[denied] {action.title}: {refusal}" if refusal else f"[allowed] {action.title}")
        client.stdin.write(f"{Verdict(number=action.number, allowed=not refusal).model_dump_json()}\n".encode())

    async def _drain(self, stderr: asyncio.StreamReader) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        while chunk := await stderr.read(64 * 1024):
            self._stderr.add(decoder.decode(chunk))
            await asyncio.sleep(0)  # A read from a full buffer never yields.

    def _note(self, text: str) -> None:
        self._said.end_line()
        if self._job.on_output:
            self._job.on_output(shorten(one_line(redact(text)), 1000) + "\n")

    def _outcome(self, failure: str) -> Outcome:
        ended = self._ended or Report(kind="ended")
        if ended.text:
            self._note(ended.text)
        text = self._said.text
        if failure:
            text += redact(ended.text) or ("" if text else self._stderr.text)
        return Outcome(text.strip(), failure, ended.tokens, self._cost_usd)
