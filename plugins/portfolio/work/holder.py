"""Making links hold features that are on a board already.

The team keeps a hold until it is told to lift it, so a hold outlasts the PM's absence. Only a link that is seen to be
satisfied, or that a person removed, lifts one.
"""

import asyncio
from collections.abc import Mapping
from weakref import WeakValueDictionary

from protoagent.sdk import BadInput, NotFound, PeerError

from ...project_board.api import PmHold
from ..boards.client import BoardClient
from ..boards.directory import Mirrors, mirrors_of
from .draft import Draft
from .editing import new_hold
from .graph import Graph
from .link_store import LinkStore
from .plan import reason_to_hold
from .records import Hold, Link, Node
from .shipped import as_shipped, done_blockers, read_blockers


class Holder:
    def __init__(self, links: LinkStore) -> None:
        self._links = links
        self._told: dict[Hold, str] = {}
        self._turns: WeakValueDictionary[Node, asyncio.Lock] = WeakValueDictionary()

    def is_behind(self, graph: Graph, mirrors: Mirrors, node: Node) -> bool:
        """Whether the feature's team must be told something."""
        features, hold = mirrors.get(node.board), graph.holds.get(node)
        if features is None or (hold is None and node in graph.held):
            return False
        feature, reason = features.get(node.feature), _reason(graph, mirrors, node)
        if not reason or feature is None or feature.finished:
            return hold is not None and not reason
        return hold is None or hold.id not in feature.holds or self._told.get(hold) != reason

    async def tell(self, node: Node, known: Mapping[str, BoardClient]) -> None:
        """Bring the team's hold on the feature in line with its links."""
        async with self._turns.setdefault(node, asyncio.Lock()):
            graph = await self._links.read()
            if not _reason(graph, mirrors_of(known), node):  # A hold is not lifted on what may be old news.
                await read_blockers(graph, known, [node])
            graph, mirrors = await self._links.read(), mirrors_of(known)
            if not self.is_behind(graph, mirrors, node):
                return
            links, reason = graph.links_from(node), _reason(graph, mirrors, node)
            done = done_blockers(graph, mirrors, node)
            hold = graph.holds.get(node) or await self._links.edit(lambda draft: _hold_of(draft, node))
            shipped = None if reason else await as_shipped(done, known, self._links.archived_repos)
            try:
                await known[node.board].hold(node.feature, PmHold(id=hold.id, reason=reason), shipped)
            except PeerError as error:
                if error.code != "no_board":
                    raise
                await self._links.edit(lambda draft: _only_advise(draft, node))
                return
            except (NotFound, BadInput):  # The feature has gone or has just merged, so no hold is left to lift.
                if reason:
                    raise
            self._told[hold] = reason
            if not reason:
                await self._links.edit(lambda draft: _forget_unless_relinked(draft, node, links))
                del self._told[hold]


def _reason(graph: Graph, mirrors: Mirrors, node: Node) -> str:
    is_label = node in graph.held or graph.resolve(node) != node
    return "" if is_label else reason_to_hold(graph, mirrors, node, holding=node in graph.holds)


def _hold_of(draft: Draft, node: Node) -> Hold:
    draft.set_hold(node, hold := draft.graph.holds.get(node) or new_hold(node))
    return hold


def _only_advise(draft: Draft, node: Node) -> None:
    """Its team cannot hold a feature."""
    for link in draft.graph.binding_links(node):
        draft.put_link(link.changed(advisory=True))
    draft.set_hold(node, None)


def _forget_unless_relinked(draft: Draft, node: Node, links: list[Link]) -> None:
    if draft.graph.links_from(node) == links:
        draft.set_hold(node, None)
