"""/api/plugins/project_board."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json

from protoagent.sdk import Arguments, Host, Word, listen, read_body, read_query, respond, takes

from ..board import transitions
from ..board.batch import Batch, create_batch
from ..board.beads.draft import Draft
from ..board.creation import FeatureChange, NewEpic, NewFeature, create_epic, create_feature, update_feature
from ..board.dependencies import add_dependency, remove_dependency
from ..board.lanes import lane_of
from ..board.summary import summarize
from ..board.view import View
from ..board.wire import Item, LaneFilter, Prose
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
    pulse: str = Field("", description="The tag of the last pulse seen. With any, the answer has the pulse.")


class LogPlace(Arguments):
    offset: int | None = Field(None, ge=0)


class Reason(Arguments):
    reason: Prose = ""


class Dependency(Arguments):
    depends_on: Word


class BoardRoutes:
    def __init__(self, host: Host, service: BoardService, pulse: DailyStatusReader) -> None:
        self._pulse = pulse
        self._host = host
        self._service = service
        self._board = service.board
        self._summary = ("", b"")

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/status", self.status),
            web.get("/summary", self.summary),
            web.get("/changes", self.changes),
            web.get("/features", self.list_features),
            web.post("/features", self.create),
            web.post("/features/batch", self.create_batch),
            web.get("/features/{id}", self.get),
            web.patch("/features/{id}", self.update),
            web.delete("/features/{id}", self.delete),
            web.get("/features/{id}/progress", self.progress),
            web.get("/features/{id}/log", self.log),
            web.get("/features/{id}/diff", self.diff),
            web.post("/features/{id}/ready", self.ready),
            web.post("/features/{id}/block", self.block),
            web.post("/features/{id}/unblock", self.unblock),
            web.post("/features/{id}/cancel", self.cancel),
            web.post("/features/{id}/done", self.mark_done),
            web.post("/features/{id}/merge", self.merge),
            web.post("/features/{id}/dep", self.change_dependency),
            web.delete("/features/{id}/dep", self.change_dependency),
            web.post("/epics", self.create_epic),
            web.post("/milestones", self.create_epic),
            web.post("/{switch:pause|resume}", self.pause),
        ]

    async def status(self, _: web.Request) -> web.Response:
        return respond(await self._service.status())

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
        with listen(*self._pulse.changes, self._host.stop_requested) as wakeup:
            await self._board.read()
            while True:
                pulse = await self._pulse.read() if asked.pulse else None
                news = asked.since != self._board.cursor or (pulse and pulse.tag != asked.pulse)
                if news or self._host.stopping or time.monotonic() >= deadline:
                    break
                await wakeup.wait(deadline - time.monotonic())
        changes = await self._board.changes(asked.since)
        changes.pulse = pulse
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

    async def get(self, request: web.Request) -> web.Response:
        return respond(await self._service.feature(request.match_info["id"]))

    async def progress(self, request: web.Request) -> web.Response:
        return respond(await self._service.progress(request.match_info["id"]))

    @takes(query=LogPlace)
    async def log(self, request: web.Request) -> web.Response:
        return respond(await self._service.log(request.match_info["id"], read_query(request, LogPlace).offset))

    async def diff(self, request: web.Request) -> web.Response:
        return respond(await self._service.diff(request.match_info["id"]))

    @takes(NewFeature)
    async def create(self, request: web.Request) -> web.Response:
        new = await read_body(request, NewFeature)
        made = await self._board.write(lambda draft: create_feature(draft, new))
        return respond(await self._service.feature(made.row.id))

    @takes(Batch)
    async def create_batch(self, request: web.Request) -> web.Response:
        plan = await read_body(request, Batch)
        ids = await self._board.write(lambda draft: create_batch(draft, plan))
        ready = len(ids) if plan.mark_ready else 0
        summary = {"requested": len(ids), "created": len(ids), "failed": 0, "ready": ready, "warnings": 0}
        return respond(
            {"items": [await self._service.feature(it) for it in ids], "created_ids": ids, "summary": summary}
        )

    @takes(NewEpic)
    async def create_epic(self, request: web.Request) -> web.Response:
        new = await read_body(request, NewEpic)
        return respond(await self._service.feature((await self._board.write(lambda draft: create_epic(draft, new))).id))

    @takes(FeatureChange)
    async def update(self, request: web.Request) -> web.Response:
        change = await read_body(request, FeatureChange)
        return await self._change(request, lambda draft, it: update_feature(draft, it, change))

    async def ready(self, request: web.Request) -> web.Response:
        return await self._change(request, transitions.make_ready)

    @takes(Reason)
    async def block(self, request: web.Request) -> web.Response:
        reason = (await read_body(request, Reason)).reason
        return await self._change(request, lambda draft, it: transitions.block(draft, it, reason))

    async def unblock(self, request: web.Request) -> web.Response:
        return await self._change(request, transitions.unblock)

    @takes(Reason)
    async def cancel(self, request: web.Request) -> web.Response:
        reason = (await read_body(request, Reason)).reason
        return respond(await self._service.cancel(request.match_info["id"], reason))

    @takes(Reason)
    async def delete(self, request: web.Request) -> web.Response:
        reason = (await read_body(request, Reason)).reason
        return respond(await self._service.cancel(request.match_info["id"], reason, delete=True))

    @takes(Reason)
    async def mark_done(self, request: web.Request) -> web.Response:
        reason = (await read_body(request, Reason)).reason
        return respond(await self._service.mark_done(request.match_info["id"], reason))

    async def merge(self, request: web.Request) -> web.Response:
        return respond(await self._service.merge(request.match_info["id"]))

    @takes(Dependency)
    async def change_dependency(self, request: web.Request) -> web.Response:
        blocker = (await read_body(request, Dependency)).depends_on
        change = add_dependency if request.method == "POST" else remove_dependency
        return await self._change(request, lambda draft, it: change(draft, it, blocker))

    async def pause(self, request: web.Request) -> web.Response:
        await self._service.set_paused(request.match_info["switch"] == "pause")
        return respond(await self._service.status())

    async def _change(self, request: web.Request, change: Callable[[Draft, str], object]) -> web.Response:
        return respond(await self._service.change(request.match_info["id"], change))


def _summary_of(view: View) -> dict[str, Any]:
    summary = summarize(map(view.brief, view.features()))
    lists = {"blocked": summary.blocked, "critical_path": summary.critical_path, "stuck": summary.stuck}
    return {
        "total": sum(summary.counts.values()),
        "counts": summary.counts,
        **{name: [Item.of(brief) for brief in highlight.top] for name, highlight in lists.items()},
        "omitted": sum(highlight.total - len(highlight.top) for highlight in lists.values()),
    }
