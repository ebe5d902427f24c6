"""A site's token: the value of a variable, or what a command prints."""

import asyncio
import time
from asyncio.subprocess import PIPE
from collections.abc import Sequence
from pathlib import Path

from protoagent.sdk import BadInput, PeerError, digest, environment, one_line, redact, remember_secret, shorten, spawn

KEPT_S = 45 * 60
"""A GitHub App's token lasts an hour."""
COMMAND_TIMEOUT_S = 60


class Token:
    def __init__(self, kind: str, variables: Sequence[str], command: str) -> None:
        # Remembered even if this site is never chosen, so that no gate inherits a token under a harmless name.
        values = [remember_secret(environment().get(name, "").strip()) for name in variables]
        self.source = f"forges.{kind}.token_command" if command else " or ".join(variables)
        self._command = command
        self._value = "" if command else next(filter(None, values), "")
        self._made_at = 0.0
        self._making = asyncio.Lock()

    def __bool__(self) -> bool:
        return bool(self._command or self._value)

    @property
    def account(self) -> str:
        """The same for all tokens that are known to draw on one rate limit."""
        return digest(self._command or self._value)

    def check(self) -> None:
        if not (self._value.isascii() and self._value.isprintable()):
            raise BadInput(f"The token in {self.source} is not printable ASCII; copy it again.", code="bad_token")

    async def value(self) -> str:
        async with self._making:
            if self._command and (not self._value or time.time() - self._made_at > KEPT_S):
                self._value, self._made_at = await self._run_command(), time.time()
        return self._value

    async def renew(self, refused: str) -> bool:
        """The site has refused a token. Says whether there is another to try."""
        if self._command and self._value == refused:
            self._value = ""
        return await self.value() != refused

    async def _run_command(self) -> str:
        argv = ["/bin/sh", "-c", self._command]
        try:
            async with (
                asyncio.timeout(COMMAND_TIMEOUT_S),
                spawn(argv, cwd=Path("/"), env=environment(), stderr=PIPE) as process,
            ):
                printed, complaint = await process.communicate(b"")
        except TimeoutError:
            raise PeerError(f"{self.source} did not end within {COMMAND_TIMEOUT_S} s.", code="no_token") from None
        token = printed.decode("utf-8-sig", errors="replace").strip()
        if process.returncode:
            said = shorten(redact(one_line(complaint.decode(errors="replace"))), 300).rstrip(".") or "nothing"
            raise PeerError(f"{self.source} ended with status {process.returncode}, and said: {said}.", code="no_token")
        if not (token and token.isascii() and token.isprintable()) or " " in token:
            raise PeerError(f"{self.source} must print the token and nothing else.", code="no_token")
        return remember_secret(token)
