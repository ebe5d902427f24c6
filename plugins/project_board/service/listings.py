"""The routes that give many features at once, with paging, an ETag or a wait."""

import asyncio
import time
from typing import Any

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json

from protoagent.sdk import Arguments, Host, listen, read_query, respond, takes

from ..board.lanes import lane_of
from ..board.summary import summarize
from ..board.view import View
from ..board.wire import Item, LaneFilter
from .daily_status import DailyStatusReader
from .service import BoardService

MAX_WAIT_S = 120


class Listing(Arguments):
    state: LaneFilter = ""
    limit: int | None = Field(None, ge=0, le=10**9, description="0 is no limit.")
    offset: int = Field(0, ge=0, le=10**9)


class Since(Arguments):
    since: str = ""
    wait: float = Field(0, ge=0)
    pulse: str = Field("", description="The tag of the last daily status seen. With any, the answer has the status.")


class Listings:
    def __init__(self, host: Host, service: BoardService, today: DailyStatusReader) -> None:
        self._today = today
        self._host = host
        self._service = service
        self._board = service.board
        self._summary = ("", b"")

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/summary", self.summary),
            web.get("/changes", self.changes),
            web.get("/features", self.list_features),
        ]

    async def summary(self, request: web.Request) -> web.Response:
        view = await self._board.read()
        cursor, warnings = self._board.cursor, self._board.warnings
        headers = {"ETag": f'"{cursor}"'}
        if any(tag.value in (cursor, "*") for tag in request.if_none_match or ()):
            return web.Response(status=304, headers=headers)
        made_at, body = self._summary
        if made_at != cursor:
            body = to_json(await asyncio.to_thread(_summary_of, view) | {"cursor": cursor, "warnings": warnings})
            self._summary = cursor, body
        return web.Response(body=body, content_type="application/json", headers=headers)

    @takes(query=Since)
    async def changes(self, request: web.Request) -> web.Response:
        await self._board.read()
        query = request.query
        if query.get("since") == self._board.cursor and query.get("wait", "0") == "0" and "pulse" not in query:
            return respond(self._board.no_changes())  # What nearly every read by a PM comes to.
        asked = read_query(request, Since)
        deadline = time.monotonic() + min(asked.wait, MAX_WAIT_S)
        with listen(*self._today.changes, self._host.stop_requested) as wakeup:
            await self._board.read()
            while True:
                today = await self._today.read() if asked.pulse else None
                news = asked.since != self._board.cursor or (today and today.tag != asked.pulse)
                if news or self._host.stopping or time.monotonic() >= deadline:
                    break
                await wakeup.wait(deadline - time.monotonic())
        changes = await self._board.changes(asked.since)
        changes.pulse = today
        return await asyncio.to_thread(respond, changes) if changes.reset else respond(changes)

    @takes(query=Listing)
    async def list_features(self, request: web.Request) -> web.Response:
        asked = read_query(request, Listing)
        view, warnings = await self._board.read(), self._board.warnings

        def page() -> web.Response:
            rows = [row for row in view.in_order() if asked.state in ("", lane_of(row))]
            shown = rows[asked.offset :][: asked.limit or None]
            features = b",".join(to_json(self._service.whole(view, row)) for row in shown)
            body = b'{"features":[%b],"total":%d,"warnings":%b}' % (features, len(rows), to_json(warnings))
            return web.Response(body=body, content_type="application/json")

        return await asyncio.to_thread(page)


def _summary_of(view: View) -> dict[str, Any]:
    summary = summarize(map(view.brief, view.features()))
    lists = {"blocked": summary.blocked, "critical_path": summary.critical_path, "stuck": summary.stuck}
    return {
        "total": sum(summary.counts.values()),
        "counts": summary.counts,
        **{name: [Item.of(brief) for brief in highlight.top] for name, highlight in lists.items()},
        "omitted": sum(highlight.total - len(highlight.top) for highlight in lists.values()),
    }
