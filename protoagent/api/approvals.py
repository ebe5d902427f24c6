"""The tools that list and answer questions."""

from pydantic import Field

from protoagent.approvals.questions import Approval, Decision
from protoagent.approvals.relay import AgentApproval, read_approvals, relay_decision
from protoagent.basics.callers import current_caller
from protoagent.basics.errors import Forbidden, NotFound
from protoagent.basics.models import Arguments, Model, Word
from protoagent.basics.text import listed, shorten
from protoagent.fleet.fleet import Agent
from protoagent.host.host import Host
from protoagent.tools.registry import Tool


class Scope(Arguments):
    fleet: bool = Field(False, description="Also those of every agent in the fleet.")


class OneQuestion(Arguments):
    id: Word


class Answer(Decision, OneQuestion):
    agent: Word = Field("", description="The agent of the fleet that asks; this daemon by default.")


class OpenQuestions(Model):
    approvals: list[AgentApproval | Approval]
    errors: dict[str, str] | None = Field(None, exclude_if=lambda errors: errors is None)


class ApprovalTools:
    def __init__(self, host: Host) -> None:
        self._host = host

    def all(self) -> list[Tool]:
        readers = [Tool.of(it, read_only=True, for_people=True) for it in (self.list_approvals, self.get_approval)]
        return [*readers, Tool.of(self.answer_approval, for_people=True)]

    async def list_approvals(self, args: Scope) -> OpenQuestions:
        """List the questions that wait for a person."""
        ours = [approval for approval in await self._host.approvals.pending() if _in_reach(approval)]
        if not args.fleet:
            return OpenQuestions(approvals=list(ours), errors=None)
        found = await read_approvals(self._host.peers, await self._agents())
        approvals = [*(AgentApproval(**dict(it)) for it in ours), *found.approvals]
        return OpenQuestions(approvals=list(approvals), errors=found.errors)

    async def get_approval(self, args: OneQuestion) -> Approval:
        """Read a question, and what became of it."""
        if not _in_reach(approval := await self._host.approvals.get(args.id)):
            raise Forbidden("The PM token does not reach this question; use auth.token.")
        return approval

    async def answer_approval(self, args: Answer) -> Approval:
        """Answer or decline a question. The decision must be a person's own."""
        host = self._host
        if not args.agent:
            return await host.approvals.decide((await self.get_approval(args)).id, args, current_caller.get().name)
        agents = await self._agents()
        for agent in agents:
            if agent.name.lower() == args.agent.lower():
                return await relay_decision(host.peers, agent, args.id, args)
        known = listed(agent.name for agent in agents)
        raise NotFound(f"No agent is named {shorten(args.agent, 80)}; the agents are: {known}.", code="unknown_agent")

    async def _agents(self) -> list[Agent]:
        """Relaying uses this daemon's tokens for its fleet, which the narrow token has no claim to."""
        return [] if current_caller.get().narrow else await self._host.fleet.agents()


def _in_reach(approval: Approval) -> bool:
    return approval.for_pm or not current_caller.get().narrow
