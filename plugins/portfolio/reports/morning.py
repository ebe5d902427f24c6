"""`portfolio_report`: what the fleet has done since some time, and what now waits for a person."""

import asyncio
from bisect import insort
from collections import Counter
from datetime import datetime
from urllib.parse import quote

from pydantic import Field

from protoagent.sdk import (
    AgentApproval,
    Arguments,
    Host,
    Model,
    ProtoagentError,
    Since,
    StorageError,
    omitted_if_empty,
    read_approvals,
)

from ...project_board.api import Item, Spend, TeamReport
from ..boards.client import BoardClient
from ..boards.directory import Boards, mirrors_of
from ..teams.on_demand.archives import Archives
from ..work.link_store import LinkStore
from ..work.plan import feature_at, stranded
from .archived import archived_report, disposed_since
from .causes import cause_of

DEFAULT_SINCE = "12h"
MOST_RELEASES = 10_000
PAUSED = "The team is paused, and starts no work until it is resumed."


class ReportArguments(Arguments):
    since: Since = Field(DEFAULT_SINCE, validate_default=True, description="Such as 12h or 2d, or an ISO time.")


class Row(Item):
    board: str
    at: datetime | None = omitted_if_empty(default=None)


class BlockedRow(Row):
    cause: str


class Released(Model):
    board: str
    id: str
    title: str
    at: datetime


class Stranded(Model):
    board: str
    id: str = Field(description="A feature's id, or the label of held work.")
    title: str
    reason: str


class Report(Model):
    since: datetime
    merged: list[Row] = []
    reverted: list[Row] = []
    blocked: list[BlockedRow] = Field([], description="All that is blocked now, the commonest cause first.")
    offered: list[Row] = Field([], description="All that is offered now.")
    released: list[Released] = []
    stranded: list[Stranded] = Field([], description="Work that is held, and will not go on without a person.")
    questions: list[AgentApproval] = []
    warnings: dict[str, list[str]] = Field({}, description="The boards that have each warning, such as a spent budget.")
    spend: Spend = Spend()
    errors: dict[str, str] = Field({}, description="What is missing from it, by board.")


class MorningReport:
    def __init__(self, host: Host, boards: Boards, links: LinkStore, archives: Archives) -> None:
        self._host = host
        self._boards = boards
        self._links = links
        self._archives = archives

    async def portfolio_report(self, args: ReportArguments) -> Report:
        """Say what merged, was released and was spent since some time, and what is blocked or waits for a person."""
        report, known = Report(since=args.since), await self._boards.all()
        await asyncio.gather(*(self._add_board(report, board) for board in known.values()))
        await self._add_disposed(report)
        await self._add_work(report, known)
        theirs = await read_approvals(self._host.peers, [it.agent for it in known.values() if not it.error])
        report.questions = [
            *(AgentApproval(**dict(it)) for it in await self._host.approvals.pending()),
            *theirs.approvals,
        ]
        report.errors = theirs.errors | report.errors
        # Teams that share a board each report its merges.
        report.merged = sorted({(it.id, it.at): it for it in report.merged}.values(), key=lambda it: (it.at, it.id))
        causes = Counter(it.cause for it in report.blocked)
        report.blocked.sort(key=lambda it: (-causes[it.cause], it.cause, it.board, it.id))
        report.offered.sort(key=lambda it: (it.priority, it.board, it.id))
        return report

    async def _add_board(self, report: Report, board: BoardClient) -> None:
        try:
            board.wants_today = True
            for it in (await board.fresh_features()).values():
                if it.board_state == "blocked":
                    report.blocked.append(BlockedRow(board=board.name, cause=cause_of(it.reason), **dict(Item.of(it))))
                elif it.board_state == "in_review":
                    report.offered.append(Row(board=board.name, **dict(Item.of(it))))
            for warning in [*board.warnings, *[PAUSED] * bool(board.today and board.today.paused)]:
                insort(report.warnings.setdefault(warning, []), board.name)
            _add(
                report,
                board.name,
                await board.request("GET", f"/report?since={quote(report.since.isoformat())}", TeamReport),
            )
        except ProtoagentError as error:
            too_old = error.code == "no_board" and not board.error
            report.errors[board.name] = f"{board.name} does not report merges or spend." if too_old else error.detail

    async def _add_disposed(self, report: Report) -> None:
        for team_id in disposed_since(self._archives, report.since):
            team = self._archives.by_id[team_id].team
            try:
                _add(report, team, await archived_report(self._archives, team_id, report.since))
            except StorageError as error:
                report.errors[team] = error.detail

    async def _add_work(self, report: Report, known: dict[str, BoardClient]) -> None:
        feed = self._host.activity
        events = await feed.after(await feed.last_before(report.since), MOST_RELEASES, ["released"])
        report.released = [Released(board=it.board, at=it.time, **it.data) for it in events]
        try:
            graph, mirrors = await self._links.read(), mirrors_of(known)
        except StorageError as error:
            report.errors[self._host.name] = error.detail
            return
        for node, reason in stranded(graph, mirrors).items():
            work = graph.held.get(node) or feature_at(graph, mirrors, node)
            title = work.title if work else node.feature
            report.stranded.append(Stranded(board=node.board, id=node.feature, title=title, reason=reason))


def _add(report: Report, board: str, team: TeamReport) -> None:
    report.merged += [Row(board=board, **dict(it)) for it in team.merged]
    report.reverted += [Row(board=board, **dict(it)) for it in team.reverted]
    report.spend += team.spend
