"""The instance that the running code belongs to. One process may hold many, so none of this is process-wide."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Every command reads `environment`, and most have no other use for asyncio.
    import asyncio


@dataclass(frozen=True, eq=False)
class Instance:
    root: Path
    environment: Mapping[str, str] = field(repr=False)
    log: logging.Handler
    shares_process: bool = False
    tasks: set["asyncio.Task[Any]"] = field(default_factory=set, repr=False)
    """The unfinished tasks that its code has started."""


# Tasks, request handlers, callbacks and `asyncio.to_thread` all inherit it from the code that made them.
_current: ContextVar[Instance | None] = ContextVar("current_instance", default=None)


def current_instance(context: Context | None = None) -> Instance | None:
    return _current.get() if context is None else context.get(_current)


def environment() -> Mapping[str, str]:
    """The current instance's environment variables. Read these and not `os.environ`, which teams share."""
    instance = _current.get()
    return instance.environment if instance else os.environ


@contextmanager
def acting_as(instance: Instance) -> Iterator[None]:
    before = _current.get()
    _current.set(instance)
    try:
        yield
    finally:
        _current.set(before)
