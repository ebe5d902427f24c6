"""Making one edit of the plan take effect: on disk, and on the boards whose features it holds."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from protoagent.sdk import BadInput, PeerError, ProtoagentError

from ..boards.client import BoardClient
from ..boards.directory import Boards, Mirrors, find_board, mirrors_of, sync_all
from . import editing
from .arguments import Entry, PlanEdit
from .autodispatch import Autodispatcher
from .draft import Draft
from .graph import Graph
from .holder import Holder
from .link_store import LinkStore
from .records import NO_BLOCKER, Node, WorkItem

BLOCKER_READ_S = 1


@dataclass(frozen=True)
class Waiting:
    """An entry of an edit, with its names looked up."""

    node: Node
    blockers: list[Node]
    entry: Entry


@dataclass
class Edited:
    graph: Graph
    """As the edit leaves it."""
    links: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    dropped: list[WorkItem] = field(default_factory=list)
    waiters: list[Node] = field(default_factory=list)
    mirrors: Mirrors = field(default_factory=dict)
    """Only of the boards that were read for it."""


class Planner:
    def __init__(self, name: str, boards: Boards, links: LinkStore, sender: Autodispatcher, holder: Holder) -> None:
        self._name = name
        self._boards = boards
        self._links = links
        self._sender = sender
        self._holder = holder

    async def edit(self, asked: PlanEdit, *, dry_run: bool = False) -> Edited:
        """A dry run edits a copy of the graph, and tells no team."""
        known = await self._boards.all()
        board_name = cache(lambda typed: find_board(known, typed).name)

        def node(typed: str, *, any_board: bool = False) -> Node:
            board, _, feature = map(str.strip, typed.partition(":"))
            gone = any_board and board.lower() not in map(str.lower, known)
            return Node(board if gone else board_name(board), feature)

        def blocker(typed: str) -> Node:
            return gone if (gone := node(typed, any_board=True)) in self._links.archived else node(typed)

        waiting = [Waiting(node(f"{it.board}:{it.label}"), list(map(blocker, it.blockers)), it) for it in asked.items]
        dropped = [node(it, any_board=True) for it in asked.drop]
        if not dry_run:
            named = (*(it.node for it in waiting), *dropped)
            await self._sender.settle([it for it in named if it.board in known], known)
        graph = await self._links.read()
        unlinked = [link.waiter for link in map(graph.links.get, asked.remove) if link]
        mirrors = await self._read_boards(graph, waiting, unlinked, known)

        def change(draft: Draft) -> Edited:
            return apply_edit(draft, mirrors, self._name, waiting, asked.remove, dropped)

        if dry_run:
            return change(Draft(Graph(graph.everything(), graph.archived)))
        edited = await self._links.edit(change)
        await self._put_in_force(edited.waiters, known)
        return edited

    async def _read_boards(
        self, graph: Graph, waiting: list[Waiting], unlinked: list[Node], known: Mapping[str, BoardClient]
    ) -> Mirrors:
        """A feature cannot be held unless its team answers. A blocker's board that is slow counts as last read."""
        features = [
            it for it in waiting if it.node not in graph.held and (it.node in graph.items or not it.entry.title)
        ]
        to_hold = {it.node.board for it in features if not it.entry.advisory}
        named = {it.node.board for it in waiting} | {blocker.board for it in waiting for blocker in it.blockers}
        named |= graph.blocker_boards([*(it.node for it in waiting), *unlinked])

        async def sync(board: BoardClient) -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(None if board.name in to_hold else BLOCKER_READ_S):
                    await board.sync()

        await asyncio.gather(*(sync(known[name]) for name in named if name in known))
        for board in (known[name] for name in sorted(to_hold) if known[name].error):
            raise PeerError(
                f"{board.name} must answer for one of its features to be held, so nothing was linked: {board.error} "
                "Try again, or make the link advisory (--advisory).",
                code="peer_unreachable",
            )
        return {name: features if name in named else None for name, features in mirrors_of(known).items()}

    async def _put_in_force(self, waiters: list[Node], known: Mapping[str, BoardClient]) -> None:
        """An item may have begun to be sent while the edit was being made, so it is settled once more."""
        try:
            await self._sender.settle([it for it in waiters if it.board in known], known)
            graph = await self._links.read()
            held = [it for it in dict.fromkeys(map(graph.resolve, waiters)) if it in graph.holds and it.board in known]
            await sync_all(known[name] for name in {it.board for it in held})
            await asyncio.gather(*(self._tell(node, known) for node in held))
        except ProtoagentError as error:
            problem = f"The edit is stored, but a team has not taken its hold yet, and is asked again: {error.detail}"
            raise PeerError(problem, code="hold_pending") from None

    async def _tell(self, node: Node, known: Mapping[str, BoardClient]) -> None:
        with suppress(BadInput):  # It has just merged, which the caller is warned of.
            await self._holder.tell(node, known)


def apply_edit(
    draft: Draft, mirrors: Mirrors, pm_name: str, waiting: list[Waiting], remove: list[str], drop: list[Node]
) -> Edited:
    """Items go in before links, so that an entry may name a label that comes later."""
    graph, edited = draft.graph, Edited(draft.graph, mirrors=mirrors)
    unlinked = [editing.remove_link(draft, link_id) for link_id in dict.fromkeys(remove)]
    edited.dropped = [editing.drop_item(draft, node) for node in dict.fromkeys(drop)]
    for it in waiting:
        if it.entry.title:
            editing.replace_spec(draft, it.node, it.blockers, it.entry.work)
            editing.hold_work(draft, mirrors, pm_name, it.node, it.entry.work)
        elif it.entry.work and it.node in graph.held:
            editing.edit_item(draft, it.node, it.entry.work)
    for it in waiting:
        entry = it.entry
        links = [
            editing.add_link(draft, it.node, blocker, entry.note, advisory=entry.advisory, until=entry.until or None).id
            for blocker in it.blockers or [NO_BLOCKER] * bool(entry.until)
        ]
        others = {link.id for link in graph.links_from(it.node)}.difference(links) if entry.replace else set()
        unlinked += [editing.remove_link(draft, link_id) for link_id in sorted(others)]
        edited.links += links
    edited.links = [it for it in dict.fromkeys(edited.links) if it in graph.links]
    edited.removed = [link.id for link in unlinked]
    waiters = dict.fromkeys([*(it.node for it in waiting), *(link.waiter for link in unlinked)])
    edited.waiters = list(map(graph.resolve, waiters))
    editing.finish(draft, mirrors)
    return edited
