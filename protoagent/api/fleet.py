"""The tools that list and change the fleet. No result ever holds a token."""

import os
from datetime import datetime

from pydantic import Field
from yarl import URL

from protoagent import __version__
from protoagent.basics.errors import PeerError
from protoagent.basics.models import Arguments, Model, Secret, Word, omitted_if_empty
from protoagent.basics.urls import AgentUrl
from protoagent.fleet.duplicates import PROBE_TIMEOUT_S, health_of, refuse_duplicate
from protoagent.fleet.fleet import Agent
from protoagent.fleet.peers import Peer
from protoagent.fleet.roster import AgentName, Remote
from protoagent.host.discovery import Discovered, discover
from protoagent.host.host import Host
from protoagent.tools.registry import NoArguments, Tool


class NewRemote(Arguments):
    name: AgentName
    url: AgentUrl
    token: Secret = ""


class OneRemote(Arguments):
    remote: Word = Field(description="Its name or id.")


class RemoteChange(OneRemote):
    name: AgentName | None = None
    url: AgentUrl | None = None
    token: Secret = ""


class OneMember(Arguments):
    name: Word


class AgentRow(Model):
    name: str
    label: str
    id: str
    url: str | None
    a2a: str | None
    port: int | None
    pid: int | None
    running: bool | None
    host: bool = omitted_if_empty(default=False)
    remote: bool = omitted_if_empty(default=False)
    version: str = omitted_if_empty(default="")


class AgentList(Model):
    agents: list[AgentRow]


class DiscoveredList(Model):
    discovered: list[Discovered]


class RemoteRow(Model):
    id: str
    name: str
    url: str
    added: datetime


class Probed(Model):
    ok: bool = True
    agent: RemoteRow
    reachable: bool
    version: str | None
    warnings: list[str]
    notes: list[str] = omitted_if_empty(default_factory=list)


class Removed(Model):
    ok: bool = True
    id: str
    name: str
    removed: list[str]
    kept: str = omitted_if_empty(default="")
    warnings: list[str] = omitted_if_empty(default_factory=list)


class Started(Model):
    ok: bool = True
    agent: AgentRow


class Stopped(Model):
    ok: bool = True
    name: str
    stopped: bool = True


class FleetTools:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._fleet = host.fleet

    def all(self) -> list[Tool]:
        readers = (self.fleet_list, self.fleet_discover)
        remotes = (self.fleet_add_remote, self.fleet_update_remote, self.fleet_remove_remote)
        members = (self.fleet_start_member, self.fleet_stop_member, self.fleet_remove_member)
        return [Tool.of(it, read_only=it in readers, for_people=True) for it in (*readers, *remotes, *members)]

    async def fleet_list(self, _: NoArguments) -> AgentList:
        """List this daemon, its local teams and its remotes."""
        this = _row(self._host.name, "host", self._host.url, os.getpid())
        this.host, this.version = True, __version__
        return AgentList(agents=[this, *map(self._agent_row, await self._fleet.agents())])

    async def fleet_discover(self, _: NoArguments) -> DiscoveredList:
        """Look for daemons that could be added to the fleet."""
        return DiscoveredList(discovered=await discover(self._host))

    async def fleet_add_remote(self, args: NewRemote) -> Probed:
        """Add a daemon that runs elsewhere. It may be down for now."""
        await refuse_duplicate(self._host.peers, args.url, await self._fleet.agents())
        return await self._probed(await self._fleet.add_remote(args.name, args.url, args.token))

    async def fleet_update_remote(self, args: RemoteChange) -> Probed:
        """Change a remote's name, URL or token."""
        before = await self._fleet.remote(args.remote)
        if args.url:
            others = [it for it in await self._fleet.agents() if it.id != before.id]
            await refuse_duplicate(self._host.peers, args.url, others)
        remote = await self._fleet.update_remote(before.id, args.model_dump(exclude_unset=True, exclude={"remote"}))
        await self._host.scheduler.rename_board(before.name, remote.name)
        return await self._probed(remote)

    async def fleet_remove_remote(self, args: OneRemote) -> Removed:
        """Take a remote out of the fleet. The daemon itself is left as it is."""
        remote = await self._fleet.remove_remote(args.remote)
        warnings = await self._fleet.left_behind(remote.name)
        return Removed(id=remote.id, name=remote.name, removed=["remote"], warnings=warnings)

    async def fleet_start_member(self, args: OneMember) -> Started:
        """Start a local team."""
        member = await self._fleet.members.get(args.name)
        address = await self._fleet.members.start(member.name)
        return Started(agent=_row(member.name, member.id, address.url, address.pid))

    async def fleet_stop_member(self, args: OneMember) -> Stopped:
        """Stop a local team until this daemon next starts."""
        member = await self._fleet.members.get(args.name)
        await self._fleet.members.stop(member.name)
        return Stopped(name=member.name)

    async def fleet_remove_member(self, args: OneMember) -> Removed:
        """Stop a local team and take it out of the fleet. Its files are kept."""
        member = await self._fleet.members.get(args.name)
        await self._fleet.members.remove(member.name)
        kept, warnings = self._fleet.members.workspace(member.name), await self._fleet.left_behind(member.name)
        return Removed(id=member.id, name=member.name, removed=["member"], kept=str(kept), warnings=warnings)

    def _agent_row(self, agent: Agent) -> AgentRow:
        address = self._fleet.members.address(agent.name) if agent.local else None
        row = _row(agent.name, agent.id, agent.url, address.pid if address else None)
        return row if agent.local else row.model_copy(update={"remote": True, "port": None, "running": None})

    async def _probed(self, remote: Remote) -> Probed:
        health = await health_of(self._host.peers, Peer(remote.name, remote.url))
        warnings = await self._token_warnings(remote) if health.ok else []
        if health.ok and not warnings:
            await self._fleet.welcome(remote.name)
        notes = [] if health.ok else [f"{remote.name} does not answer at {remote.url} yet."]
        agent = RemoteRow(**dict(remote))
        return Probed(agent=agent, reachable=health.ok, version=health.version, warnings=warnings, notes=notes)

    async def _token_warnings(self, remote: Remote) -> list[str]:
        """Only a 401 tells: a narrow token may get a 403, and another kind of agent a 404."""
        peer = Peer(remote.name, remote.url, remote.token)
        try:
            await self._host.peers.request(peer, "GET", "/api/approvals", Model, timeout_s=PROBE_TIMEOUT_S)
        except PeerError as error:
            return [error.detail] if error.peer_status == 401 else []
        return []


def _row(name: str, agent_id: str, url: str, pid: int | None) -> AgentRow:
    a2a, running = f"{url}/a2a" if url else None, pid is not None
    return AgentRow(
        name=name, label=name, id=agent_id, url=url or None, a2a=a2a, port=URL(url).port, pid=pid, running=running
    )
