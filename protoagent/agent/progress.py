"""A turn that is under way: what it is doing, and how a person stops it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from protoagent.agent.events import Retrying, TextStreamed, TurnEvent
from protoagent.basics.clock import utc_now


class TurnStopped(Exception):
    """A person stopped the turn."""


class TurnProgress:
    def __init__(self) -> None:
        self.text = ""
        """As much of the model's reply as has arrived. It is stored only once it is whole."""
        self.calling = False
        """Whether the turn's first call with no result is running."""
        self.trouble = ""
        """Why the gateway is being asked again."""
        self.quiet_since = utc_now()
        self.stopping = False
        self._step: asyncio.Timeout | None = None
        self._step_writes = False

    def note(self, event: TurnEvent) -> None:
        self.text = self.text + event.text if isinstance(event, TextStreamed) else ""
        self.trouble = event.detail if isinstance(event, Retrying) else ""
        self.quiet_since = utc_now()

    def stop(self, *, force: bool = False) -> None:
        """A call that changes something is left to finish, so that its outcome is known, unless `force` cuts it off."""
        self.stopping = True
        if self._step and not self._step.expired() and (force or not self._step_writes):
            self._step.reschedule(0)

    @asynccontextmanager
    async def step(self, *, writes: bool) -> AsyncIterator[None]:
        """One call of the model or of a tool. It raises `TurnStopped` if it may not begin, or is cut off."""
        if self.stopping:
            raise TurnStopped
        step = asyncio.timeout(None)
        try:
            async with step:
                self._step, self._step_writes = step, writes
                yield
        except TimeoutError:
            if not step.expired():
                raise
            raise TurnStopped from None
        finally:
            self._step = None
