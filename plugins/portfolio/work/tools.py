"""The tools that link work, show the plan and send what is due."""

import asyncio
from collections.abc import Iterator
from typing import Any

from protoagent.sdk import Arguments, Model, NoArguments, Registry, omitted_if_empty

from ..boards.directory import Boards, mirrors_of, sync_all
from .arguments import EditPlanArguments, Entry, LinkArguments, PlanEdit, Wait
from .autodispatch import Autodispatched, Autodispatcher
from .diagram import Diagram, make_diagram
from .link_store import LinkStore
from .plan import is_due, is_waiting, why_stranded
from .planner import Edited, Planner
from .views import HeldWork, LinkPlan, LinkRow, held_work, link_row, link_warnings, make_plan
from .waits import Waits, due_checks

MOST_WARNINGS = 20


class AutodispatchArguments(Arguments):
    dry_run: bool = False


class Linked(Model):
    link: LinkRow | None = omitted_if_empty(default=None)
    links: list[LinkRow] = omitted_if_empty(default_factory=list)
    held: HeldWork | None = omitted_if_empty(default=None, description="The held work as it now stands.")
    holding: bool = omitted_if_empty(default=False, description="The waiter is now kept from starting or merging.")
    removed: str | None = omitted_if_empty(default=None)
    warnings: list[str] = omitted_if_empty(default_factory=list)


class PlanEdited(Model):
    links: list[str]
    removed: list[str]
    held: list[str]
    dropped: list[str]
    sending: list[str] = omitted_if_empty(default_factory=list, description="Held work that now goes out by itself.")
    due: list[str] = omitted_if_empty(default_factory=list, description="Held work that autodispatch would now send.")
    freed: list[str] = omitted_if_empty(default_factory=list, description="Features whose hold a dry run would lift.")
    warnings: list[str] = omitted_if_empty(default_factory=list)


class WorkTools:
    def __init__(
        self, boards: Boards, links: LinkStore, planner: Planner, sender: Autodispatcher, waits: Waits
    ) -> None:
        self._boards = boards
        self._links = links
        self._planner = planner
        self._sender = sender
        self._waits = waits

    def register(self, registry: Registry) -> None:
        registry.register_tool(self.portfolio_plan, read_only=True)
        registry.register_tool(self.portfolio_diagram, read_only=True, on_demand=True)
        for writer in (self.portfolio_link, self.portfolio_autodispatch):
            registry.register_tool(writer)
        registry.register_tool(self.portfolio_edit_plan, on_demand=True)

    async def portfolio_link(self, args: LinkArguments) -> Linked:
        """Make from_feature wait until its blockers merge. With title and spec, it is new work that is held here."""
        asked = PlanEdit(remove=[args.remove] if args.remove else [])
        blockers = [f"{args.to_board}:{args.to_feature}"] * bool(args.to_feature) + args.blockers
        if not args.remove:
            given: dict[str, Any] = {name: getattr(args, name) for name in Wait.model_fields} | {"blockers": blockers}
            asked.items = [Entry.model_construct(board=args.from_board, label=args.from_feature, **given)]
        edited = await self._planner.edit(asked)
        graph = edited.graph
        rows = [link_row(graph, graph.links[it]) for it in edited.links if it in graph.links]
        item = graph.held.get(edited.waiters[0])
        return Linked(
            link=next(iter(rows), None),
            links=rows,
            held=held_work(graph, edited.mirrors, item) if item else None,
            holding=bool(item) or edited.waiters[0] in graph.holds,
            removed=args.remove,
            warnings=_warnings(edited, asked),
        )

    async def portfolio_edit_plan(self, args: EditPlanArguments) -> PlanEdited:
        """Hold, link, unlink and drop any amount of work in one edit, all or nothing."""
        asked = args.edit()
        edited = await self._planner.edit(asked, dry_run=args.dry_run)
        graph, mirrors = edited.graph, edited.mirrors
        held = [graph.held[it] for it in edited.waiters if it in graph.held]
        due = [it for it in held if is_due(graph, mirrors, it, unasked=False)]
        sending = {it.node for it in due if it.released or (self._boards.settings.follow and it.has_waited)}
        on_hold = [it for it in edited.waiters if it in graph.holds and args.dry_run]
        return PlanEdited(
            links=edited.links,
            removed=edited.removed,
            held=[str(it.node) for it in held],
            dropped=[str(it.node) for it in edited.dropped],
            sending=[str(it.node) for it in due if it.node in sending],
            due=[str(it.node) for it in due if it.node not in sending],
            freed=[str(it) for it in on_hold if not is_waiting(graph, mirrors, it)],
            warnings=_warnings(edited, asked),
        )

    async def portfolio_plan(self, _: NoArguments) -> LinkPlan:
        """Show every link's status, the held work, what is ready to dispatch, and what is blocked by what."""
        graph, known = await self._links.read(), await self._boards.all()
        waiters = graph.waiters()
        names = {link.to_board for link in graph.links.values()} | {it.board for it in waiters if it not in graph.held}
        boards = [client for name, client in known.items() if name in names]
        await sync_all(boards)
        mirrors = mirrors_of(known)
        tagged = {graph.resolve(it.waiter) for it in graph.links.values() if it.until and it.until.tag}
        await asyncio.gather(
            *(self._waits.check(it, known, ["tag"]) for it in tagged if due_checks(graph, mirrors, it))
        )
        errors = {board.name: board.error for board in boards if board.error}
        return make_plan(await self._links.read(), mirrors_of(known)).model_copy(update={"errors": errors})

    async def portfolio_diagram(self, _: NoArguments) -> Diagram:
        """Give the plan as boxes and arrows, with the longest open chain."""
        graph, known = await self._links.read(), await self._boards.all()
        names = {name for link in graph.links.values() for name in (link.from_board, link.to_board)}
        await sync_all(client for name, client in known.items() if name in names)
        return make_diagram(graph, mirrors_of(known))

    async def portfolio_autodispatch(self, args: AutodispatchArguments) -> Autodispatched:
        """Create the held work whose blockers have all merged. It is safe to repeat."""
        return await self._sender.run(dry_run=args.dry_run)


def _warnings(edited: Edited, asked: PlanEdit) -> list[str]:
    found = list(dict.fromkeys(_all_warnings(edited, asked)))
    return found if len(found) <= MOST_WARNINGS else [*found[:MOST_WARNINGS], "The plan shows the rest."]


def _all_warnings(edited: Edited, asked: PlanEdit) -> Iterator[str]:
    graph, wanted_advice = edited.graph, any(it.advisory for it in asked.items)
    for link in filter(None, map(graph.links.get, edited.links)):
        yield from link_warnings(graph, edited.mirrors, link)
        if link.advisory and not wanted_advice:
            yield f"{link.from_board} cannot hold a feature, so this is only advice; upgrade that team."
    for dropped in (it.node for it in edited.dropped if it.node not in graph.held):
        for link in (it for it in graph.links_to(dropped) if not it.advisory):
            yield f"{link.waiter} waits for {dropped}, which is dropped; relink, release or cancel it."
    for node in edited.waiters:
        item = graph.held.get(node)
        if item and not item.has_waited and (reason := why_stranded(graph, edited.mirrors, node)):
            yield f"{node} is not sent by itself. {reason}"
