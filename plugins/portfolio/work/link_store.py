"""Reading and changing portfolio_links.json."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from protoagent.sdk import Conflict, Document, Host, JsonFile, Signal

from ...project_board.api import Brief, fold_title
from .linking import add_link, held_key, mark_dispatched, remove_link, rename_boards
from .links import Graph, Link, Node


class LinkList(Document):
    links: list[Link] = []
    boards: dict[str, str] = {}
    """Each board's id, and the name under which the links know it. This is how a rename is noticed."""

    @classmethod
    def upgrade(cls, stored: Any) -> Any:
        return {"version": 1, "links": stored} if isinstance(stored, list) else stored


class LinkStore:
    def __init__(self, host: Host) -> None:
        self.changed = Signal()
        self.latest = Graph([])
        """The links as last read or changed here, which may be an instant ahead of the disk."""
        self.archived: Mapping[Node, Brief] = {}
        self.closed: set[str] = set()
        """Teams that are being disposed of. No more work may be held for them."""
        self._host = host
        self._file = JsonFile(host.root / "portfolio_links.json", LinkList)

    async def read(self) -> Graph:
        stored = await self._file.read()
        if stored.links and (stored.boards != await self._names() or self._lacks_keys(stored)):
            async with self._edit() as stored:
                pass
        return self._graph(stored)

    async def add(self, new: Link) -> Link:
        if new.spec:
            new = new.model_copy(update={"key": held_key(self._host.name, new.waiter, new.title)})
        async with self._edit() as stored:
            if new.spec and (new.from_board in self.closed or new.from_board not in stored.boards.values()):
                raise Conflict(f"{new.from_board} is being disposed of, so no work is held for it.", code="disposing")
            stored.links, link = add_link(self._graph(stored), new)
        return link

    async def remove(self, link_id: str) -> None:
        async with self._edit() as stored:
            stored.links = remove_link(self._graph(stored), link_id)

    async def record_dispatch(self, key: str, feature_id: str) -> None:
        async with self._edit() as stored:
            stored.links = mark_dispatched(stored.links, key, feature_id)

    @asynccontextmanager
    async def _edit(self) -> AsyncIterator[LinkList]:
        async with self._file.edit() as stored:
            names = await self._names()
            if renamed := {old: names[it] for it, old in stored.boards.items() if names.get(it, old) != old}:
                stored.links = rename_boards(stored.links, renamed)
            if self._lacks_keys(stored):
                stored.links = _with_keys(stored.links, self._host.name)
            stored.boards = names
            yield stored
            self._graph(stored)
        self.changed.notify()

    def _graph(self, stored: LinkList) -> Graph:
        if self.latest.links is not stored.links:
            self.latest = Graph(stored.links, self.archived)
        return self.latest

    def _lacks_keys(self, stored: LinkList) -> bool:
        return any(link.spec and not link.key for link in stored.links)

    async def _names(self) -> dict[str, str]:
        return {agent.id: agent.name for agent in await self._host.fleet.agents()}


def _with_keys(links: list[Link], pm_name: str) -> list[Link]:
    """Complete the links of a PM that kept no keys and sent work link by link: what it sent once is sent."""
    sent = {(link.waiter, fold_title(link.title)) for link in links if link.dispatched}
    completed = []
    for link in links:
        if link.spec and not link.key:
            title = link.title or link.from_feature
            dispatched = (link.waiter, fold_title(link.title)) in sent
            update = {"title": title, "key": held_key(pm_name, link.waiter, title), "dispatched": dispatched}
            link = link.model_copy(update=update)
        completed.append(link)
    return completed
