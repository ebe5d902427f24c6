"""A bound on how many jobs of one kind run at once, shared fairly between their owners."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager


class Slots:
    """Owners that wait are served in turn, and each owner's jobs in the order they came. No size is no bound."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size
        self.in_use = 0
        self._queues: dict[str, deque[asyncio.Future[None]]] = {}
        """The owners that wait. The first is served next, and then goes to the back."""

    @property
    def waiting(self) -> int:
        return sum(map(len, self._queues.values()))

    def resize(self, size: int | None) -> None:
        """Jobs that have a slot keep it, even if there are then more of them than `size`."""
        self.size = size
        self._hand_out()

    @asynccontextmanager
    async def take(self, owner: str, on_wait: Callable[[], Awaitable[None]] | None = None) -> AsyncIterator[None]:
        """Hold a slot for the length of the block. `on_wait` is awaited once, if none is free at first."""
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._queues.setdefault(owner, deque()).append(granted)
        self._hand_out()
        try:
            if on_wait and not granted.done():
                await on_wait()
            await asyncio.shield(granted)  # Shielded, so that a future is done only if it was given a slot.
            yield
        finally:
            if granted.done():
                self.in_use -= 1
                self._hand_out()
            else:
                self._queues[owner].remove(granted)
                if not self._queues[owner]:
                    del self._queues[owner]

    def _hand_out(self) -> None:
        while self._queues and (self.size is None or self.in_use < self.size):
            owner = next(iter(self._queues))
            queue = self._queues.pop(owner)
            queue.popleft().set_result(None)
            self.in_use += 1
            if queue:
                self._queues[owner] = queue
