"""What all teams of a process share when they use one token on one site: a queue, a rate limit and a poller."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from ..sites import Site
from .rate_limit import RateLimit

POLL_GAP_S = 0.05
LONGEST_POLL_SLEEP_S = 5


class Account:
    def __init__(self, site: Site) -> None:
        self.limit = RateLimit(site.name, site.limits)
        self._write_interval_s = site.write_interval_s
        self._next_write = 0.0
        self._requests, self._writes, self._polls = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()

    @asynccontextmanager
    async def turn(self, *, writes: bool) -> AsyncIterator[None]:
        """Requests go one at a time. A write that must wait lets reads go first."""
        async with AsyncExitStack() as stack:
            if writes:
                await stack.enter_async_context(self._writes)
                pause_s = self._next_write - time.monotonic()
                await asyncio.sleep(max(pause_s, self.limit.wait_s(time.time(), writes=True)))
            async with self._requests:
                await asyncio.sleep(self.limit.wait_s(time.time(), writes=writes))
                try:
                    yield
                finally:
                    self.limit.note_request(time.time(), writes=writes)
                    if writes:
                        self._next_write = time.monotonic() + self._write_interval_s

    async def wait_for_poll(self) -> None:
        """Repositories are polled in turn, behind the requests that wait, and more slowly as the limits draw near."""
        async with self._polls:
            await asyncio.sleep(POLL_GAP_S)  # So that the last one's poll has begun, and counts.
            while wait_s := self.limit.wait_for_poll_s(time.time()):
                await asyncio.sleep(min(wait_s, LONGEST_POLL_SLEEP_S))
            async with self._requests:
                pass


class Accounts:
    def __init__(self) -> None:
        self._accounts: dict[object, Account] = {}

    def of(self, site: Site) -> Account:
        key = (site.api_url, site.token.account, site.limits, site.write_interval_s)
        if key not in self._accounts:
            self._accounts[key] = Account(site)
        return self._accounts[key]
