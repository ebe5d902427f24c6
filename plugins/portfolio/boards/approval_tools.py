"""The questions that the teams are waiting on."""

from typing import Annotated

from pydantic import Field

from protoagent.sdk import (
    FILLED,
    AgentApproval,
    Arguments,
    Decision,
    FleetApprovals,
    Registry,
    TextList,
    Word,
    read_approvals,
    relay_decision,
)

from ..settings import PortfolioSettings
from .directory import Boards


class ApprovalsArguments(Arguments):
    boards: TextList = Field([], description="The boards to ask; all of them by default.")


class AnswerArguments(Decision):
    board: Word = Field(description="The board whose team asks.")
    id: Annotated[Word, FILLED] = Field(description="The question's id.")


def register_approval_tools(registry: Registry, boards: Boards, settings: PortfolioSettings) -> None:
    peers = registry.host.peers

    async def portfolio_approvals(args: ApprovalsArguments) -> FleetApprovals:
        """List the questions that teams are waiting for a person to answer. Each row's `agent` is its board."""
        agents = [client.agent for client in await boards.pick(args.boards)]
        return await read_approvals(peers, agents, settings.read_timeout_s)

    async def portfolio_answer(args: AnswerArguments) -> AgentApproval:
        """Pass a person's answer to a team's question, or decline it. The decision must be the person's own."""
        return await relay_decision(peers, (await boards.get(args.board)).agent, args.id, args)

    registry.register_tool(portfolio_approvals, read_only=True)
    registry.register_tool(portfolio_answer, for_people=True)
