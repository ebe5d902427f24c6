"""The network of a job under bubblewrap: outside hosts through slirp4netns, and chosen ports of this machine's."""

import asyncio
import fcntl
import ipaddress
import os
import socket
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path

from protoagent.basics.concurrency import cancel_all
from protoagent.basics.text import one_line
from protoagent.jobs.processes import basic_environment
from protoagent.jobs.sandbox.kinds import programs

RESOLV_CONF = Path("/etc/resolv.conf")
_SLIRP_RESOLVER = "10.0.2.3"
_NS_GET_USERNS = 0xB701


def resolver_settings(hosts_own: str) -> str:
    """slirp4netns passes queries on to this machine's first resolver, even one on the loopback that a job lacks."""
    lines = [line for line in hosts_own.splitlines() if not _is_out_of_reach(line.split())]
    return "".join(f"{line}\n" for line in [f"nameserver {_SLIRP_RESOLVER}", *lines])


def _is_out_of_reach(words: Sequence[str]) -> bool:
    with suppress(ValueError):
        if len(words) > 1 and words[0] == "nameserver":
            return (address := ipaddress.ip_address(words[1])).is_loopback or address.version == 6
    return False


@asynccontextmanager
async def connected(slirp: str, pid: int, ports: Sequence[int]) -> AsyncIterator[None]:
    """Connect the sandbox whose first process is `pid`. Raises `OSError` with the cause if that cannot be done."""
    # bubblewrap fails if slirp4netns has given the loopback its address first.
    while "127.0.0.1" not in Path(f"/proc/{pid}/net/fib_trie").read_text():
        await asyncio.sleep(0.001)
    async with AsyncExitStack() as stack:
        stack.callback(os.close, network := os.open(f"/proc/{pid}/ns/net", os.O_RDONLY))
        # The process may have gone on into a second user namespace, which has no rights over the network.
        stack.callback(os.close, users := fcntl.ioctl(network, _NS_GET_USERNS))
        ready, tell_ready = (stack.enter_context(it) for it in socket.socketpair())
        exit_end, _held_open = (stack.enter_context(it) for it in socket.socketpair())
        argv = [slirp, "--configure", "--mtu=65520", "--disable-host-loopback", "--enable-seccomp"]
        argv += [f"--ready-fd={tell_ready.fileno()}", f"--exit-fd={exit_end.fileno()}", "--netns-type=path"]
        argv += [f"--userns-path=/proc/self/fd/{users}", f"/proc/self/fd/{network}", "tap0"]
        process = await _start(stack, argv, [tell_ready.fileno(), exit_end.fileno(), users, network])
        tell_ready.close()
        for listener in await _listen_inside(stack, users, network, ports) if ports else ():
            stack.push_async_callback(cancel_all, [asyncio.create_task(_forward(listener), name="a sandbox's port")])
        ready.setblocking(False)
        if not await asyncio.get_running_loop().sock_recv(ready, 1):
            raise OSError(f"slirp4netns failed: {one_line((await process.communicate())[1].decode(errors='replace'))}")
        stack.push_async_callback(cancel_all, [asyncio.create_task(_discard(process), name="slirp4netns's output")])
        yield


async def _start(stack: AsyncExitStack, argv: Sequence[str], fds: Sequence[int]) -> Process:
    async def end() -> None:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()

    env = basic_environment(["LD_LIBRARY_PATH"])
    process = await asyncio.create_subprocess_exec(
        *argv, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, env=env, cwd="/", pass_fds=fds, process_group=0
    )
    stack.push_async_callback(end)
    return process


async def _discard(process: Process) -> None:
    while process.stderr and await process.stderr.read(2**16):
        await asyncio.sleep(0)


async def _listen_inside(stack: AsyncExitStack, users: int, network: int, ports: Sequence[int]) -> list[socket.socket]:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours, theirs:
        fds = [theirs.fileno(), users, network]
        process = await _start(stack, programs.command_line("listen", *fds, *ports), fds)
        _, said = await process.communicate()
        if process.returncode:
            raise OSError(one_line(said.decode(errors="replace")))
        return [stack.enter_context(socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])) for _ in ports]


async def _forward(listener: socket.socket) -> None:
    listener.setblocking(False)
    async with asyncio.TaskGroup() as connections:
        while True:
            with suppress(ConnectionError):
                connection, _ = await asyncio.get_running_loop().sock_accept(listener)
                connections.create_task(_relay(connection))


async def _relay(connection: socket.socket) -> None:
    """A program that asks for `localhost` may pick either address, so the other one is tried too."""
    with connection, suppress(OSError):
        asked, port = connection.getsockname()[:2]
        asked = asked.removeprefix("::ffff:")
        for host in dict.fromkeys([asked if asked.startswith("127.") else "::1", "127.0.0.1", "::1"]):
            with suppress(OSError), closing(socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)) as out:
                out.setblocking(False)
                await asyncio.get_running_loop().sock_connect(out, (host, port))
                await asyncio.gather(_copy(connection, out), _copy(out, connection))
                return


async def _copy(source: socket.socket, target: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := await loop.sock_recv(source, 2**16):
            await loop.sock_sendall(target, data)
            await asyncio.sleep(0)  # Neither call yields while there is data and room.
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
