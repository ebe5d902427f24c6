"""An edit of the graph that is under way."""

from collections.abc import Mapping
from typing import TypeVar

from .graph import Graph
from .records import Change, Hold, Link, Node, WorkItem

K = TypeVar("K")
V = TypeVar("V")


class Draft:
    """It changes the graph itself, so that each step sees those before it, and remembers how to take that back.

    Nothing may be awaited between its first change and `take_back`.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.items_before: dict[Node, WorkItem | None] = {}
        self.links_before: dict[str, Link | None] = {}
        self.holds_before: dict[Node, Hold | None] = {}

    def put_item(self, item: WorkItem) -> WorkItem:
        self.items_before.setdefault(item.node, self.graph.items.get(item.node))
        self.graph.set_item(item.node, item)
        return item

    def remove_item(self, node: Node) -> None:
        self.items_before.setdefault(node, self.graph.items.get(node))
        self.graph.set_item(node, None)

    def put_link(self, link: Link) -> Link:
        self.links_before.setdefault(link.id, self.graph.links.get(link.id))
        self.graph.set_link(link.id, link)
        return link

    def remove_link(self, link_id: str) -> None:
        self.links_before.setdefault(link_id, self.graph.links.get(link_id))
        self.graph.set_link(link_id, None)

    def set_hold(self, node: Node, hold: Hold | None) -> None:
        self.holds_before.setdefault(node, self.graph.holds.get(node))
        self.graph.set_hold(node, hold)

    def changed_links(self) -> list[Link]:
        """Those that are new or different."""
        return _difference(self.links_before, self.graph.links)[0]

    def touched(self) -> set[Node]:
        """The items and waiters whose own records or links it has changed."""
        links = (it for key, old in self.links_before.items() for it in (old, self.graph.links.get(key)) if it)
        return {*self.items_before, *self.holds_before, *(link.waiter for link in links)}

    def take_back(self) -> Change:
        """Leave the graph as it was, and give the change that would make it as it is now."""
        graph = self.graph
        items, removed_items = _difference(self.items_before, graph.items)
        links, removed_links = _difference(self.links_before, graph.links)
        holds, removed_holds = _difference(self.holds_before, graph.holds)
        for node, item in reversed(self.items_before.items()):
            graph.set_item(node, item)
        for link_id, link in self.links_before.items():
            graph.set_link(link_id, link)
        for node, hold in self.holds_before.items():
            graph.set_hold(node, hold)
        return Change.model_construct(
            items=items,
            links=links,
            holds=holds,
            removed_items=removed_items,
            removed_links=removed_links,
            removed_holds=removed_holds,
        )


def _difference(before: Mapping[K, V | None], now: Mapping[K, V]) -> tuple[list[V], list[K]]:
    put = [now[key] for key, old in before.items() if key in now and now[key] != old]
    return put, [key for key, old in before.items() if old is not None and key not in now]
