"""Items, links and holds in memory, indexed so that changing or looking at one costs the same among any number."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from ...project_board.api import Brief
from .records import NO_BLOCKER, Change, Hold, Link, Node, WorkItem


class Check(NamedTuple):
    """Why a link's `until` was not met at the last try."""

    status: Literal["blocking", "unknown"]
    reason: str


class Graph:
    def __init__(self, stored: Change | None = None, archived: Mapping[Node, Brief] | None = None) -> None:
        self.items: dict[Node, WorkItem] = {}
        self.held: dict[Node, WorkItem] = {}
        """The items that are not known to be on their boards."""
        self.links: dict[str, Link] = {}
        self.holds: dict[Node, Hold] = {}
        self.archived = {} if archived is None else archived
        """The features of disposed teams, as they were last."""
        self.checks: dict[str, Check] = {}
        """By link. These are not stored."""
        self.send_failures: dict[str, str] = {}
        """By an item's key, why the last try to send it failed. These are not stored either."""
        self._from: dict[Node, dict[str, Link]] = {}
        self._to: dict[Node, dict[str, Link]] = {}
        self._labels: dict[Node, Node] = {}
        if stored:
            self.apply(stored)

    def resolve(self, node: Node) -> Node:
        """A label stands for the feature that was made from it, once there is one."""
        item = self.items.get(node)
        return Node(node.board, item.feature) if item and item.feature else node

    def item_of(self, node: Node) -> WorkItem | None:
        """By its label, or by the feature that was made from it."""
        return self.items.get(node) or self.items.get(self._labels.get(node, node))

    def links_from(self, node: Node) -> list[Link]:
        return self._under_either_name(self._from, node)

    def links_to(self, node: Node) -> list[Link]:
        return self._under_either_name(self._to, node)

    def binding_links(self, node: Node) -> list[Link]:
        return [link for link in self.links_from(node) if not link.advisory]

    def waiters(self) -> list[Node]:
        """Each once, as `resolve` names it."""
        return list(dict.fromkeys(map(self.resolve, (*self._from, *self.held, *self.holds))))

    def blocker_boards(self, waiters: Iterable[Node]) -> set[str]:
        return {link.to_board for it in waiters for link in self.links_from(it) if link.blocker != NO_BLOCKER}

    def everything(self) -> Change:
        items, links, holds = [*self.items.values()], [*self.links.values()], [*self.holds.values()]
        return Change(items=items, links=links, holds=holds)

    def apply(self, change: Change) -> None:
        for node in change.removed_items:
            self.set_item(node, None)
        for link_id in change.removed_links:
            self.set_link(link_id, None)
        for node in change.removed_holds:
            self.set_hold(node, None)
        for item in change.items:
            self.set_item(item.node, item)
        for link in change.links:
            self.set_link(link.id, link)
        for hold in change.holds:
            self.set_hold(hold.node, hold)

    def set_item(self, node: Node, item: WorkItem | None) -> None:
        if (old := self.items.get(node)) and self._labels.get(made := Node(node.board, old.feature or "")) == node:
            del self._labels[made]
        if item is None:
            self.items.pop(node, None)
        else:
            self.items[node] = item
        if item and item.feature:
            self._labels[Node(node.board, item.feature)] = node
        if item and item.state != "sent":
            self.held[node] = item
        else:
            self.held.pop(node, None)

    def set_link(self, link_id: str, link: Link | None) -> None:
        old = self.links.get(link_id)
        for index, end in ((self._from, "waiter"), (self._to, "blocker")):
            if old and (link is None or getattr(link, end) != getattr(old, end)):
                del index[getattr(old, end)][link_id]
                if not index[getattr(old, end)]:
                    del index[getattr(old, end)]
            if link:
                index.setdefault(getattr(link, end), {})[link_id] = link
        if link is None:
            self.links.pop(link_id, None)
            self.checks.pop(link_id, None)
        else:
            self.links[link_id] = link

    def set_hold(self, node: Node, hold: Hold | None) -> None:
        if hold is None:
            self.holds.pop(node, None)
        else:
            self.holds[node] = hold

    def _under_either_name(self, index: Mapping[Node, Mapping[str, Link]], node: Node) -> list[Link]:
        item = self.item_of(node)
        names = dict.fromkeys([item.node, self.resolve(item.node)]) if item else [node]
        return [link for name in names for link in index.get(name, {}).values()]
