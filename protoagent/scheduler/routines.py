"""How a tool says what counts as news when a job runs it."""

from collections.abc import Awaitable, Callable, Collection
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from protoagent.activity.feed import Event


@dataclass(frozen=True)
class Topics:
    """The part of the feed that is a job's news, whoever published it."""

    kinds: Collection[str]
    boards: Collection[str] = ()
    """Empty means any."""


@dataclass(frozen=True)
class Routine:
    """What a job does in place of calling `tool`. Both functions are given the tool's validated arguments."""

    tool: str
    run: Callable[[Any], Awaitable[None]]
    """Does the work and publishes what it finds. It is run again after a crash, so it must be safe to repeat."""
    topics: Callable[[Any], Awaitable[Topics]]
    """Also called as a job is added, so an error from it refuses the job."""
    only_looks: bool = False
    """It changes nothing. Then it also runs as a job is added, and for a job whose prompt names the tool; and the
    job's turn may call the tool, which should answer from `news_of_turn`."""
    title: str = ""
    """What the console calls such a job."""
    also_for: Collection[str] = ()
    """Other tools that mean the same in a job. Only the arguments that they share with `tool` count."""


news_of_turn: ContextVar[list[Event] | None] = ContextVar("news_of_turn", default=None)
"""Inside a job's turn, the news that the turn carries. Otherwise None."""
