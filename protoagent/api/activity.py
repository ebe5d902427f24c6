"""The tool that reads the feed, and GET /api/activity, which can go on from there as server-sent events."""

import logging
from contextlib import suppress
from typing import Annotated

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json

from protoagent.activity.feed import Event
from protoagent.basics.concurrency import listen
from protoagent.basics.errors import StorageError
from protoagent.basics.models import Arguments, Model, TextList, validate
from protoagent.basics.moments import Since
from protoagent.basics.sse import KEEP_ALIVE, event_frame
from protoagent.host.host import Host
from protoagent.server.http import read_query, respond, takes
from protoagent.server.streams import KEEP_ALIVE_S, event_stream
from protoagent.tools.registry import Tool

log = logging.getLogger(__name__)

STREAMED_AT_ONCE = 500


class FeedQuery(Arguments):
    after: int | None = Field(None, ge=0, lt=2**63)
    since: Since | None = Field(None, description="Start this far back, such as 12h.")
    limit: int = Field(100, ge=1, le=10_000)
    kinds: Annotated[TextList, Field(max_length=50)] = []


class FeedPage(Model):
    events: list[Event]
    cursor: int
    """Pass it as `after` to read on."""
    missed: int
    """How many events after `after` are no longer kept."""


class ActivityRoutes:
    def __init__(self, host: Host) -> None:
        self._host = host

    def table(self) -> list[web.RouteDef]:
        return [web.get("/api/activity", self.read, allow_head=False)]

    def tools(self) -> list[Tool]:
        return [Tool.of(self.read_activity, read_only=True, on_demand=True)]

    async def read_activity(self, args: FeedQuery) -> FeedPage:
        """Read what has happened: the latest events, or the first ones after an id or a time."""
        if args.since is None:
            return await self._page(args.after, args.limit, args.kinds)
        before = await self._host.activity.last_before(args.since)
        return await self._page(max(before, args.after or 0), args.limit, args.kinds)

    @takes(query=FeedQuery)
    async def read(self, request: web.Request) -> web.StreamResponse:
        query = read_query(request, FeedQuery)
        if resumed := request.headers.get("Last-Event-ID", "").strip():
            query.after = validate(FeedQuery, {"after": resumed}, "Bad Last-Event-ID").after
        page = await self.read_activity(query)
        if "text/event-stream" not in request.headers.get("Accept", "").lower():
            return respond(page)
        response = event_stream()
        with suppress(ConnectionError):
            await response.prepare(request)
            try:
                await self._stream(response, page, [kind.lower() for kind in query.kinds])
            except StorageError as error:
                log.error("%s", error.detail)
        return response

    async def _page(self, after: int | None, limit: int, kinds: list[str]) -> FeedPage:
        feed, kinds = self._host.activity, [kind.lower() for kind in kinds]
        oldest, newest = await feed.span()
        if after is not None and after > newest:
            after = 0  # The id is from a feed that has since been deleted.
        events = await (feed.latest(limit, kinds) if after is None else feed.after(after, limit, kinds))
        last = events[-1].id if events else 0
        cursor = last if after is not None and len(events) == limit else max(last, newest)
        return FeedPage(events=events, cursor=cursor, missed=0 if after is None else max(0, oldest - after - 1))

    async def _stream(self, response: web.StreamResponse, page: FeedPage, kinds: list[str]) -> None:
        with listen(self._host.activity.changed, self._host.stop_requested) as wakeup:
            await response.write(_frames(page))
            while not self._host.stopping:
                page = await self._page(page.cursor, STREAMED_AT_ONCE, kinds)
                await response.write(_frames(page))
                if len(page.events) < STREAMED_AT_ONCE:
                    await wakeup.wait(KEEP_ALIVE_S)


def _frames(page: FeedPage) -> bytes:
    missed = event_frame(to_json({"missed": page.missed}), event="missed") if page.missed else b""
    events = b"".join(event_frame(to_json(event), id=event.id) for event in page.events)
    return missed + events or KEEP_ALIVE
