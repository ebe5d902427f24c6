"""Who is behind the request that is being served, as their credential shows."""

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
