"""The graph of work for async callers: always as it is on disk, and changed by one whole edit at a time."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from protoagent.sdk import Conflict, Host, Signal, StorageError

from ...project_board.api import Brief
from .draft import Draft
from .files import LinkFiles
from .graph import Graph
from .records import Change, Node

T = TypeVar("T")


class LinkStore:
    def __init__(self, host: Host) -> None:
        self.changed = Signal()
        self.archived: Mapping[Node, Brief] = {}
        self.archived_repos: Mapping[Node, str] = {}
        self.closed: set[str] = set()
        """Teams that are being disposed of. No more work may be held for them."""
        self._host = host
        self._files = LinkFiles(host.root, host.name)
        self._graph: Graph | None = None
        self._lock = asyncio.Lock()
        self._touched: set[Node] | None = None

    async def read(self) -> Graph:
        """It is shared, and later edits change it in place. It never shows an edit that is not on disk."""
        async with self._lock:
            return await self._current()

    async def edit(self, change: Callable[[Draft], T]) -> T:
        """All of it is on disk when this returns. If `change` raises, nothing has changed."""
        return await asyncio.shield(self._edit(change))

    def take_touched(self) -> set[Node] | None:
        """What has been edited since the last call; None if anything may have been."""
        touched, self._touched = self._touched, set()
        return touched

    async def close(self) -> None:
        async with self._lock:
            if self._graph and self._files.has_journal and not self._files.changed_outside:
                with suppress(StorageError):  # Nothing is lost: the next start replays the journal.
                    await asyncio.to_thread(self._files.rewrite, self._graph.everything(), self._files.boards)

    async def _edit(self, change: Callable[[Draft], T]) -> T:
        async with self._lock:
            graph, names = await self._current(), await self._names()
            draft = Draft(graph)
            try:
                result = change(draft)
                self._check_boards(draft, names)
            finally:
                touched, made = draft.touched(), draft.take_back()
            if made:
                if names != self._files.boards or not await asyncio.to_thread(self._files.append, made):
                    await asyncio.to_thread(self._rewrite, graph.everything(), made, names)
                graph.apply(made)
                if self._touched is not None:
                    self._touched |= touched
                self.changed.notify()
            return result

    def _rewrite(self, stored: Change, made: Change, names: dict[str, str]) -> None:
        (after := Graph(stored)).apply(made)
        self._files.rewrite(after.everything(), names)

    def _check_boards(self, draft: Draft, names: Mapping[str, str]) -> None:
        for board in {
            node.board for node, before in draft.items_before.items() if node in draft.graph.held and not before
        }:
            if board in self.closed or board not in names.values():
                raise Conflict(f"{board} is being disposed of, so no work is held for it.", code="disposing")

    async def _current(self) -> Graph:
        if self._graph is None or self._files.changed_outside:
            self._graph = None
            self._replace(await asyncio.to_thread(self._files.load))
        graph, names = self._graph, await self._names()
        assert graph
        if (graph.links or graph.items or graph.holds) and (self._files.boards != names or self._files.must_rewrite):
            renamed = {old: names[it] for it, old in self._files.boards.items() if names.get(it, old) != old}
            everything = _with_names(graph.everything(), renamed) if renamed else graph.everything()
            await asyncio.to_thread(self._files.rewrite, everything, names)
            if renamed:
                graph = self._replace(Graph(everything))
        return graph

    def _replace(self, graph: Graph) -> Graph:
        graph.archived, self._graph, self._touched = self.archived, graph, None
        self.changed.notify()
        return graph

    async def _names(self) -> dict[str, str]:
        return {agent.id: agent.name for agent in await self._host.fleet.agents()}


def _with_names(stored: Change, names: Mapping[str, str]) -> Change:
    def new(board: str) -> str:
        return names.get(board, board)

    return Change.model_construct(
        items=[it.changed(board=new(it.board)) for it in stored.items],
        links=[it.changed(from_board=new(it.from_board), to_board=new(it.to_board)) for it in stored.links],
        holds=[it.changed(board=new(it.board)) for it in stored.holds],
    )
