"""Running other programs so that none outlives its job, or the daemon."""

import asyncio
import os
import re
import signal
import threading
import uuid
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import psutil

from protoagent.basics.errors import Conflict, ProtoagentError
from protoagent.basics.redaction import holds_secret, redact
from protoagent.basics.text import digest
from protoagent.instance.current import environment
from protoagent.instance.paths import instance_root

GRACE_S = 2.0
KEPT_OUTPUT_BYTES = 64 * 1024
MARK = "PROTOAGENT_JOB"
"""The name of the variable by which a job's processes are found and ended."""

# Leads the job's process group. Its stdin closes however the daemon dies, and it then ends the group.
_LIFELINE = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")
_BASIC = re.compile(r"HOME|LOGNAME|PATH|SHELL|TERM|USER|LANG|LANGUAGE|TMPDIR|TZ|LC_\w+|XDG_\w+")
_SECRET_NAME = re.compile(r"^PROTOAGENT_|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|KEY($|_)|AUTH($|_)", re.IGNORECASE)

_marks_to_kill: set[str] = set()
_scanning = threading.Lock()


class CannotStart(ProtoagentError):
    """A program could not be started, as when it is not on PATH."""

    status = 400
    code = "cannot_start"


@dataclass(frozen=True)
class Finished:
    """How a command of `run_command` ended, and the end of its output."""

    status: int | None
    """None when the time ran out; negative when a signal ended it."""
    output: str
    """The end of stdout and stderr together, with known secrets masked."""
    hint: str = ""
    """For a job that failed on something that it was not given, sentences that name the setting for it."""

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def ending(self) -> str:
        if self.status is None:
            return "timed out"
        return f"was killed by signal {-self.status}" if self.status < 0 else f"exited with status {self.status}"


def basic_environment(also: Iterable[str] = ()) -> dict[str, str]:
    """Only what any program needs, and the variables named in `also`."""
    named = set(also)
    return {name: value for name, value in environment().items() if name in named or _BASIC.fullmatch(name)}


def environment_without_secrets(also: Iterable[str] = ()) -> dict[str, str]:
    """Everything but what looks like a secret or holds a known one, and the variables named in `also`."""
    harmless = [name for name, value in environment().items() if not (looks_secret(name) or holds_secret(value))]
    return basic_environment([*harmless, *also])


@lru_cache(maxsize=1024)
def looks_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


@asynccontextmanager
async def spawn(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdout: int = PIPE,
    stderr: int = STDOUT,
    limit: int = 2**16,
    grace_s: float = GRACE_S,
    pass_fds: Sequence[int] = (),
) -> AsyncIterator[Process]:
    """Start `argv` in a process group of its own. Leaving the block ends it and everything that it started."""
    mark = f"{_instance_mark()}{uuid.uuid4().hex}"
    lifeline = await asyncio.create_subprocess_exec(
        *_LIFELINE, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env={}, cwd="/", process_group=0
    )
    process = None
    try:
        try:
            process = await asyncio.create_subprocess_exec(
                *argv,
                cwd=cwd,
                env={**env, MARK: mark},
                stdin=PIPE,
                stdout=stdout,
                stderr=stderr,
                limit=limit,
                pass_fds=pass_fds,
                process_group=lifeline.pid,
            )
        except OSError as error:
            if not psutil.pid_exists(lifeline.pid):  # There was no group to join, which is no fault of the program's.
                raise Conflict(f"The process that watches over {argv[0]} was killed before it began.") from None
            raise CannotStart(f"{argv[0]} could not be started: {error.strerror} ({error.filename}).") from None
        except ValueError as error:
            raise CannotStart(f"{argv[0]} could not be started: {error}.") from None
        yield process
    finally:
        await _end(lifeline, process, mark, grace_s)


async def run_command(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    timeout_s: float,
    stdin: str = "",
    on_output: Callable[[str], None] | None = None,
) -> Finished:
    """Run `argv` to its end. `on_output` gets the output as it comes, in whole lines."""
    return await run_to_end(
        lambda stdout: spawn(argv, cwd=cwd, env=env, stdout=stdout),
        timeout_s=timeout_s,
        stdin=stdin,
        on_output=on_output,
    )


async def run_to_end(
    start: Callable[[int], AbstractAsyncContextManager[Process]],
    *,
    timeout_s: float,
    stdin: str = "",
    on_output: Callable[[str], None] | None = None,
) -> Finished:
    """`start` is given the descriptor that the output is to go to."""
    kept = bytearray()
    # The pipe is ours and not asyncio's, whose `wait` would last until every child had closed it too.
    read_end, write_end = os.pipe()
    reader = asyncio.StreamReader()
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(read_end, "rb")
    )
    collecting = asyncio.create_task(_collect(reader, kept, on_output), name="a command's output")
    try:
        try:
            async with start(write_end) as process:
                assert process.stdin
                process.stdin.write(stdin.encode())
                process.stdin.close()
                status = await exit_status(process, timeout_s)
        finally:
            os.close(write_end)
        await asyncio.wait([collecting], timeout=GRACE_S)
    finally:
        collecting.cancel()
        transport.close()
    return Finished(status, redact(kept.decode(errors="replace")))


async def end_leftovers() -> None:
    """End what the jobs of this instance left outside their process groups."""
    await _kill_marked(_instance_mark())


async def _collect(reader: asyncio.StreamReader, kept: bytearray, on_output: Callable[[str], None] | None) -> None:
    unsent = b""
    while chunk := await reader.read(KEPT_OUTPUT_BYTES):
        kept += chunk
        del kept[:-KEPT_OUTPUT_BYTES]
        unsent += chunk
        cut = len(unsent) if len(unsent) > KEPT_OUTPUT_BYTES else unsent.rfind(b"\n") + 1
        if on_output and cut:
            on_output(redact(unsent[:cut].decode(errors="replace")))
        unsent = unsent[cut:]
    if on_output and unsent:
        on_output(redact(unsent.decode(errors="replace")))


async def exit_status(process: Process, seconds: float) -> int | None:
    """None if it is still running after `seconds`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await process.wait()
    return process.returncode


async def _end(lifeline: Process, process: Process | None, mark: str, grace_s: float) -> None:
    def signal_group(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(lifeline.pid, number)

    try:
        if process and process.returncode is None:
            signal_group(signal.SIGTERM)
            await exit_status(process, grace_s)
    finally:
        signal_group(signal.SIGKILL)
        await asyncio.shield(_kill_marked(mark))
        await lifeline.wait()
        if process:
            await exit_status(process, GRACE_S)


def _instance_mark() -> str:
    return f"{digest(str(instance_root()))[:16]}-"


async def _kill_marked(prefix: str) -> None:
    """A child that left its process group, as agents' shells do, still carries the mark in its environment.

    Finding it means reading every process's environment, so callers that arrive together share one scan.
    """
    _marks_to_kill.add(prefix)
    await asyncio.sleep(0)
    await asyncio.to_thread(_scan)


def _scan() -> None:
    with _scanning:
        prefixes = tuple(_marks_to_kill.pop() for _ in range(len(_marks_to_kill)))
        for pid in psutil.pids() if prefixes else ():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if pid != os.getpid() and process.environ().get(MARK, "").startswith(prefixes):
                    process.kill()
