"""The tools for work that waits: link, plan and autodispatch."""

import asyncio
from contextlib import suppress
from typing import Self

from pydantic import Field, model_validator

from protoagent.sdk import (
    Arguments,
    Model,
    NoArguments,
    Registry,
    TextList,
    Word,
    omitted_if_empty,
)

from ...project_board.api import Criteria, Priority, Prose
from ..boards.directory import Boards, find_board, mirrors_of, sync_all
from .autodispatch import Autodispatched, Autodispatcher
from .diagram import Diagram, make_diagram
from .link_store import LinkStore
from .links import Link
from .plan import LinkPlan, link_warnings, make_plan

LINK_CHECK_S = 1
_ENDS = ("from_board", "from_feature", "to_board", "to_feature")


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


class WorkTools:
    def __init__(self, boards: Boards, links: LinkStore, autodispatcher: Autodispatcher) -> None:
        self._boards = boards
        self._links = links
        self._autodispatcher = autodispatcher

    def register(self, registry: Registry) -> None:
        registry.register_tool(self.portfolio_plan, read_only=True)
        for writer in (self.portfolio_link, self.portfolio_autodispatch):
            registry.register_tool(writer)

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
            linked.warnings = list(link_warnings(graph, mirrors_of(known), link))
        return linked

    async def portfolio_plan(self, _: NoArguments) -> LinkPlan:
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
