"""What the plan's buttons will do, in the words that they say first. Pure."""

from functools import cache

from protoagent.sdk import counted, listed

from ...boards.directory import Mirrors
from ...work.diagram import box_of
from ...work.graph import Graph
from ...work.plan import describe, is_finished, standing
from ...work.records import Link, Node

MOST_NAMED = 5


class Effects:
    def __init__(self, graph: Graph, mirrors: Mirrors, *, following: bool) -> None:
        self._graph = graph
        self._mirrors = mirrors
        self._following = following
        self._unmet = cache(self._find_unmet)

    def of_removing(self, link: Link) -> str:
        waiter = self._graph.resolve(link.waiter)
        asked = f"Remove the link from {self._name(waiter)} to {describe(self._graph, link)}?"
        return f"{asked} {self.without(link)}"

    def without(self, link: Link) -> str:
        """What becomes of its waiter once this link no longer holds it."""
        graph, waiter = self._graph, self._graph.resolve(link.waiter)
        item = graph.held.get(waiter)
        if is_finished(graph, self._mirrors, waiter):
            return "The work has finished, so only the record goes."
        if link.advisory:
            return "It is only advice, so nothing else changes."
        if still := [text for link_id, text in self._unmet(waiter).items() if link_id != link.id]:
            return f"The work goes on waiting for {listed(still, MOST_NAMED)}."
        if item is None:
            held = waiter in graph.holds
            return (
                "Its hold is lifted at once, so its team may build and merge it." if held else "It holds nothing now."
            )
        if item.released or item.state == "sending":
            return "The work is on its way to its team either way."
        if len(graph.binding_links(waiter)) == 1:
            return "With no blocker left, the work stays held until you link, release or cancel it."
        if self._following and item.has_waited:
            return f"Its other links are satisfied, so the work is sent to {waiter.board} at once."
        return f"Its other links are satisfied, so the next autodispatch sends the work to {waiter.board}."

    def of_releasing(self, node: Node) -> str:
        if node in self._graph.held:
            asked = f"Send {self._name(node)} to its team now? It cannot be taken back."
        else:
            asked = f"Lift every PM's hold on {self._name(node)}? Its team may then build and merge it."
        if unmet := self._unmet(node):
            return f"{asked} It will not wait for {listed(unmet.values(), MOST_NAMED)}; its open links stay, as advice."
        return asked

    def of_cancelling(self, node: Node) -> str:
        asked = f"Cancel {self._name(node)}? Its spec and its links are deleted, and cannot be brought back."
        graph = self._graph
        waiters = {graph.resolve(it.waiter) for it in graph.links_to(node) if not it.advisory}
        if left := sorted(str(it) for it in waiters if not is_finished(graph, self._mirrors, it)):
            names = f"{counted(len(left), 'dependent')} ({listed(left, MOST_NAMED)})"
            return f"{asked} That strands {names}, which you must then relink, release or cancel."
        return asked

    def _find_unmet(self, waiter: Node) -> dict[str, str]:
        """By id, each link that holds it, in words."""
        graph, links = self._graph, self._graph.binding_links(waiter)
        return {it.id: describe(graph, it) for it in links if standing(graph, self._mirrors, it).status != "satisfied"}

    def _name(self, node: Node) -> str:
        return f'"{box_of(self._graph, self._mirrors, node).title}" ({node})'
