"""Local members: the teams that this daemon keeps running in its team host, each in a workspace of its own."""

import asyncio
import logging
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil
import yaml

from protoagent.basics.concurrency import Signal, backoff, listen
from protoagent.basics.errors import Conflict, NotFound, ProtoagentError
from protoagent.basics.text import listed
from protoagent.config.cascade import merge, read_layer
from protoagent.fleet.host_keeper import HostKeeper
from protoagent.fleet.host_link import HostLink, HostLost, HostStatus
from protoagent.fleet.host_process import end_process, shared_environment
from protoagent.fleet.roster import Member, MemberList, NewMember, new_agent_id
from protoagent.instance.current import environment
from protoagent.instance.lock import Address, is_held, running_daemon
from protoagent.instance.variables import GATEWAY_KEY
from protoagent.jobs.limits import FleetLimits
from protoagent.storage.files import replace_file
from protoagent.storage.json_file import JsonFile

log = logging.getLogger(__name__)

FIRST_RETRY_S = 0.5
LONGEST_RETRY_S = 60
STATUS_TIMEOUT_S = 1
STEADY_S = 10  # A host that has run for this long is not failing at its start.


@dataclass(frozen=True)
class _Index:
    """Made once for each state of members.json, so that starting every member does not search it each time."""

    members: list[Member]
    by_name_or_id: dict[str, Member]
    key_variables: frozenset[str]


@dataclass(frozen=True)
class Down:
    """Why a member is not running."""

    state: Literal["starting", "stopped", "failed"]
    problem: str = ""


