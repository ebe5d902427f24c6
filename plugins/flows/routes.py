"""/api/v1/flows and /api/v1/executions."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

from aiohttp import web
from pydantic import BeforeValidator, Field

from protoagent.sdk import Arguments, Conflict, Seconds, Word, read_body, read_query, respond, takes

from .catalog import Dollars, Flow, Json, Name
from .engine import Engine
from .evidence import evidence_files, serve_evidence
from .executions import Ending, State
from .variants import Changes, VariantEditor
from .views import detail, flow_view, summary


class _Trigger(Arguments):
    payload: Json = {}
    key: Word = ""
    label: Word = ""
    max_cost_usd: Dollars | None = None
    timeout_seconds: Seconds | None = None


class _Page(Arguments):
    flow: Name = ""
    state: Annotated[State | Literal[""], BeforeValidator(str.upper)] = ""
    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class _Wait(Arguments):
    wait: float = Field(0, ge=0, le=300)


class FlowRoutes:
    def __init__(self, engine: Engine, editor: VariantEditor) -> None:
        self._engine = engine
        self._flows = engine.flows
        self._editor = editor

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/flows", self.list_flows),
            web.get("/flows/presets", self.list_presets),
            web.post("/flows/presets/{flow}/clone", self.clone),
            web.get("/flows/{flow}", self.show_flow),
            web.patch("/flows/{flow}", self.change),
            web.delete("/flows/{flow}", self.delete),
            web.post("/flows/{flow}/trigger", self.trigger),
            web.get("/executions", self.list_executions),
            web.get("/executions/{id}", self.show_execution),
            web.post("/executions/{id}/cancel", self.cancel),
            web.get("/executions/{id}/evidence", self.list_evidence),
            web.get("/executions/{id}/evidence/{path:.+}", self.evidence),
        ]

    async def list_flows(self, _: web.Request) -> web.Response:
        flows = await self._flows.all()
        return respond({"flows": [flow_view(it, flows) for it in flows]})

    async def list_presets(self, _: web.Request) -> web.Response:
        flows = await self._flows.all()
        return respond({"presets": [flow_view(it.flow, flows) for it in self._flows.registered.values()]})

    async def show_flow(self, request: web.Request) -> web.Response:
        return await self._flow(await self._flows.get(request.match_info["flow"]))

    @takes(Changes)
    async def clone(self, request: web.Request) -> web.Response:
        return await self._flow(await self._editor.clone(request.match_info["flow"], await read_body(request, Changes)))

    @takes(Changes)
    async def change(self, request: web.Request) -> web.Response:
        changes = await read_body(request, Changes)
        return await self._flow(await self._editor.change(request.match_info["flow"], changes))

    async def delete(self, request: web.Request) -> web.Response:
        return respond({"deleted": (await self._editor.delete(request.match_info["flow"])).slug})

    @takes(_Trigger)
    async def trigger(self, request: web.Request) -> web.Response:
        flow, body = await self._flows.get(request.match_info["flow"]), await read_body(request, _Trigger)
        options = body.model_dump(include={"key", "label", "max_cost_usd"})
        execution = await self._engine.trigger(flow, body.payload, timeout_s=body.timeout_seconds, **options)
        return respond({"execution_id": execution.id, "state": execution.state})

    @takes(query=_Page)
    async def list_executions(self, request: web.Request) -> web.Response:
        page = read_query(request, _Page)
        found = await self._engine.ledger.latest(page.flow, page.state, page.limit + 1, page.offset)
        following = page.offset + page.limit if len(found) > page.limit else None
        return respond({"executions": [summary(it) for it in found[: page.limit]], "next_offset": following})

    @takes(query=_Wait)
    async def show_execution(self, request: web.Request) -> web.Response:
        return respond(await detail(self._engine, request.match_info["id"], read_query(request, _Wait).wait))

    async def cancel(self, request: web.Request) -> web.Response:
        ending = Ending(state="CANCELLED", reason="cancelled", detail="It was cancelled on request.")
        await self._engine.end(request.match_info["id"], ending)
        now = await detail(self._engine, request.match_info["id"])
        if now.state != "CANCELLED":
            raise Conflict(f"Execution {now.id} has already ended as {now.state}.", code="execution_ended")
        return respond(now)

    async def list_evidence(self, request: web.Request) -> web.Response:
        files = await asyncio.to_thread(evidence_files, await self._folder(request))
        return respond({"files": [{"path": path, "bytes": size} for path, size in files.items()]})

    async def evidence(self, request: web.Request) -> web.StreamResponse:
        return await asyncio.to_thread(serve_evidence, await self._folder(request), request.match_info["path"])

    async def _folder(self, request: web.Request) -> Path:
        return await self._engine.gathered(await self._engine.ledger.get(request.match_info["id"]))

    async def _flow(self, flow: Flow) -> web.Response:
        return respond(flow_view(flow, await self._flows.all()))
