"""The boards as the pages draw them."""

import asyncio
import time

from ..boards.client import BoardClient
from ..boards.directory import Boards

POLL_S = 2
SLOW_S = 0.5


class BoardReads:
    def __init__(self, boards: Boards, *, following: bool) -> None:
        self._boards = boards
        self.following = following
        self._reads: dict[BoardClient, tuple[float, asyncio.Task[None]]] = {}

    async def current(self) -> dict[str, BoardClient]:
        """Followed mirrors are current already. Others are read now, and a slow one is drawn when it answers."""
        known, now = await self._boards.all(), time.monotonic()
        self._reads = {it: self._reads[it] for it in known.values() if it in self._reads}
        started = []
        for board in known.values():
            last = self._reads.get(board)
            if last is None or (not self.following and last[1].done() and now - last[0] > POLL_S / 2):
                board.wants_today = not self.following
                started.append(asyncio.create_task(board.sync(), name=f"read {board.name}"))
                self._reads[board] = now, started[-1]
        if started:
            await asyncio.wait(started, timeout=SLOW_S)
        return known
