"""An agent's output, gathered into whole lines so that a secret split between two chunks is still masked."""

from collections.abc import Callable

from protoagent.sdk import redact

KEPT_CHARACTERS = 64 * 1024


class Transcript:
    def __init__(self, on_output: Callable[[str], None] | None) -> None:
        self.text = ""
        """The end of what has been passed on."""
        self._on_output = on_output
        self._unsent = ""

    def add(self, chunk: str) -> None:
        self._unsent += chunk
        self._send(len(self._unsent) if len(self._unsent) > KEPT_CHARACTERS else self._unsent.rfind("\n") + 1)

    def end_line(self) -> None:
        if self._unsent:
            self.add("\n")

    def _send(self, length: int) -> None:
        if not length:
            return
        lines, self._unsent = redact(self._unsent[:length]), self._unsent[length:]
        self.text = (self.text + lines)[-KEPT_CHARACTERS:]
        if self._on_output:
            self._on_output(lines)
