"""The tools that look across boards: rollup, diff, links, plan and autodispatch."""

import asyncio
from contextlib import suppress
from typing import Self

from pydantic import Field, model_validator

from protoagent.sdk import (
    Arguments,
    Model,
    NoArguments,
    Registry,
    StorageError,
    TextList,
    Word,
    listed,
    news_of_turn,
    omitted_if_empty,
)

from ..project_board.api import Criteria, Priority, Prose
from .autodispatch import Autodispatched, Autodispatcher
from .baselines import Diff
from .board_tools import Name, SomeBoards
from .boards import Boards, find_board, mirrors_of, sync_all
from .diagram import Diagram, make_diagram
from .feed import diff_of
from .link_store import LinkStore
from .links import Graph, Link
from .plan import Plan, awaited, make_plan, stranded, surprises
from .rollup import Rollup, Summaries, roll_up
from .teams.last_changes import LastChanges

LINK_CHECK_S = 1
_ENDS = ("from_board", "from_feature", "to_board", "to_feature")


class DiffArguments(SomeBoards):
    reader: Name = Field("default", description="Each reader has its own baseline.")


class LinkArguments(Arguments):
    from_board: Word = ""
    from_feature: Word = Field("", description="The feature that waits or, with title and spec, a label for it.")
    to_board: Word = ""
    to_feature: Word = Field("", description="The feature or label that must merge first.")
    note: Prose = ""
    title: Word = ""
    spec: Prose = ""
    acceptance_criteria: Criteria = ""
    files_to_modify: TextList = []
    priority: Priority = 2
    foundation: bool = False
    remove: Word = Field("", description="The id of a link to remove.")

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if self.remove:
            return self
        if missing := [end for end in _ENDS if not getattr(self, end)]:
            raise ValueError(f"a link needs {' and '.join(missing)}")
        if not (self.title and self.spec.strip()) and (
            self.title or self.spec or self.acceptance_criteria or self.files_to_modify
        ):
            raise ValueError("held work needs both a title and a spec")
        return self


class AutodispatchArguments(Arguments):
    dry_run: bool = False


class LinkRow(Model):
    id: str
    from_board: str
    from_feature: str
    to_board: str
    to_feature: str
    note: str
    title: str = omitted_if_empty(default="")
    planned: bool
    dispatched: bool
    dispatched_feature: str | None


class Linked(Model):
    link: LinkRow | None = omitted_if_empty(default=None)
    removed: str | None = omitted_if_empty(default=None)
    warnings: list[str] = omitted_if_empty(default_factory=list)


class FleetTools:
    def __init__(self, boards: Boards, links: LinkStore, diffs: LastChanges, autodispatcher: Autodispatcher) -> None:
        self._boards = boards
        self._links = links
        self._diffs = diffs
        self._autodispatcher = autodispatcher
        self._summaries = Summaries()

    def register(self, registry: Registry) -> None:
        for reader in (self.portfolio_rollup, self.portfolio_plan):
            registry.register_tool(reader, read_only=True)
        for writer in (self.portfolio_diff, self.portfolio_link, self.portfolio_autodispatch):
            registry.register_tool(writer)

    async def portfolio_rollup(self, args: SomeBoards) -> Rollup:
        """Count each board's lanes, and list only its blocked, critical-path and stuck features."""
        boards = await self._boards.pick(args.boards)
        try:  # The links come first, so that no feature which they name is newer than the mirrors.
            graph, warnings = await self._links.read(), []
        except StorageError as error:
            graph, warnings = Graph([]), [f"Links are left out of the critical path: {error.detail}"]
        await sync_all(boards)
        mirrors = mirrors_of(await self._boards.all()) if graph.waits else {}
        waited_for = awaited(graph, mirrors)
        if not args.boards and (lost := stranded(graph, mirrors)):
            warnings.append(f"Held work has a dangling link, which the plan shows: {listed(map(str, lost), 5)}.")
        summaries = {it.name: self._summaries.of(it, waited_for.get(it.name, ())) for it in boards if not it.error}
        return roll_up(boards, summaries).model_copy(update={"warnings": warnings})

    async def portfolio_diff(self, args: DiffArguments) -> Diff:
        """Report what merged, was blocked, unblocked, added, cancelled or removed since the last diff."""
        if (news := news_of_turn.get()) is not None:  # A job's turn must not use up the changes that a person is due.
            return diff_of(news, args.boards)
        return await self._diffs.diff(args.boards, args.reader)

    async def portfolio_link(self, args: LinkArguments) -> Linked:
        """Make from_feature wait for to_feature. With title and spec, the work is held until every blocker merges."""
        if args.remove:
            await self._links.remove(args.remove)
            return Linked(removed=args.remove)
        known = await self._boards.all()
        boards = {end: find_board(known, getattr(args, end)).name for end in ("from_board", "to_board")}
        link = await self._links.add(Link(id="", **args.model_dump(exclude={"remove"}) | boards))
        planned = bool(link.spec) or link.dispatched or link.waiter in self._links.latest.held
        linked, graph = Linked(link=LinkRow(**dict(link), planned=planned)), self._links.latest
        with suppress(TimeoutError):  # The link is stored, and advice is not worth a wait.
            async with asyncio.timeout(LINK_CHECK_S):
                names = {link.to_board} if planned else set(boards.values())
                await sync_all(client for name, client in known.items() if name in names)
            linked.warnings = list(surprises(graph, mirrors_of(known), link))
        return linked

    async def portfolio_plan(self, _: NoArguments) -> Plan:
        """Show every link's status, what is ready to dispatch, and what is blocked by what."""
        graph, known = await self._links.read(), await self._boards.all()
        names = {link.to_board for link in graph.links} | {it.board for it in graph.waits if it not in graph.held}
        boards = [client for name, client in known.items() if name in names]
        await sync_all(boards)
        errors = {board.name: board.error for board in boards if board.error}
        return make_plan(graph, mirrors_of(known)).model_copy(update={"errors": errors})

    async def diagram(self) -> Diagram:
        graph, known = await self._links.read(), await self._boards.all()
        names = {name for link in graph.links for name in (link.from_board, link.to_board)}
        await sync_all(client for name, client in known.items() if name in names)
        return make_diagram(graph, mirrors_of(known))

    async def portfolio_autodispatch(self, args: AutodispatchArguments) -> Autodispatched:
        """Create the held work whose blockers have all merged. It is safe to repeat."""
        return await self._autodispatcher.run(dry_run=args.dry_run)
