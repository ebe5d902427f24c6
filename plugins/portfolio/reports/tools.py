"""The tools that report across boards: rollup and diff."""

from collections.abc import Collection, Iterator

from pydantic import Field

from protoagent.sdk import (
    Registry,
    StorageError,
    listed,
    news_of_turn,
)

from ..boards.directory import Boards, Mirrors, mirrors_of, sync_all
from ..boards.tools import Name, SomeBoards
from ..work.graph import Graph
from ..work.link_store import LinkStore
from ..work.plan import at_risk, awaited, stranded
from .baselines import Diff
from .feed import diff_of
from .last_changes import LastChanges
from .rollup import Rollup, Summaries, roll_up

MOST_WARNINGS = 5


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
        """Count each board's lanes, and list only its blocked, critical-path, stuck and offered features."""
        boards = await self._boards.pick(args.boards)
        try:  # The links come first, so that no feature which they name is newer than the mirrors.
            graph, warnings = await self._links.read(), []
        except StorageError as error:
            graph, warnings = Graph(), [f"Links are left out of the critical path: {error.detail}"]
        await sync_all(boards)
        mirrors = mirrors_of(await self._boards.all()) if graph.links or graph.held else {}
        waited_for = awaited(graph, mirrors)
        warnings += _about_links(graph, mirrors, {it.name for it in boards})
        summaries = {it.name: self._summaries.of(it, waited_for.get(it.name, ())) for it in boards if not it.error}
        return roll_up(boards, summaries).model_copy(update={"warnings": warnings})

    async def portfolio_diff(self, args: DiffArguments) -> Diff:
        """Report which features merged, or were closed, reverted, blocked, added and so on, since the last diff."""
        if (news := news_of_turn.get()) is not None:  # A job's turn must not use up the changes that a person is due.
            return diff_of(news, args.boards)
        return await self._diffs.diff(args.boards, args.reader)


def _about_links(graph: Graph, mirrors: Mirrors, boards: Collection[str]) -> Iterator[str]:
    if out := [f"{it.board}:{it.feature} on {it.blocker}" for it in at_risk(graph, mirrors) if it.board in boards]:
        yield f"Work went out on a merge that has been reverted: {listed(out, 5)}."
    lost = [
        f"{node} is held. {reason}"
        for node, reason in stranded(graph, mirrors).items()
        if node.board in boards or node.board not in mirrors
    ]
    yield from lost[:MOST_WARNINGS]
    if lost[MOST_WARNINGS:]:
        yield f"{len(lost) - MOST_WARNINGS} more are held until a person acts; the plan lists them."