class Members:
    def __init__(self, root: Path, changed: Signal) -> None:
        self._folder = root / "members"
        self._file = JsonFile(root / "members.json", MemberList)
        self._index = _Index([], {}, frozenset())
        self._changed = changed
        self._host = HostKeeper(root, changed)
        self._kept_down: set[str] = set()
        self._host_problem = ""
        """Why the team host last failed to start."""
        self.key_variables: set[str] = set()
        """Variables that hold the gateway keys of members yet to be added. No other member may have them."""

    async def all(self) -> list[Member]:
        return list((await self._file.read()).members)

    async def get(self, name: str) -> Member:
        index = await self._indexed()
        if name in index.by_name_or_id:
            return index.by_name_or_id[name]
        known = listed(it.name for it in index.members)
        raise NotFound(f"No local member is named {name}; the members are: {known}.")

    def workspace(self, name: str) -> Path:
        """The member's instance root."""
        return self._folder / name

    def address(self, name: str) -> Address | None:
        """Where the member listens; None while it is down. The pid is the team host's."""
        return self._host.addresses.get(name)

    def is_alive(self, name: str) -> bool:
        """Whether any process holds the member's workspace."""
        return is_held(self.workspace(name))

    def read_config(self, name: str) -> Mapping[str, Any]:
        return read_layer(self.workspace(name) / "config.yaml").values

    def write_config(self, name: str, values: Mapping[str, Any], *, whole: Collection[str] = ()) -> bool:
        """Lay `values` over the member's config file, or replace its `whole` sections; say whether that changed it."""
        before = self.read_config(name)
        if (after := merge(before, values) | {key: values[key] for key in whole}) == before:
            return False
        self.workspace(name).mkdir(parents=True, exist_ok=True, mode=0o700)
        replace_file(self.workspace(name) / "config.yaml", yaml.safe_dump(after, sort_keys=False).encode())
        return True

    async def add(self, new: Sequence[NewMember]) -> list[Member]:
        """Record members, which stay down until `start`. Go through `Fleet.add_members`, which checks the names."""
        members = [
            Member(
                # One name may be spawned many times.
                id=new_agent_id(it.name) + (secrets.token_hex(4) if it.spawned else ""),
                name=it.name,
                token=secrets.token_urlsafe(32),
                port=it.port,
                spawned=it.spawned,
                key_variable=it.key_variable,
            )
            for it in new
        ]
        self._kept_down.update(it.name for it in new)
        configs = {it.name: merge(it.config, {"identity": {"name": it.name}}) for it in new}
        await asyncio.gather(*(asyncio.to_thread(self.write_config, *it) for it in configs.items()))
        async with self._file.edit() as stored:
            stored.members = [*stored.members, *members]
        self._changed.notify()
        return members

    async def set_limits(self, limits: FleetLimits) -> None:
        """Bound what the members use, all together."""
        await self._host.set_limits(limits)

    async def restart(self, name: str) -> Address:
        """Stop the member and start it again, so that it reads its config anew."""
        await self.stop((await self.get(name)).name)
        return await self.start(name)

    async def remove(self, name: str, *, spawned: bool = False) -> None:
        """Stop and forget a member. Its workspace stays."""
        member = await self.get(name)
        if member.spawned and not spawned:
            raise Conflict(
                f"{member.name} was spun up on demand; tear it down (`protoagent teams teardown {member.name}`)."
            )
        await self.stop(member.name)
        async with self._file.edit() as stored:
            stored.members = [other for other in stored.members if other.id != member.id]
        self._changed.notify()

    async def start(self, name: str) -> Address:
        """Start the member, or adopt it if it outlived an earlier PM. Returns once it listens.

        One that fails to start is tried again, at growing intervals, until it starts or is stopped.
        """
        member = await self.get(name)
        self._kept_down.discard(member.name)
        return await self._start(member, await self._host.running())

    async def stop(self, name: str) -> None:
        """Stop the member. It stays down until `start`, or until this daemon next starts."""
        self._kept_down.add(name)
        if link := await self._host.existing():
            with suppress(HostLost):
                await link.ask("stop", name=name)
        await self._end_own_process(name)

    async def stop_all(self) -> bool:
        """Stop the team host with every member, and say whether anything was running."""
        names = [path.parent.name for path in self._folder.glob("*/daemon.json")]
        self._kept_down.update(self._index.by_name_or_id)
        return any([await self._host.end(), *await asyncio.gather(*map(self._end_own_process, names))])

    async def host_status(self) -> HostStatus | None:
        """The team host's slots, spend and failing teams; None if there is no host. It works with no PM running."""
        with suppress(HostLost):
            if link := await self._host.existing():
                return HostStatus.model_validate(await link.ask("status"))
        return None

    async def why_down(self) -> dict[str, Down]:
        """By name, each member that is not running. A team host that is slow to answer is taken to be starting."""
        names, problems = [it.name for it in await self.all() if not self.address(it.name)], {}
        if set(names) - self._kept_down:
            with suppress(TimeoutError):
                status = await asyncio.wait_for(self.host_status(), STATUS_TIMEOUT_S)
                problems = status.problems if status else dict.fromkeys(names, self._host_problem)
        failed = {name: Down("failed", problem) for name, problem in problems.items() if problem}
        return {it: Down("stopped") if it in self._kept_down else failed.get(it, Down("starting")) for it in names}

    async def keep_running(self) -> None:
        """Have a team host run the members, and start another with all of them whenever it is lost."""
        failures = 0
        with listen(self._changed) as wakeup:
            while True:
                while all(it.name in self._kept_down for it in (await self._indexed()).members):
                    await wakeup.wait()
                began = time.monotonic()
                try:
                    link = await self._host.running()
                    self._host_problem = ""
                    await self._fill(link)
                    while not link.lost:
                        await wakeup.wait()
                except ProtoagentError as error:
                    log.error("%s", error.detail)
                    self._host_problem = error.detail
                failures = 0 if time.monotonic() - began > STEADY_S else failures + 1
                await asyncio.sleep(backoff(failures, FIRST_RETRY_S, LONGEST_RETRY_S))

    async def _fill(self, link: HostLink) -> None:
        async def start(member: Member) -> None:
            try:
                await self._start(member, link)
            except HostLost:
                return
            except ProtoagentError as error:
                if member.name not in self._kept_down:
                    log.error("%s", error.detail)

        hosted = await link.ask("names")
        for name in set(hosted) - (await self._indexed()).by_name_or_id.keys():  # members.json was edited by hand.
            await link.ask("stop", name=name)
        await asyncio.gather(*map(start, self._index.members))

    async def _start(self, member: Member, link: HostLink) -> Address:
        if member.name not in self._host.addresses and member.name not in self._kept_down:
            await self._end_own_process(member.name)
        # Nothing is awaited between this check and the request, so a stop that comes later also arrives later.
        if member.name in self._kept_down:
            raise Conflict(f"{member.name} was stopped while it was starting.")
        url = await link.ask("start", name=member.name, port=member.port, environment=self._environment(member))
        return Address(pid=link.address.pid, url=url)

    def _environment(self, member: Member) -> dict[str, str]:
        """Each member gets its own gateway key, and no variable that holds another's."""
        variables = shared_environment(self._index.key_variables | self.key_variables)
        if key := environment().get(member.key_variable):
            variables |= {member.key_variable: key, GATEWAY_KEY: key}
        return variables | {"PROTOAGENT_HOME": str(self.workspace(member.name)), "A2A_AUTH_TOKEN": member.token}

    async def _end_own_process(self, name: str) -> bool:
        """Stop a daemon that runs the member in a process of its own, as `serve` in its workspace does."""
        workspace = self.workspace(name)
        with suppress(psutil.Error):
            if address := running_daemon(workspace):
                # The pid may be a dead daemon's while another holds the lock, so the process is checked.
                home = (process := psutil.Process(address.pid)).environ().get("PROTOAGENT_HOME")
                if home and Path(home).resolve() == workspace.resolve():
                    log.info("%s runs in a process of its own (pid %d), which is being stopped.", name, address.pid)
                    await asyncio.to_thread(end_process, process)
                    return True
        return False

    async def _indexed(self) -> _Index:
        """Each edit stores a new list, so the list's identity says whether the index still holds."""
        if (members := (await self._file.read()).members) is not self._index.members:
            by_name_or_id = {it.id: it for it in members} | {it.name: it for it in members}
            self._index = _Index(members, by_name_or_id, frozenset(it.key_variable for it in members))
        return self._index
