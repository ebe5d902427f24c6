"""JSON-RPC responses as server-sent events."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from aiohttp import web
from pydantic_core import to_json

from protoagent.basics.concurrency import cancel_all
from protoagent.basics.sse import KEEP_ALIVE, event_frame
from protoagent.host.host import Host
from protoagent.server.http import respond
from protoagent.server.streams import event_stream

WATCH_S = 1


async def send_events(
    host: Host, request: web.Request, events: AsyncGenerator[dict[str, Any], None]
) -> web.StreamResponse:
    """Ends with `events`, the caller or the daemon. An error that comes first is a plain JSON answer.

    aiohttp does not tell a handler that its caller has gone, so a silent stream looks for itself.
    """
    response = event_stream()
    keep_alive_s, written_at = host.settings.a2a.keep_alive_s, time.monotonic()

    async def write(data: bytes) -> None:
        nonlocal written_at
        await response.prepare(request)
        await response.write(data)
        written_at = time.monotonic()

    coming = asyncio.ensure_future(anext(events, None))
    try:
        with suppress(ConnectionError):
            while True:
                await asyncio.wait([coming], timeout=min(WATCH_S, keep_alive_s))
                if coming.done():
                    if (event := coming.result()) is None:
                        break
                    if "error" in event and not response.prepared:
                        return respond(event)
                    await write(event_frame(to_json(event)))
                    coming = asyncio.ensure_future(anext(events, None))
                elif host.stopping or request.transport is None:
                    break
                elif time.monotonic() - written_at >= keep_alive_s:
                    await write(KEEP_ALIVE)
    finally:
        await cancel_all([coming])
        await events.aclose()
    return response
