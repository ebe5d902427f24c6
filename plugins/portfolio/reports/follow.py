"""`portfolio.follow`: hear of every change at once, and put it in the feed."""

import logging
import time
from collections.abc import Collection

from protoagent.sdk import Host, StorageError, listen

from ..boards.client import BoardClient
from ..boards.directory import Boards
from ..boards.following import Following
from .feed import BoardFeed

log = logging.getLogger(__name__)

LONGEST_RETRY_S = 15
DOWN_GRACE_S = 30  # A team that is starting or restarting is not news.


class Follower:
    """Keeps one waiting request open to each board. While none changes, it reads and writes no file."""

    def __init__(self, host: Host, boards: Boards, feed: BoardFeed) -> None:
        self._host = host
        self._boards = boards
        self._feed = feed
        self._following = Following()
        self._down_since: dict[BoardClient, float] = {}
        self._complaint = ""

    async def run(self) -> None:
        with listen(self._boards.changed, self._host.fleet.changed) as wakeup:
            try:
                while True:
                    known = await self._boards.all()
                    await self._following.only(known.values())
                    await wakeup.wait(await self._report(known.values()))
            finally:
                await self._following.only([])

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
