"""What the PM does for its links by itself: it tries waits, keeps holds, and under `follow` sends held work.

It looks only at the waiters that an edit or a change on a board concerns.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from protoagent.sdk import Host, Wakeup, backoff, cancel_all, explained, listen

from ..boards.client import BoardClient
from ..boards.directory import Boards, Mirrors, mirrors_of
from ..boards.following import Following
from .autodispatch import Autodispatcher, Failed
from .graph import Graph
from .holder import Holder
from .link_store import LinkStore
from .plan import is_due, is_finished
from .records import Node
from .waits import Waits, due_checks

log = logging.getLogger(__name__)

Chore = Literal["send", "hold", "check"]
LONGEST_RETRY_S = 15
LONGEST_CHECK_S = 120


@dataclass
class _Retry:
    tries: int
    at: float
    problem: str


class Sequencer:
    def __init__(
        self, host: Host, boards: Boards, links: LinkStore, sender: Autodispatcher, holder: Holder, waits: Waits
    ) -> None:
        self._host = host
        self._boards = boards
        self._links = links
        self._sender = sender
        self._holder = holder
        self._waits = waits
        self._follow = boards.settings.follow
        self._to_look_at: set[Node] = set()
        self._running: dict[tuple[Chore, Node], asyncio.Task[str | None]] = {}
        self._retries: dict[tuple[Chore, Node], _Retry] = {}
        self._names: set[str] = set()
        self._needs: dict[Node, set[str]] = {}
        """Without `follow`: the boards that must be followed all the same, for each waiter's holds and waits."""
        self._needed: Counter[str] = Counter()

    async def run(self) -> None:
        signals = (self._links.changed, self._boards.changed, self._host.fleet.changed, self._host.approvals.changed)
        following = Following()
        with listen(*signals) as wakeup:
            try:
                while True:
                    graph, known = await self._links.read(), await self._boards.all()
                    self._look(graph, known, wakeup)
                    await following.only(known[name] for name in +self._needed if name in known)
                    await self._notice_answers(wakeup)
                    next_try = min(
                        (it.at for key, it in self._retries.items() if key not in self._running), default=None
                    )
                    await wakeup.wait(next_try and next_try - time.monotonic())
            finally:
                await cancel_all(self._running.values())
                await following.only([])

    def _look(self, graph: Graph, known: Mapping[str, BoardClient], wakeup: Wakeup) -> None:
        mirrors, now = mirrors_of(known), time.monotonic()
        nodes = self._concerned(graph, known) | {node for (_, node), it in self._retries.items() if it.at <= now}
        for node in sorted(nodes, key=lambda it: (graph.held[it].priority if it in graph.held else 0, it)):
            chores = set(self._chores(graph, mirrors, node))
            for chore in get_args(Chore):
                retry = self._retries.get(key := (chore, node))
                if chore not in chores:
                    self._retries.pop(key, None)
                elif key not in self._running and (retry is None or retry.at <= now):
                    self._running[key] = asyncio.create_task(self._do(chore, node, known), name=f"{chore} {node}")
                    self._running[key].add_done_callback(partial(self._ended, key, wakeup))
            if not self._follow:
                self._note_needs(graph, mirrors, node)

    def _concerned(self, graph: Graph, known: Mapping[str, BoardClient]) -> set[Node]:
        edited, moved = self._links.take_touched(), {name: it.take_moved() for name, it in known.items()}
        whole_boards = {name for name, ids in moved.items() if ids is None} | (self._names ^ known.keys())
        nodes, self._to_look_at, self._names = self._to_look_at, set(), set(known)
        if edited is None:
            return {*nodes, *graph.waiters(), *self._needs, *self._waits.questions}
        for node in edited:
            self._retries.pop(("check", graph.resolve(node)), None)
        if whole_boards:
            nodes |= {it.waiter for it in graph.links.values() if {it.from_board, it.to_board} & whole_boards}
            nodes |= {it for it in graph.holds if it.board in whole_boards}
        for node in (*edited, *(Node(name, it) for name, ids in moved.items() for it in ids or ())):
            nodes |= {node, *(link.waiter for link in graph.links_to(node))}
        return nodes | set(map(graph.resolve, nodes))

    def _chores(self, graph: Graph, mirrors: Mirrors, node: Node) -> Iterator[Chore]:
        item = graph.held.get(node)
        if item and (self._follow or item.released) and is_due(graph, mirrors, item, unasked=True):
            yield "send"
        if self._holder.is_behind(graph, mirrors, node):
            yield "hold"
        if node in self._waits.questions or (graph.resolve(node) == node and due_checks(graph, mirrors, node)):
            yield "check"

    async def _do(self, chore: Chore, node: Node, known: Mapping[str, BoardClient]) -> str | None:
        """Gives None if it is done, and else what is wrong, or nothing where that has been said or nothing is."""
        try:
            if chore == "hold":
                await self._holder.tell(node, known)
            elif chore == "check":
                await self._waits.check(node, known)
                return ""
            elif item := (await self._links.read()).held.get(node):
                outcome = await asyncio.shield(self._sender.release(item, known, unasked=True))
                return "" if isinstance(outcome, Failed) else None
        except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
            return explained(failure, f"The links of {node}").detail
        return None

    def _ended(self, key: tuple[Chore, Node], wakeup: Wakeup, task: asyncio.Task[str | None]) -> None:
        del self._running[key]
        earlier = self._retries.pop(key, _Retry(0, 0, ""))
        if not task.cancelled() and (problem := task.result()) is not None:
            if problem and problem != earlier.problem:
                log.warning("The links of %s are not in force yet: %s", key[1], problem)
            wait_s = backoff(earlier.tries + 1, 0.5, LONGEST_CHECK_S if key[0] == "check" else LONGEST_RETRY_S)
            self._retries[key] = _Retry(earlier.tries + 1, time.monotonic() + wait_s, problem)
        self._to_look_at.add(key[1])
        wakeup.set()

    async def _notice_answers(self, wakeup: Wakeup) -> None:
        asked = {node: set(ids) for node, ids in self._waits.questions.items() if ("check", node) not in self._running}
        still_open = {it.id for it in await self._host.approvals.pending()} if asked else set()
        for node in (node for node, ids in asked.items() if ids - still_open):
            self._retries.pop(("check", node), None)
            self._to_look_at.add(node)
            wakeup.set()

    def _note_needs(self, graph: Graph, mirrors: Mirrors, node: Node) -> None:
        self._needed.subtract(self._needs.pop(node, ()))
        links, is_held = graph.links_from(node), node in graph.held
        in_force = any(link.until or not (is_held or link.advisory) for link in links)
        if node in graph.holds or (in_force and graph.resolve(node) == node and not is_finished(graph, mirrors, node)):
            self._needs[node] = graph.blocker_boards([node]) | (set() if is_held else {node.board})
            self._needed.update(self._needs[node])
