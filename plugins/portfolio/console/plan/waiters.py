"""The plan as the console lists it: each piece of work once, with all that it waits for. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal, get_args

from ...boards.directory import Mirrors
from ...campaigns.running.waiting import BOARD as CAMPAIGN_BOARD
from ...work.diagram import Box, box_of, make_diagram
from ...work.graph import Graph
from ...work.plan import Standing, at_risk, due, is_due, is_finished, standing, why_stranded
from ...work.records import NO_BLOCKER, Link, Node, WorkItem

Kind = Literal["at_risk", "stranded", "not_sent", "due", "waiting", "settled"]
"""In the order in which they are listed. `settled` work has nothing left to wait for, or has finished."""
KINDS: tuple[Kind, ...] = get_args(Kind)
NEED_A_PERSON: tuple[Kind, ...] = ("at_risk", "stranded", "not_sent")


@dataclass(frozen=True)
class LinkState:
    link: Link
    blocker: Box | None
    """None if it waits only for a command or a person."""
    now: Standing

    @property
    def is_met(self) -> bool:
        return self.now.status == "satisfied"


@dataclass(frozen=True)
class WaiterState:
    node: Node
    box: Box
    item: WorkItem | None
    """The work, while it is held."""
    on_hold: bool
    """It is on its board, where its team holds it."""
    links: list[LinkState]
    kind: Kind
    reason: str
    """Why it needs a person."""

    @property
    def is_held(self) -> bool:
        return bool(self.item) or self.on_hold

    @property
    def campaign(self) -> str:
        """The name of the campaign, if this is a step's wait and no work."""
        return self.node.feature.partition("/")[0] if self.node.board == CAMPAIGN_BOARD else ""

    @property
    def boxes(self) -> list[Box]:
        return [self.box, *(it.blocker for it in self.links if it.blocker)]

    def matches(self, words: Iterable[str]) -> bool:
        """Each word, in lower case, is somewhere in its own name, title or spec, or in its links or their blockers."""
        texts = [f"{it.board}:{it.feature} {it.title}" for it in self.boxes]
        texts += [f"{it.link.id} {it.link.note}" for it in self.links]
        text = " ".join([*texts, self.item.spec if self.item else ""]).casefold()
        return all(word in text for word in words)


class Waiters:
    def __init__(self, graph: Graph, mirrors: Mirrors) -> None:
        self._graph = graph
        self._mirrors = mirrors
        self._reverted = {Node(it.board, it.feature): it.blocker for it in at_risk(graph, mirrors)}

    def all(self) -> list[WaiterState]:
        """What needs a person comes first, then what is due, then the rest in the order of building."""
        found = [self.one(node) for node in self._graph.waiters()]
        unmet = make_diagram(self._graph, self._mirrors, open_links(found, met=False))
        depths = {Node(it.board, it.feature): it.depth for it in unmet.boxes}
        return sorted(found, key=lambda it: (KINDS.index(it.kind), depths.get(it.node, 0), self._priority(it), it.node))

    def of_concern(self) -> list[WaiterState]:
        """Those that may be at risk, due or not sent. It costs far less than `all`."""
        boardless = (it for it in self._graph.held if it.board not in self._mirrors)
        nodes = (*self._reverted, *(item.node for item in due(self._graph, self._mirrors)), *boardless)
        return list(map(self.one, dict.fromkeys(nodes)))

    def one(self, node: Node) -> WaiterState:
        graph, mirrors = self._graph, self._mirrors
        links = [self._link_state(it) for it in graph.links_from(node)]
        feature = (mirrors.get(node.board) or {}).get(node.feature)
        on_hold = not is_finished(graph, mirrors, node) and (node in graph.holds or bool(feature and feature.holds))
        kind, reason = self._kind(node, links)
        return WaiterState(node, box_of(graph, mirrors, node), graph.held.get(node), on_hold, links, kind, reason)

    def _link_state(self, link: Link) -> LinkState:
        graph, mirrors = self._graph, self._mirrors
        blocker = None if link.blocker == NO_BLOCKER else box_of(graph, mirrors, graph.resolve(link.blocker))
        return LinkState(link, blocker, standing(graph, mirrors, link))

    def _kind(self, node: Node, links: list[LinkState]) -> tuple[Kind, str]:
        graph, mirrors, item = self._graph, self._mirrors, self._graph.held.get(node)
        if blocker := self._reverted.get(node):
            return "at_risk", f"It went out before {blocker} was reverted. Check it, and then remove that link."
        if is_finished(graph, mirrors, node):
            return "settled", ""
        if (item or node in graph.holds) and (reason := why_stranded(graph, mirrors, node)):
            return "stranded", reason
        if item and node.board not in mirrors:
            return "not_sent", f"{node.board} has left the fleet. Add it again under that name, or cancel this."
        if item and is_due(graph, mirrors, item, unasked=False):
            failure = graph.send_failures.get(item.key, "")
            return "not_sent" if failure else "due", failure
        return "settled" if all(it.is_met for it in links) else "waiting", ""

    @staticmethod
    def _priority(waiter: WaiterState) -> int:
        return waiter.item.priority if waiter.item else 0


def open_links(waiters: Iterable[WaiterState], *, met: bool) -> list[Link]:
    """The links of work that is not settled, with or without those that are met."""
    unsettled = (it for it in waiters if it.kind != "settled" and not it.campaign)
    return [it.link for waiter in unsettled for it in waiter.links if met or not it.is_met]


def links_around(graph: Graph, node: Node, most: int) -> tuple[list[Link], bool]:
    """The links that lead to and from a node, the nearest first; and whether there are more than `most`."""
    found: dict[str, Link] = {}
    ahead = behind = [node]
    while (ahead or behind) and len(found) <= most:
        to_blockers = [link for it in behind for link in graph.links_from(it) if link.id not in found]
        to_waiters = [link for it in ahead for link in graph.links_to(it) if link.id not in found]
        found |= {link.id: link for link in (*to_blockers, *to_waiters)}
        behind = [it.blocker for it in to_blockers if it.blocker != NO_BLOCKER]
        ahead = [it.waiter for it in to_waiters if it.from_board != CAMPAIGN_BOARD]
    drawn = (it for it in islice(found.values(), most) if it.from_board != CAMPAIGN_BOARD)
    return list(drawn), len(found) > most
