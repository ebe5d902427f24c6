"""Confining a job with bubblewrap: its own files, processes and network."""

import asyncio
import json
import os
import pwd
import signal
import socket
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from protoagent.jobs.processes import GRACE_S, exit_status, spawn
from protoagent.jobs.sandbox.access import OUTSIDE, Streams
from protoagent.jobs.sandbox.kinds import network
from protoagent.jobs.sandbox.prepared import Prepared
from protoagent.jobs.sandbox.view import Right, real, within

START_TIMEOUT_S = 60
_USER_FOR_ROOT = 1000  # Chromium, Postgres and codex's own sandbox all refuse to run as root.
_PASSWD = Path("/etc/passwd")
_TEMPORARY = (Path("/tmp"), Path("/var/tmp"))


@dataclass(frozen=True)
class Bubblewrap:
    bwrap: str
    slirp: str

    @asynccontextmanager
    async def start(self, job: Prepared, streams: Streams) -> AsyncIterator[Process]:
        """The job waits inside until its network is there. Raises `OSError` if the sandbox cannot be made."""
        options = await asyncio.to_thread(_options, job)
        async with AsyncExitStack() as stack:
            info, tell_info, go, wait = (stack.enter_context(it) for it in (*socket.socketpair(), *socket.socketpair()))
            fds = [tell_info.fileno(), wait.fileno()]
            argv = [self.bwrap, *options, "--info-fd", str(fds[0]), "--block-fd", str(fds[1]), "--", *job.command.argv]
            running = spawn(argv, cwd=OUTSIDE, env=job.command.env, pass_fds=fds, **vars(streams))
            connection = await stack.enter_async_context(AsyncExitStack())
            process = await stack.enter_async_context(running)
            tell_info.close()
            try:
                async with asyncio.timeout(START_TIMEOUT_S):
                    first = psutil.Process(await _first_pid(info))
                    stack.push_async_callback(_end, process, first)
                    await connection.enter_async_context(network.connected(self.slirp, first.pid, job.ports))
                    go.send(b".")
            except (OSError, psutil.Error) as error:
                if await exit_status(process, 0.5) is not None:
                    raise OSError("bwrap failed, and the job's output says why") from None
                raise OSError(str(error) or f"it was not ready after {START_TIMEOUT_S} s") from None
            yield process


async def _first_pid(info: socket.socket) -> int:
    said = b""
    info.setblocking(False)
    while not said.rstrip().endswith(b"}"):
        if not (more := await asyncio.get_running_loop().sock_recv(info, 4096)):
            raise OSError("bubblewrap made no sandbox")
        said += more
    return int(json.loads(said)["child-pid"])


async def _end(process: Process, first: psutil.Process) -> None:
    """The job is asked to stop, since a signal to bubblewrap would kill it at once.

    The first process of a sandbox outlasts all the others, so nothing of the job is left once it has gone.
    """
    try:
        with suppress(ProcessLookupError):
            if process.returncode is None and first.is_running():
                os.killpg(first.pid, signal.SIGTERM)
                await exit_status(process, GRACE_S)
    finally:
        with suppress(psutil.Error, TimeoutError):
            first.kill()
            async with asyncio.timeout(GRACE_S):
                while first.is_running() and first.status() != psutil.STATUS_ZOMBIE:
                    await asyncio.sleep(0.001)


def _options(job: Prepared) -> list[str]:
    view, user = job.view, os.getuid() or _USER_FOR_ROOT
    # Without a session of its own, a job could type into the terminal that the daemon runs in.
    options: list[object] = ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    options += ["--cap-drop", "ALL", "--uid", user, "--gid", os.getgid() or _USER_FOR_ROOT]
    options += ["--proc", "/proc", "--dev", "/dev"]
    for place in _TEMPORARY:
        (source := job.scratch.temporary / "-".join(place.parts[1:])).mkdir()
        options += ["--bind", source, place]
    covers = []
    for path, right in view.rules.items():
        if right:
            binding = "--dev-bind" if within(path, [Path("/dev")]) else "--bind"
            options += [binding if right is Right.WRITE else "--ro-bind-try", path, path]
        elif path.is_dir():
            options += ["--tmpfs", path]
            covers += ["--remount-ro", str(path)]
        else:
            options += ["--ro-bind", os.devnull, path]
    for link, target in view.links.items():
        options += [] if view.right(link) else ["--symlink", target, link]
    for path, text in _replaced_files(job, user).items():
        (job.scratch.private / path.name).write_text(text)
        options += ["--ro-bind", job.scratch.private / path.name, _where_it_leads(path)]
    return [*map(str, options), *covers, "--remount-ro", "/", "--chdir", str(job.folder)]


def _replaced_files(job: Prepared, user: int) -> dict[Path, str]:
    """Java and ssh look for the home in passwd, and a user from a directory service is not in it at all."""
    files = {}
    with suppress(OSError):
        files[network.RESOLV_CONF] = network.resolver_settings(network.RESOLV_CONF.read_text(errors="replace"))
    with suppress(OSError, KeyError):
        name = pwd.getpwuid(os.getuid()).pw_name
        own = f"{name}:x:{user}:{os.getgid() or _USER_FOR_ROOT}::{job.home}:/bin/sh\n"
        files[_PASSWD] = own + _PASSWD.read_text(errors="replace")
    return files


def _where_it_leads(path: Path) -> Path:
    """Inside, the folders that a link in /etc passes through are not there, so it leads no further than it says."""
    while path.is_symlink() and within(path, [Path("/etc")]):
        path = Path(os.path.normpath(path.parent / path.readlink()))
    return real(path) if within(path, [Path("/etc")]) else path
