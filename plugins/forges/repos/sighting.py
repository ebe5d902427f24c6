"""Letting steps that follow straight on each other share one listing of a plain remote's branches."""

import time
from collections.abc import Sequence
from contextvars import ContextVar

LONGEST_S = 2

current_sighting: ContextVar["Sighting | None"] = ContextVar("current_sighting", default=None)
"""Where none is set, each question goes to the remote."""


class Sighting:
    """Its owner must `forget` after anything that others may have been waiting for, or it for them.

    A push never relies on it: each names the commit that it replaces, and the remote checks that.
    """

    def __init__(self, branches: Sequence[str]) -> None:
        self.refs = [f"refs/heads/{it}" for it in branches]
        self._tips: dict[str, str] = {}
        self._good_until = 0.0
        self.forgotten = 0
        """How many times."""

    @property
    def tips(self) -> dict[str, str] | None:
        return self._tips if time.monotonic() < self._good_until else None

    def note(self, tips: dict[str, str]) -> None:
        self._tips, self._good_until = tips, time.monotonic() + LONGEST_S

    def forget(self) -> None:
        self._good_until = 0
        self.forgotten += 1
