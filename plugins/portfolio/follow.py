"""`portfolio.follow`: hear of every change at once, put it in the feed, and release the work that it frees."""

import asyncio
import logging
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

from protoagent.sdk import Agent, Host, StorageError, Wakeup, cancel_all, listen

from .autodispatch import Autodispatcher, Failed, Release
from .board_client import BoardClient
from .boards import Boards, mirrors_of
from .feed import BoardFeed
from .link_store import LinkStore
from .plan import released

log = logging.getLogger(__name__)

LONGEST_RETRY_S = 15
DOWN_GRACE_S = 30  # A team that is starting or restarting is not news.


@dataclass
class _Retry:
    failures: int
    at: float


class Follower:
    """Keeps one waiting request open to each board. While none changes, it reads and writes no file."""

    def __init__(self, host: Host, boards: Boards, feed: BoardFeed) -> None:
        self._host = host
        self._boards = boards
        self._feed = feed
        self._following: dict[Agent, asyncio.Task[None]] = {}
        self._down_since: dict[BoardClient, float] = {}
        self._complaint = ""

    async def run(self) -> None:
        with listen(self._boards.changed, self._host.fleet.changed) as wakeup:
            try:
                while True:
                    known = await self._boards.all()
                    await self._follow(known)
                    await wakeup.wait(await self._report(known.values()))
            finally:
                await cancel_all(self._following.values())
                self._following.clear()

    async def _report(self, boards: Collection[BoardClient]) -> float | None:
        """Publish the news, and say how long until there may be more that no board will signal."""
        now = time.monotonic()
        self._down_since = {it: self._down_since.get(it, now) for it in boards if it.error}
        excused = {it: left for it, since in self._down_since.items() if (left := since + DOWN_GRACE_S - now) > 0}
        try:
            await self._feed.report([it for it in boards if it not in excused])
        except StorageError as error:  # The mirrors must stay current all the same, since held work depends on them.
            if error.detail != self._complaint:
                log.error("The feed is behind: %s", error.detail)
            self._complaint = error.detail
            return LONGEST_RETRY_S
        return min(excused.values(), default=None)

    async def _follow(self, wanted: Mapping[str, BoardClient]) -> None:
        """Keyed by the agent as a value, so a board whose URL or token changes is followed afresh."""
        clients = {client.agent: client for client in wanted.values()}
        await cancel_all(self._following.pop(agent) for agent in self._following.keys() - clients.keys())
        for agent, client in clients.items():
            if agent in self._following and self._following[agent].done():
                self._following.pop(agent).result()
            if agent not in self._following:
                self._following[agent] = asyncio.create_task(client.follow(), name=f"follow {agent.name}")


class Releaser:
    """Sends held work once the mirrors show that its last blocker has merged."""

    def __init__(self, host: Host, boards: Boards, links: LinkStore, autodispatcher: Autodispatcher) -> None:
        self._host = host
        self._boards = boards
        self._links = links
        self._autodispatcher = autodispatcher
        self._retries: dict[str, _Retry] = {}
        self._awaited: set[str] = set()

    async def run(self) -> None:
        with listen(self._links.changed, self._boards.changed, self._host.fleet.changed) as wakeup:
            while True:
                await wakeup.wait(await self._step(wakeup))

    async def _step(self, wakeup: Wakeup) -> float | None:
        """Start what is due, and say how long until the next retry."""
        graph, known = await self._links.read(), await self._boards.all()
        due = [graph.held[waiter] for waiter in released(graph, mirrors_of(known))]
        self._retries = {held.key: self._retries[held.key] for held in due if held.key in self._retries}
        now, waits = time.monotonic(), []
        for held in due:
            if (retry := self._retries.get(held.key)) and retry.at > now:
                waits.append(retry.at - now)
            elif held.key not in self._awaited:
                self._awaited.add(held.key)
                release = self._autodispatcher.release(held, known, confirm=True)
                release.add_done_callback(partial(self._ended, held.key, wakeup))
        return min(waits, default=None)

    def _ended(self, key: str, wakeup: Wakeup, release: Release) -> None:
        self._awaited.discard(key)
        if release.cancelled():
            return
        failures = self._retries[key].failures if key in self._retries else 0
        self._retries[key] = _Retry(min(failures + 1, 10), time.monotonic() + min(0.5 * 2**failures, LONGEST_RETRY_S))
        wakeup.set()
        if not isinstance(release.result(), Failed):
            del self._retries[key]
