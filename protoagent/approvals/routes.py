"""/api/approvals."""

from aiohttp import web

from protoagent.approvals.questions import Decision
from protoagent.approvals.relay import AgentApproval, read_approvals, relay_decision
from protoagent.errors import NotFound
from protoagent.host import Host
from protoagent.models import Arguments, Word
from protoagent.server.http import read_body, read_query, respond
from protoagent.text import listed, shorten


class _Scope(Arguments):
    fleet: bool = False
    agent: Word = ""


class ApprovalRoutes:
    def __init__(self, host: Host) -> None:
        self._host = host

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/approvals", self.list_open),
            web.get("/api/approvals/{id}", self.show),
            web.post("/api/approvals/{id}", self.decide),
        ]

    async def list_open(self, request: web.Request) -> web.Response:
        host = self._host
        ours = await host.approvals.pending()
        if not read_query(request, _Scope).fleet:
            return respond({"approvals": ours})
        found = await read_approvals(host.peers, await host.fleet.agents())
        found.approvals[:0] = [AgentApproval(**dict(approval)) for approval in ours]
        return respond(found)

    async def show(self, request: web.Request) -> web.Response:
        return respond(await self._host.approvals.get(request.match_info["id"]))

    async def decide(self, request: web.Request) -> web.Response:
        host, approval_id = self._host, request.match_info["id"]
        decision, name = await read_body(request, Decision), read_query(request, _Scope).agent
        if not name:
            credential = "token" if host.settings.auth.token else "open-mode"
            return respond(await host.approvals.decide(approval_id, decision, f"{credential}@{request.remote}"))
        agents = await host.fleet.agents()
        for agent in agents:
            if agent.name.lower() == name.lower():
                return respond(await relay_decision(host.peers, agent, approval_id, decision))
        known = listed(agent.name for agent in agents)
        raise NotFound(f"No agent is named {shorten(name, 80)}; the agents are: {known}.", code="unknown_agent")
