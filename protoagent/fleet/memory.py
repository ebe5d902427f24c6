"""Giving freed memory back to the system."""

import asyncio
import ctypes

QUIET_S = 1


class Trimmer:
    """glibc keeps the heap that a burst of large buffers took, such as 200 whole boards arriving together."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None

    def after_burst(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(QUIET_S, _trim)


def _trim() -> None:
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
