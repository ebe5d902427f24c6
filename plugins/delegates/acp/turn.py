"""One turn of an agent's process: start it, follow it within the time limits, and end it."""

import asyncio
import codecs
import re
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from dataclasses import replace
from typing import Any

from protoagent.sdk import JobAccess, Sandbox, cancel_all, redact

from ..jobs import Job, Outcome
from ..trouble import Trouble
from .channel import Channel, TooManyRequests
from .conversation import Conversation
from .listener import Listener
from .settings import AcpSettings
from .signals import Ending
from .transcript import KEPT_CHARACTERS, Transcript

CANCEL_GRACE_S = 2
WIND_DOWN_S = 1


class Turn:
    def __init__(self, settings: AcpSettings, job: Job, access: JobAccess, listener: Listener) -> None:
        self._settings = settings
        self._job = job
        self._access = access
        self._listener = listener
        self._noise = Transcript(self._heard_noise)
        """Its stderr, and what it prints that is no message."""
        self._tasks: list[asyncio.Task[Any]] = []

    async def run(self, sandbox: Sandbox) -> Outcome:
        env, confined = self._settings.environment(self._job), (await sandbox.require()).kind != "off"
        try:
            async with sandbox.spawn(self._settings.argv, self._access, env=env, stderr=PIPE) as started:
                agent = started.process
                assert agent.stderr
                stderr = self._start(self._read_stderr(agent.stderr), "stderr")
                ending = await self._converse(agent, stderr, confined)
            await asyncio.wait([stderr], timeout=CANCEL_GRACE_S)
        finally:
            await cancel_all(self._tasks)
            self._listener.said.end_line()
            self._noise.end_line()
        outcome = self._outcome(ending)
        if outcome.failure:
            return replace(outcome, hint=await asyncio.to_thread(started.hint, f"{self._noise.text}\n{outcome.text}"))
        return outcome

    async def _converse(self, agent: Process, stderr: asyncio.Task[None], confined: bool) -> Ending:
        assert agent.stdin and agent.stdout
        channel = Channel(agent.stdin, agent.stdout)
        conversation = Conversation(channel, self._listener)
        reading = self._start(channel.read(self._listener.notified, self._noise.add), "output")
        turn = conversation.run(self._settings, self._access.folder, self._job.prompt, confined=confined)
        talking = self._start(turn, "turn")
        try:
            return await self._follow(agent, conversation, talking, [reading, stderr])
        except TooManyRequests as error:
            return Ending("broke the protocol", str(error))
        finally:
            try:
                if not (talking.done() or reading.done()) and agent.returncode is None:
                    await _stop(conversation, talking)
            finally:
                await conversation.close()
                await cancel_all([reading])
                self._start(_discard(agent.stdout), "last output")

    async def _follow(
        self,
        agent: Process,
        conversation: Conversation,
        talking: asyncio.Task[Ending | None],
        readers: list[asyncio.Task[None]],
    ) -> Ending:
        timeout_s, stall_s = self._job.timeout_s or self._settings.timeout_s, self._settings.stall_timeout_s
        clock = asyncio.get_running_loop().time
        deadline = clock() + timeout_s
        exiting = self._start(_exited(agent), "exit")
        self._listener.heard()
        ended = self._listener.ended
        while not (talking.done() or exiting.done() or ended.done()):
            if clock() >= deadline:
                return self._waits_for_provider() or Ending(f"timed out after {timeout_s:g} s")
            if self._listener.silent_s >= stall_s:
                return self._waits_for_provider() or Ending(f"stalled, silent for {stall_s:g} s")
            watched: list[asyncio.Future[Any]] = [talking, exiting, conversation.fault, ended]
            await asyncio.wait(
                [*watched, *(it for it in readers if not it.done())],
                timeout=min(deadline - clock(), stall_s - self._listener.silent_s),
                return_when=asyncio.FIRST_COMPLETED,
            )
            _raise_faults(conversation, readers)
        if ended.done():
            return ended.result()
        # The process and its output end at about the same time, in either order.
        await asyncio.wait([talking], timeout=WIND_DOWN_S)
        _raise_faults(conversation, readers)
        if talking.done() and (ending := talking.result()):
            return ending
        await asyncio.wait([exiting], timeout=WIND_DOWN_S)
        return _gone(agent.returncode)

    def _waits_for_provider(self) -> Ending | None:
        line = self._listener.signals.retrying
        return Ending.by(Trouble("provider_error"), line) if line else None

    def _heard_noise(self, lines: str) -> None:
        agent = self._settings.agent
        if agent.retry_noise and (found := re.search(f"{agent.retry_noise}.*", lines)):
            self._listener.signals.retrying = found[0]
        if agent.login_noise and re.search(agent.login_noise, lines):
            self._listener.end(Ending.by(Trouble("no_login")))
        if self._job.on_output:
            self._job.on_output(lines)

    def _start(self, work: Any, name: str) -> asyncio.Task[Any]:
        self._tasks.append(asyncio.create_task(work, name=f"{name} of {self._settings.name}"))
        return self._tasks[-1]

    async def _read_stderr(self, stderr: asyncio.StreamReader) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        while chunk := await stderr.read(KEPT_CHARACTERS):
            await self._noise.add(decoder.decode(chunk))

    def _outcome(self, ending: Ending) -> Outcome:
        listener, cause = self._listener, redact(ending.cause[:KEPT_CHARACTERS])
        if cause:
            listener.note(cause)
        text = listener.said.text
        if ending.failure:
            text += cause or ("" if text else self._noise.text)
        tokens, cost_usd = listener.meter.total(cut_short=bool(ending.failure))
        cost_usd = self._settings.usd_per_run if cost_usd is None and not ending.trouble else cost_usd
        return Outcome(text.strip(), ending.failure, tokens, cost_usd, trouble=ending.trouble)


def _raise_faults(conversation: Conversation, readers: list[asyncio.Task[None]]) -> None:
    if conversation.fault.done():
        raise conversation.fault.result()
    for reader in readers:
        if reader.done():
            reader.result()


async def _stop(conversation: Conversation, talking: asyncio.Task[Ending | None]) -> None:
    """An agent that stops when asked still reports what it spent."""
    with suppress(TimeoutError, ConnectionError):
        async with asyncio.timeout(CANCEL_GRACE_S):
            if await conversation.cancel():
                await asyncio.wait([talking])


async def _discard(stdout: asyncio.StreamReader) -> None:
    """asyncio closes a process's pipes only once they have been read to their end."""
    while await stdout.read(KEPT_CHARACTERS):
        await asyncio.sleep(0)


async def _exited(agent: Process) -> None:
    """`Process.wait` would last as long as any child of the agent's held its output open."""
    while agent.returncode is None:
        await asyncio.sleep(0.1)


def _gone(status: int | None) -> Ending:
    if status is None:
        return Ending("closed its output before its turn ended")
    how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    return Ending(f"{how} before its turn ended")
