"""Who is behind the request that is being served, as their credential shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Caller:
    name: str
    narrow: bool = False
    """It holds the PM token, which reaches only /a2a and what plugins open to a PM."""


LOCAL = Caller("local")
OWNER = Caller("token")
PM = Caller("pm_token", narrow=True)
NOBODY = Caller("nobody", narrow=True)

current_caller: ContextVar[Caller] = ContextVar("current_caller", default=LOCAL)
"""Who is behind this request. Tasks inherit it, so a turn that a PM starts has no more rights than the PM."""


_unattended: ContextVar[bool] = ContextVar("unattended", default=False)


def is_unattended() -> bool:
    """Whether the daemon's own model or a schedule is calling this tool, and not a person or their program."""
    return _unattended.get()


@contextmanager
def unattended() -> Iterator[None]:
    token = _unattended.set(True)
    try:
        yield
    finally:
        _unattended.reset(token)
