"""/api/approvals."""

from aiohttp import web

from protoagent.approvals.questions import Approval, Decision
from protoagent.approvals.relay import AgentApproval, read_approvals, relay_decision
from protoagent.basics.callers import current_caller
from protoagent.basics.errors import Forbidden, NotFound
from protoagent.basics.models import Arguments, Word
from protoagent.basics.text import listed, shorten
from protoagent.fleet.fleet import Agent
from protoagent.host.host import Host
from protoagent.server.http import read_body, read_query, respond, takes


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

    @takes(query=_Scope)
    async def list_open(self, request: web.Request) -> web.Response:
        host = self._host
        ours = [approval for approval in await host.approvals.pending() if _in_reach(approval)]
        if not read_query(request, _Scope).fleet:
            return respond({"approvals": ours})
        found = await read_approvals(host.peers, await self._agents())
        found.approvals[:0] = [AgentApproval(**dict(approval)) for approval in ours]
        return respond(found)

    async def show(self, request: web.Request) -> web.Response:
        return respond(await self._get(request.match_info["id"]))

    @takes(Decision, query=_Scope)
    async def decide(self, request: web.Request) -> web.Response:
        host, approval_id = self._host, request.match_info["id"]
        decision, name = await read_body(request, Decision), read_query(request, _Scope).agent
        if not name:
            asked = await self._get(approval_id)
            return respond(await host.approvals.decide(asked.id, decision, current_caller.get().name))
        agents = await self._agents()
        for agent in agents:
            if agent.name.lower() == name.lower():
                return respond(await relay_decision(host.peers, agent, approval_id, decision))
        known = listed(agent.name for agent in agents)
        raise NotFound(f"No agent is named {shorten(name, 80)}; the agents are: {known}.", code="unknown_agent")

    async def _get(self, approval_id: str) -> Approval:
        if not _in_reach(approval := await self._host.approvals.get(approval_id)):
            raise Forbidden("The PM token does not reach this question; use auth.token.")
        return approval

    async def _agents(self) -> list[Agent]:
        """Relaying uses this daemon's tokens for its fleet, which the narrow token has no claim to."""
        return [] if current_caller.get().narrow else await self._host.fleet.agents()


def _in_reach(approval: Approval) -> bool:
    return approval.for_pm or not current_caller.get().narrow
