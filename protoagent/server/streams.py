"""Server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from protoagent.basics.concurrency import cancel_all
from protoagent.basics.sse import KEEP_ALIVE

KEEP_ALIVE_S = 15


def event_stream() -> web.StreamResponse:
    """A response that no proxy should keep or hold back."""
    headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return web.StreamResponse(headers=headers)


@asynccontextmanager
async def kept_alive(response: web.StreamResponse, every_s: float) -> AsyncIterator[None]:
    """So that a proxy does not close a stream while the work behind it is silent."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(every_s)
            await response.write(KEEP_ALIVE)

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        await cancel_all([beating])
