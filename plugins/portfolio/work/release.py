"""Under `portfolio.follow`, held work is sent as soon as its last blocker merges."""

import time
from dataclasses import dataclass
from functools import partial

from protoagent.sdk import Host, Wakeup, backoff, listen

from ..boards.directory import Boards, mirrors_of
from .autodispatch import Autodispatcher, Failed, Release
from .link_store import LinkStore
from .plan import released

LONGEST_RETRY_S = 15


@dataclass
class _Retry:
    failures: int
    at: float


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
        failures = 1 + (self._retries[key].failures if key in self._retries else 0)
        self._retries[key] = _Retry(failures, time.monotonic() + backoff(failures, 0.5, LONGEST_RETRY_S))
        wakeup.set()
        if not isinstance(release.result(), Failed):
            del self._retries[key]
