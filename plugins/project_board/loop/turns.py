"""Merges go one at a time, the most urgent first."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from protoagent.sdk import Signal, listen

Rank = tuple[int, datetime, str]
"""A feature's priority, its age and its id. The lowest goes first."""


class Turns:
    def __init__(self) -> None:
        self._waiting: set[Rank] = set()
        self._taken = False
        self._changed = Signal()

    @asynccontextmanager
    async def take(self, rank: Rank) -> AsyncIterator[None]:
        self._waiting.add(rank)
        try:
            with listen(self._changed) as wakeup:
                while self._taken or rank != min(self._waiting):
                    await wakeup.wait()
        finally:
            self._waiting.remove(rank)
            self._changed.notify()
        self._taken = True
        try:
            yield
        finally:
            self._taken = False
            self._changed.notify()
