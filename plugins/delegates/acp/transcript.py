"""An agent's output, gathered into whole lines so that a secret split between two chunks is still masked."""

import asyncio
from collections.abc import Callable

from protoagent.sdk import redact

KEPT_CHARACTERS = 64 * 1024
LONGEST_SECRET = 4096


class Transcript:
    def __init__(self, on_output: Callable[[str], None] | None) -> None:
        self.text = ""
        """The end of what has been passed on."""
        self._on_output = on_output
        self._unsent = ""

    async def add(self, chunk: str) -> None:
        """Takes a long chunk in pieces, and lets the daemon's other work run between them."""
        for start in range(0, len(chunk), KEPT_CHARACTERS):
            self._unsent += chunk[start : start + KEPT_CHARACTERS]
            self._send(self._unsent.rfind("\n") + 1)
            if len(self._unsent) > KEPT_CHARACTERS:
                # The end of an overlong line waits, since it may be the start of a secret.
                self._unsent = redact(self._unsent)
                self._send(len(self._unsent) - LONGEST_SECRET)
            await asyncio.sleep(0)

    def end_line(self) -> None:
        if self._unsent:
            self._unsent += "\n"
            self._send(len(self._unsent))

    def _send(self, length: int) -> None:
        if length <= 0:
            return
        lines, self._unsent = redact(self._unsent[:length]), self._unsent[length:]
        self.text = (self.text + lines)[-KEPT_CHARACTERS:]
        if self._on_output:
            self._on_output(lines)
