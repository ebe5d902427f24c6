"""JSON-RPC messages over an agent's standard input and output, as a transport for the protocol library.

The library's own transport reads lines of any length, never yields while input is waiting, and logs a traceback for
some malformed messages. Many teams share the event loop and the log, so no agent may do that to them.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

from .messages import Failure

LINE_BYTES = 16 * 1024 * 1024
OPEN_REQUESTS = 100
TOO_LONG = f"[skipped a message of more than {LINE_BYTES // 2**20} MiB]\n".encode()


class TooManyRequests(Exception):
    pass


class Channel:
    def __init__(self, stdin: asyncio.StreamWriter, stdout: asyncio.StreamReader) -> None:
        self._stdin, self._stdout = stdin, stdout
        self._inbox: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        self._open_requests = 0
        self._closed = False

    async def read(
        self, on_notification: Callable[[str, Any], Awaitable[None]], on_noise: Callable[[str], Awaitable[None]]
    ) -> None:
        """Read until the output ends. Notifications are handled here, in order, so that a flood has to wait."""
        async for line in _lines(self._stdout):
            if self._closed:
                return
            message = _message_in(line)
            if message is None:
                await on_noise(line.decode(errors="replace"))
            elif "id" not in message:
                await on_notification(message["method"], message.get("params"))
            else:
                self._open_requests += "method" in message and "id" in message
                if self._open_requests > OPEN_REQUESTS:
                    raise TooManyRequests(f"It has more than {OPEN_REQUESTS} requests open at once.")
                self._inbox.put_nowait(message)
            await asyncio.sleep(0)  # A read from a full buffer never yields.
        self._inbox.put_nowait(None)

    async def receive(self) -> dict[str, Any] | None:
        return await self._inbox.get()

    async def send(self, message: dict[str, Any]) -> None:
        """A write to an agent that has gone is dropped. The end of its output or of its process reports that."""
        if not self._stdin.is_closing():
            self._stdin.write(f"{json.dumps(message)}\n".encode())
            with suppress(ConnectionError):
                await self._stdin.drain()
        self._open_requests -= "method" not in message

    async def close(self) -> None:
        self._closed = True
        self._stdin.close()


async def _lines(stream: asyncio.StreamReader) -> AsyncIterator[bytes]:
    line = bytearray()
    while True:
        try:
            line += await stream.readuntil()
        except asyncio.LimitOverrunError as overrun:
            line += await stream.read(overrun.consumed)
            del line[LINE_BYTES + 1 :]
            continue
        except asyncio.IncompleteReadError as end:
            if not (line := line + end.partial):
                return
        yield bytes(line) if len(line) <= LINE_BYTES else TOO_LONG
        line.clear()


def _message_in(line: bytes) -> dict[str, Any] | None:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(message, dict) or not isinstance(message.get("id"), str | int | None):
        return None
    if "method" in message:
        return message if isinstance(message["method"], str) else None
    if (error := message.get("error")) is not None:
        try:
            failure = Failure.model_validate(error)
        except ValueError:
            failure = Failure(data=error)
        return {"id": message.get("id"), "error": dict(failure)}
    return message if "id" in message else None
