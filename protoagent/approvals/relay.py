"""The questions of the other agents in the fleet. Each stays with its agent, which checks and records the answer."""

import asyncio
from collections.abc import Sequence
from urllib.parse import quote

from protoagent.approvals.questions import Approval, Decision
from protoagent.basics.errors import BadInput, Conflict, NotFound, PeerError
from protoagent.basics.models import Model
from protoagent.fleet.fleet import Agent
from protoagent.fleet.peers import Peers

READ_TIMEOUT_S = 5
ANSWER_TIMEOUT_S = 20
_REFUSALS = {400: BadInput, 404: NotFound, 409: Conflict}


class AgentApproval(Approval):
    """A question, with the agent that asks it."""

    agent: str = ""
    """Who asks; empty for this daemon."""


class FleetApprovals(Model):
    """The open questions of several agents."""

    approvals: list[AgentApproval]
    errors: dict[str, str] = {}
    """For each agent that could not be read, why."""


class _Listed(Model):
    approvals: list[AgentApproval]


async def read_approvals(peers: Peers, agents: Sequence[Agent], timeout_s: float = READ_TIMEOUT_S) -> FleetApprovals:
    """Gather these agents' open questions. One that cannot be read is named in `errors`."""
    found = FleetApprovals(approvals=[])

    async def read(agent: Agent) -> None:
        try:
            listed = await peers.request(_running(agent), "GET", "/api/approvals", _Listed, timeout_s=timeout_s)
        except PeerError as error:
            if error.peer_status != 404:  # An agent of another make has no questions.
                found.errors[agent.name] = error.detail
        else:
            found.approvals += [it.model_copy(update={"agent": agent.name}) for it in listed.approvals]

    await asyncio.gather(*map(read, agents))
    found.approvals.sort(key=lambda it: (it.expires_at.timestamp(), it.agent))
    return found


async def relay_decision(peers: Peers, agent: Agent, approval_id: str, decision: Decision) -> AgentApproval:
    """Pass a person's decision on to the agent that asked."""
    path = f"/api/approvals/{quote(approval_id, safe='').replace('.', '%2E')}"
    body = {"decline": True} if decision.decline else {"answer": decision.answer}
    try:
        closed = await peers.request(
            _running(agent), "POST", path, AgentApproval, body=body, timeout_s=ANSWER_TIMEOUT_S
        )
    except PeerError as error:
        if error.peer_status in _REFUSALS:
            raise _REFUSALS[error.peer_status](error.detail, code=error.code) from None
        raise
    return closed.model_copy(update={"agent": agent.name})


def _running(agent: Agent) -> Agent:
    if not agent.url:
        raise PeerError(f"{agent.name} is not running.", code="peer_unreachable")
    return agent
