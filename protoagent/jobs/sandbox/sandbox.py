"""An instance's sandbox. Making one costs nothing: the machine is looked at when the first job is to start."""

import asyncio
import logging
import threading
from asyncio.subprocess import PIPE, STDOUT, Process
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from protoagent.basics.concurrency import cancel_all
from protoagent.basics.errors import ProtoagentError, StorageError
from protoagent.jobs.processes import Finished, run_to_end, spawn
from protoagent.jobs.sandbox.access import Command, JobAccess, Policy, Streams
from protoagent.jobs.sandbox.choice import Probes, SandboxStatus
from protoagent.jobs.sandbox.daemons import Daemons
from protoagent.jobs.sandbox.hints import sandbox_hints, variable_hints
from protoagent.jobs.sandbox.logins import LentLogin
from protoagent.jobs.sandbox.prepared import Prepared, Preparer, Scratch, home_of
from protoagent.jobs.sandbox.view import real

log = logging.getLogger(__name__)

LOGIN_CHECK_S = 0.5


class NoSandbox(ProtoagentError):
    """The job did not start, since it could not be confined. That is no fault of the job's, so it can wait."""

    status = 409
    code = "no_sandbox"


@dataclass(frozen=True)
class SandboxedJob:
    """A job that `Sandbox.spawn` has started."""

    process: Process
    hint: Callable[[str], str]
    """Given its output, sentences that name what it lacked and the setting for that; empty with no evidence."""


class Sandbox:
    """Starts every coder, set-up, hook and gate of one instance."""

    def __init__(self, policy: Policy, daemons: Daemons, probes: Probes, hidden: Sequence[Path] = ()) -> None:
        self._policy, self._daemons, self._probes = policy, daemons, probes
        self._hidden = list(hidden)
        self._preparing = threading.Lock()
        self._swept = False

    def hide(self, *paths: Path) -> None:
        """Keep these from every job, wherever they lie, unless the user's settings name them."""
        self._hidden += paths

    def folder_for(self, wanted: Path, *, chosen: bool) -> Path:
        """Where a job with no checkout runs. A folder that the user did not choose may hold a config and its token."""
        if self._policy.kind == "off" or (chosen and real(wanted) not in self._daemons.roots):
            return wanted
        (folder := home_of(self._daemons.root, "coder").with_name("work")).mkdir(parents=True, exist_ok=True)
        return folder

    async def status(self) -> SandboxStatus:
        return await self._probes.choose(self._policy, self._daemons)

    async def require(self) -> SandboxStatus:
        """Raise `NoSandbox`, with the mend, unless a job could start now."""
        if not (status := await self.status()).kind:
            raise NoSandbox(status.detail)
        return status

    @asynccontextmanager
    async def spawn(
        self,
        argv: Sequence[str],
        access: JobAccess,
        *,
        env: Mapping[str, str],
        stdout: int = PIPE,
        stderr: int = STDOUT,
    ) -> AsyncIterator[SandboxedJob]:
        """Start a job. Leaving the block ends it and everything that it started."""
        status, command, job = await self.require(), Command(argv, env), None

        def hint(output: str) -> str:
            hints = list(variable_hints(command, output, access.passthrough_key))
            if job:
                hints += sandbox_hints(job, output, self._daemons.roots, own_loopback=status.kind == "bubblewrap")
            return " ".join(hints)

        async with AsyncExitStack() as stack:
            if status.start is None:
                env = {**env, **self._own_folders(stack, access, env)}
                running = spawn(argv, cwd=access.folder, env=env, stdout=stdout, stderr=stderr)
                process = await stack.enter_async_context(running)
            else:
                try:
                    job = await self._prepare(stack, status.kind, command, access)
                    if renewable := [it for it in job.logins if it.credentials]:
                        renewing = asyncio.create_task(_keep_in_step(renewable), name="keep a login in step")
                        stack.push_async_callback(cancel_all, [renewing])
                    process = await stack.enter_async_context(status.start(job, Streams(stdout, stderr)))
                except OSError as error:
                    raise NoSandbox(f"The sandbox could not be made ({status.kind}): {error}.") from None
            yield SandboxedJob(process, hint)

    async def run(
        self,
        argv: Sequence[str],
        access: JobAccess,
        *,
        env: Mapping[str, str],
        timeout_s: float,
        stdin: str = "",
        on_output: Callable[[str], None] | None = None,
    ) -> Finished:
        """Run a job to its end, as `run_command` runs a program of our own."""
        started: list[SandboxedJob] = []

        @asynccontextmanager
        async def start(stdout: int) -> AsyncIterator[Process]:
            async with self.spawn(argv, access, env=env, stdout=stdout) as job:
                started.append(job)
                yield job.process

        finished = await run_to_end(start, timeout_s=timeout_s, stdin=stdin, on_output=on_output)
        if finished.ok:
            return finished
        return replace(finished, hint=await asyncio.to_thread(started[0].hint, finished.output))

    def _own_folders(self, stack: AsyncExitStack, access: JobAccess, env: Mapping[str, str]) -> dict[str, str]:
        """With no sandbox an agent has the user's own folder, unless a variable is to replace the login there."""
        if not (replaced := [it for it in access.logins if it.is_replaced(env)]):
            return {}
        scratch, home = Scratch.make(self._daemons.root), Path(env.get("HOME") or Path.home())
        stack.push_async_callback(asyncio.to_thread, scratch.remove)
        return {it.variable: str(LentLogin(it, env, home, scratch.private / it.variable).folder) for it in replaced}

    async def _prepare(self, stack: AsyncExitStack, kind: str, command: Command, access: JobAccess) -> Prepared:
        """The folders are removed even if the caller is cancelled while a thread is making them."""
        preparer, root = Preparer(kind, self._policy, self._daemons, self._hidden), self._daemons.root
        scratches: list[Scratch] = []

        def prepare() -> Prepared:
            with self._preparing:
                if not self._swept:
                    Scratch.remove_leftovers(root)
                    self._swept = True
                scratches.append(Scratch.make(root))
                return preparer.prepare(command, access, scratches[0])

        async def clear_up() -> None:
            await asyncio.wait([preparing])
            logins = () if preparing.cancelled() or preparing.exception() else preparing.result().logins
            for step in (*(it.keep_in_step for it in logins), *(it.remove for it in scratches)):
                try:
                    await asyncio.to_thread(step)
                except (OSError, RecursionError, StorageError) as error:  # The job's own result still counts.
                    log.warning("A job's sandbox was not wholly cleared up: %s", error)

        preparing = asyncio.create_task(asyncio.to_thread(prepare), name="prepare a sandbox")
        stack.push_async_callback(lambda: asyncio.shield(clear_up()))
        return await asyncio.shield(preparing)


async def _keep_in_step(logins: Sequence[LentLogin]) -> None:
    while True:
        await asyncio.sleep(LOGIN_CHECK_S)
        for login in logins:
            with suppress(OSError, StorageError):  # It is tried again, and reported when the job ends.
                await asyncio.to_thread(login.keep_in_step)
