"""Waking and supervising background tasks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from protoagent.basics.errors import explained

log = logging.getLogger(__name__)

RESTART_DELAY_S = 5


class Wakeup:
    """One listener's view of some signals. A signal sent while it is busy ends its next wait at once."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def set(self) -> None:
        self._event.set()

    async def wait(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        self._event.clear()


class Signal:
    """Tells any number of listeners that something changed."""

    def __init__(self) -> None:
        self.listeners: set[Wakeup] = set()

    def notify(self) -> None:
        for listener in self.listeners:
            listener.set()


@contextmanager
def listen(*signals: Signal) -> Iterator[Wakeup]:
    """A `Wakeup` that hears these signals for the length of the block."""
    wakeup = Wakeup()
    for signal in signals:
        signal.listeners.add(wakeup)
    try:
        yield wakeup
    finally:
        for signal in signals:
            signal.listeners.discard(wakeup)


def backoff(failures: int, first_s: float, longest_s: float) -> float:
    """The seconds to wait after `failures` failures in a row: `first_s` after one, doubling up to `longest_s`."""
    return min(first_s * 2.0 ** min(failures - 1, 64), longest_s) if failures > 0 else 0


async def supervise(name: str, service: Callable[[], Awaitable[None]]) -> None:
    """Run `service` until it returns, starting it again after each failure."""
    reported = ""
    while True:
        try:
            return await service()
        except (Exception, SystemExit) as failure:  # noqa: BLE001 - One team's `sys.exit` must not end the others.
            if (detail := explained(failure, name).detail) != reported:
                log.error("%s is held up: %s", name, detail)
            reported = detail
        await asyncio.sleep(RESTART_DELAY_S)


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancel the tasks and wait for their clean-up to finish."""
    running = list(tasks)
    for task in running:
        task.cancel()
    await asyncio.gather(*running, return_exceptions=True)
