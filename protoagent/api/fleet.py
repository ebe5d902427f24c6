"""/api/fleet. No answer here ever holds a token."""

import os
from typing import Any

from aiohttp import web
from yarl import URL

from protoagent import __version__
from protoagent.basics.errors import PeerError
from protoagent.basics.models import Arguments, Model, Secret
from protoagent.basics.urls import AgentUrl
from protoagent.fleet.fleet import Agent
from protoagent.fleet.peers import Peer
from protoagent.fleet.roster import AgentName, Remote
from protoagent.host.discovery import discover
from protoagent.host.host import Host
from protoagent.server.http import read_body, respond, takes

PROBE_TIMEOUT_S = 2


class NewRemote(Arguments):
    name: AgentName
    url: AgentUrl
    token: Secret = ""


class RemoteChange(Arguments):
    name: AgentName | None = None
    url: AgentUrl | None = None
    token: Secret = ""


class _Health(Model):
    ok: bool
    version: str | None = None


class FleetRoutes:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._fleet = host.fleet

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/fleet", self.list_agents),
            web.get("/api/fleet/discover", self.discover),
            web.post("/api/fleet/remotes", self.add_remote),
            web.patch("/api/fleet/remotes/{name}", self.update_remote),
            web.delete("/api/fleet/remotes/{name}", self.remove_remote),
            web.post("/api/fleet/{name}/start", self.start_member),
            web.post("/api/fleet/{name}/stop", self.stop_member),
            web.delete("/api/fleet/{name}", self.remove_member),
        ]

    async def list_agents(self, _: web.Request) -> web.Response:
        name = self._host.name
        this = _row(name, "host", self._host.url, os.getpid()) | {"host": True, "version": __version__}
        return respond({"agents": [this, *map(self._agent_row, await self._fleet.agents())]})

    async def discover(self, _: web.Request) -> web.Response:
        return respond({"discovered": await discover(self._host)})

    @takes(NewRemote)
    async def add_remote(self, request: web.Request) -> web.Response:
        new = await read_body(request, NewRemote)
        return await self._probed(await self._fleet.add_remote(new.name, new.url, new.token))

    @takes(RemoteChange)
    async def update_remote(self, request: web.Request) -> web.Response:
        changes = (await read_body(request, RemoteChange)).model_dump(exclude_unset=True)
        names = {agent.id: agent.name for agent in await self._fleet.agents()}
        remote = await self._fleet.update_remote(request.match_info["name"], changes)
        await self._host.scheduler.rename_board(names.get(remote.id, remote.name), remote.name)
        return await self._probed(remote)

    async def remove_remote(self, request: web.Request) -> web.Response:
        remote = await self._fleet.remove_remote(request.match_info["name"])
        return respond({"ok": True, "id": remote.id, "name": remote.name, "removed": ["remote"]})

    async def start_member(self, request: web.Request) -> web.Response:
        member = await self._fleet.members.get(request.match_info["name"])
        address = await self._fleet.members.start(member.name)
        return respond({"ok": True, "agent": _row(member.name, member.id, address.url, address.pid)})

    async def stop_member(self, request: web.Request) -> web.Response:
        member = await self._fleet.members.get(request.match_info["name"])
        await self._fleet.members.stop(member.name)
        return respond({"ok": True, "name": member.name, "stopped": True})

    async def remove_member(self, request: web.Request) -> web.Response:
        member = await self._fleet.members.get(request.match_info["name"])
        await self._fleet.members.remove(member.name)
        kept = self._fleet.members.workspace(member.name)
        return respond({"ok": True, "id": member.id, "name": member.name, "removed": ["member"], "kept": kept})

    def _agent_row(self, agent: Agent) -> dict[str, Any]:
        if not agent.local:
            return _row(agent.name, agent.id, agent.url, None) | {"remote": True, "port": None, "running": None}
        address = self._fleet.members.address(agent.name)
        return _row(agent.name, agent.id, agent.url, address.pid if address else None)

    async def _probed(self, remote: Remote) -> web.Response:
        try:
            peer = Peer(remote.name, remote.url)
            health = await self._host.peers.request(peer, "GET", "/healthz", _Health, timeout_s=PROBE_TIMEOUT_S)
        except PeerError:
            health = _Health(ok=False)
        agent = remote.model_dump(mode="json", exclude={"token"})
        answer = {"ok": True, "agent": agent, "reachable": health.ok, "version": health.version}
        return respond(answer | {"warnings": await self._token_warnings(remote) if health.ok else []})

    async def _token_warnings(self, remote: Remote) -> list[str]:
        """Only a 401 tells: a narrow token may get a 403, and another kind of agent a 404."""
        peer = Peer(remote.name, remote.url, remote.token)
        try:
            await self._host.peers.request(peer, "GET", "/api/tools", Model, timeout_s=PROBE_TIMEOUT_S)
        except PeerError as error:
            return [error.detail] if error.peer_status == 401 else []
        return []


def _row(name: str, agent_id: str, url: str, pid: int | None) -> dict[str, Any]:
    return {
        "name": name,
        "label": name,
        "id": agent_id,
        "url": url or None,
        "a2a": f"{url}/a2a" if url else None,
        "port": URL(url).port,
        "pid": pid,
        "running": pid is not None,
    }
