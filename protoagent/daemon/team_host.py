"""The team host: the one process that holds all of a PM's local teams. `fleet/host_link.py` has its protocol."""

import asyncio
import gc
import hmac
import json
import logging
import os
import socket
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from protoagent.basics.concurrency import Wakeup, cancel_all
from protoagent.basics.errors import explained
from protoagent.basics.redaction import redact
from protoagent.daemon.hosted_team import HostedTeam
from protoagent.daemon.lifecycle import TeamSpec
from protoagent.daemon.process import on_stop_signals, prepare_process
from protoagent.fleet.host_link import MAX_LINE_BYTES, HostStatus, SlotUse, encode
from protoagent.fleet.host_process import host_folder, host_log
from protoagent.instance.logs import open_log
from protoagent.instance.variables import GATEWAY_KEY
from protoagent.jobs.budget import Budget
from protoagent.jobs.limits import FleetLimits
from protoagent.jobs.shared import Shared
from protoagent.jobs.slots import Slots

log = logging.getLogger("protoagent.team_host")

STARTS_AT_ONCE = 50  # More would hold up the requests of the teams that are already serving.
THREADS = 32  # With asyncio's few, some slow copies or deletions would hold up every team's database.
FEWEST_TO_FREE = 25
UNUSED_S = 5
SECRET_TIMEOUT_S = 10


class TeamHost:
    def __init__(self, root: Path, secret: str) -> None:
        self._root = root
        self._secret = secret.encode()
        self._shared = Shared(budget=Budget(host_folder(root) / "budget.sqlite3"))
        self._limits = FleetLimits()
        self._starts = Slots(STARTS_AT_ONCE)
        self._teams: dict[str, HostedTeam] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        """A team's starts and stops take effect in the order in which they were asked for."""
        self._callers: set[asyncio.StreamWriter] = set()
        self._requests: set[asyncio.Task[None]] = set()
        self._unfreed = 0
        self._stopping = False
        self._changed = Wakeup()

    def stop(self) -> None:
        self._stopping = True
        self._changed.set()

    async def run(self, listener: socket.socket) -> None:
        """Serve until stopped, or until it has had neither a team nor a PM for a while."""
        server = await asyncio.start_server(self._converse, sock=listener, limit=MAX_LINE_BYTES)
        with closing(self._shared.budget), closing(server):
            log.info("The team host of %s has started (pid %d)", self._root, os.getpid())
            while not self._stopping:
                try:
                    async with asyncio.timeout(None if self._teams or self._callers else UNUSED_S):
                        await self._changed.wait()
                except TimeoutError:
                    self.stop()
            log.info("The team host is stopping")
            await cancel_all(self._requests)
            await asyncio.gather(*(team.stop() for team in self._teams.values()))
            for caller in self._callers:
                caller.close()
            while self._callers:
                await self._changed.wait()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError, EOFError):
            async with asyncio.timeout(SECRET_TIMEOUT_S):
                given = await reader.readexactly(len(self._secret) + 1)
            if not hmac.compare_digest(given, self._secret + b"\n") or self._stopping:
                return
            self._callers.add(writer)
            self._changed.set()
            try:
                writer.writelines(_news(team) for team in self._teams.values() if team.url)
                async for line in reader:
                    if not self._stopping:
                        # It is the host's task, so that a PM's death does not leave a team half stopped.
                        request = asyncio.create_task(self._answer(json.loads(line), writer), name="a PM's request")
                        self._requests.add(request)
                        request.add_done_callback(self._requests.discard)
            finally:
                self._callers.discard(writer)
                self._changed.set()

    async def _answer(self, request: dict[str, Any], writer: asyncio.StreamWriter) -> None:
        answer = {"id": request.pop("id")}
        actions: dict[str, Any] = {
            "names": self._names,
            "start": self._start,
            "stop": self._stop,
            "limit": self._limit,
            "status": self._status,
        }
        try:
            answer["result"] = await actions[request.pop("do")](**request)
        except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
            error = explained(failure, "A PM's request")
            answer |= {"error": redact(error.detail), "code": error.code}
        if not writer.is_closing():
            writer.write(encode(answer))

    async def _names(self) -> list[str]:
        return list(self._teams)

    async def _start(self, name: str, port: int, environment: dict[str, str]) -> str:
        for variable in os.environ.keys() - environment.keys():
            del os.environ[variable]  # Any team's code can read `os.environ`, so it keeps only what all may see.
        root = self._root / "members" / name
        # A thousand teams get nearly the same variables, and interning keeps one copy of each.
        spec = TeamSpec({sys.intern(k): sys.intern(v) for k, v in environment.items()}, port, root / "daemon.log")
        async with self._turns[name]:
            if (team := self._teams.get(name)) and _identity(team.spec) != _identity(spec):
                await team.stop()
                team = None
            team = self._teams[name] = team or HostedTeam(spec, root, self._shared, self._starts, self._on_change)
        self._changed.set()
        return await team.started()

    async def _stop(self, name: str) -> None:
        async with self._turns[name]:
            if team := self._teams.get(name):
                await team.stop()
                del self._teams[name]
        self._changed.set()

    async def _limit(self, limits: dict[str, Any]) -> None:
        self._limits = FleetLimits(**limits)
        self._shared.set_limits(self._limits)

    async def _status(self) -> dict[str, Any]:
        shared = self._shared
        return HostStatus(
            pid=os.getpid(),
            limits=self._limits,
            coders=_use(shared.coders),
            gates=_use(shared.gates),
            clones=_use(shared.clones),
            spent_today=await shared.budget.spent_today(),
            objection=await shared.budget.objection(),
            problems={name: redact(team.problem) for name, team in self._teams.items() if team.problem},
        ).model_dump(mode="json")

    def _on_change(self, team: HostedTeam) -> None:
        for caller in self._callers:
            if not caller.is_closing():
                caller.write(_news(team))
        if not (team.url or self._stopping):
            self._free_stopped_teams()

    def _free_stopped_teams(self) -> None:
        """A team's parts refer to each other, so only a full collection frees them, and Python's own come too seldom.

        One reads every running team too, so it waits until as many have stopped. aiohttp's cache of the last 1,024
        handlers keeps some of them for longer.
        """
        self._unfreed += 1
        if self._unfreed >= max(FEWEST_TO_FREE, len(self._teams)):
            self._unfreed = 0
            gc.collect()


def _news(team: HostedTeam) -> bytes:
    return encode({"team": team.name, "url": team.url})


def _use(slots: Slots) -> SlotUse:
    return SlotUse(size=slots.size, in_use=slots.in_use, waiting=slots.waiting)


def _identity(spec: TeamSpec) -> tuple[object, ...]:
    """What members.json says of a team. It may have been edited while no PM ran."""
    return spec.port, spec.environment.get("A2A_AUTH_TOKEN"), spec.environment.get(GATEWAY_KEY)


async def _main(root: Path, listener: socket.socket, secret: str) -> None:
    prepare_process(open_log(host_log(root)))
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
    host = TeamHost(root, secret)
    on_stop_signals(host.stop)
    await host.run(listener)


if __name__ == "__main__":
    if given_secret := sys.stdin.read():  # There is none if the PM was killed as it started this process.
        asyncio.run(_main(Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])), given_secret))
