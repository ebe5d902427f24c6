"""The tools that report across boards: rollup and diff."""

from collections.abc import Collection, Iterator

from pydantic import Field

from protoagent.sdk import (
    Registry,
    StorageError,
    listed,
    news_of_turn,
)

from ...project_board.api import how_to_release
from ..boards.directory import Boards, mirrors_of, sync_all
from ..boards.tools import Name, SomeBoards
from ..teams.on_demand.last_changes import LastChanges
from ..work.link_store import LinkStore
from ..work.links import Graph
from ..work.plan import Mirrors, at_risk, awaited, awaiting_word, stranded
from .baselines import Diff
from .feed import diff_of
from .rollup import Rollup, Summaries, roll_up


class DiffArguments(SomeBoards):
    reader: Name = Field("default", description="Each reader has its own baseline.")


class ReportTools:
    def __init__(self, boards: Boards, links: LinkStore, diffs: LastChanges) -> None:
        self._boards = boards
        self._links = links
        self._diffs = diffs
        self._summaries = Summaries()

    def register(self, registry: Registry) -> None:
        registry.register_tool(self.portfolio_rollup, read_only=True)
        registry.register_tool(self.portfolio_diff)

    async def portfolio_rollup(self, args: SomeBoards) -> Rollup:
        """Count each board's lanes, and list only its blocked, critical-path and stuck features."""
        boards = await self._boards.pick(args.boards)
        try:  # The links come first, so that no feature which they name is newer than the mirrors.
            graph, warnings = await self._links.read(), []
        except StorageError as error:
            graph, warnings = Graph([]), [f"Links are left out of the critical path: {error.detail}"]
        await sync_all(boards)
        mirrors = mirrors_of(await self._boards.all()) if graph.links else {}
        waited_for = awaited(graph, mirrors)
        if not args.boards and (lost := stranded(graph, mirrors)):
            warnings.append(f"Held work has a dangling link, which the plan shows: {listed(map(str, lost), 5)}.")
        warnings += _about_endings(graph, mirrors, {it.name for it in boards})
        summaries = {it.name: self._summaries.of(it, waited_for.get(it.name, ())) for it in boards if not it.error}
        return roll_up(boards, summaries).model_copy(update={"warnings": warnings})

    async def portfolio_diff(self, args: DiffArguments) -> Diff:
        """Report which features merged, or were closed, reverted, blocked, added and so on, since the last diff."""
        if (news := news_of_turn.get()) is not None:  # A job's turn must not use up the changes that a person is due.
            return diff_of(news, args.boards)
        return await self._diffs.diff(args.boards, args.reader)


def _about_endings(graph: Graph, mirrors: Mirrors, boards: Collection[str]) -> Iterator[str]:
    if out := [f"{it.board}:{it.feature} on {it.blocker}" for it in at_risk(graph, mirrors) if it.board in boards]:
        yield f"Work went out on a merge that has been reverted: {listed(out, 5)}."
    if closed := [it for it in awaiting_word(graph, mirrors) if it.board in boards]:
        mend = how_to_release(closed[0].feature, closed[0].board)
        yield f"Held work waits for what was closed with its work unmerged: {listed(map(str, closed), 5)}. {mend}"
