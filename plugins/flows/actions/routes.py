"""/api/v1/flows and /api/v1/executions."""

import asyncio
from functools import partial

from aiohttp import web

from protoagent.sdk import Tools, tool_route

from ..model.definitions import Json
from ..running.engine import Engine
from ..storage.evidence import serve_evidence
from .management import FlowList
from .tools import Started


def flow_routes(tools: Tools, engine: Engine) -> list[web.RouteDef]:
    async def evidence(request: web.Request) -> web.StreamResponse:
        folder = await engine.gathered(await engine.ledger.get(request.match_info["id"]))
        return await asyncio.to_thread(serve_evidence, folder, request.match_info["path"])

    route = partial(tool_route, tools, path={"id": "execution_id"})
    return [
        route("GET /flows", "list_flows"),
        route("GET /flows/presets", "list_flows", answer=_presets),
        route("POST /flows/presets/{flow}/clone", "clone_flow"),
        route("GET /flows/{flow}", "get_flow"),
        route("PATCH /flows/{flow}", "change_flow"),
        route("DELETE /flows/{flow}", "delete_flow"),
        route("POST /flows/{flow}/trigger", "run_flow", answer=_triggered),
        route("GET /executions", "list_executions"),
        route("GET /executions/{id}", "get_execution", prepare=_whole_and_in_seconds),
        route("POST /executions/{id}/cancel", "cancel_execution"),
        route("POST /executions/{id}/dismiss", "dismiss_execution"),
        route("GET /executions/{id}/evidence", "list_evidence"),
        web.get("/executions/{id}/evidence/{path:.+}", evidence),
    ]


async def _presets(listed: FlowList) -> Json:
    return {"presets": [it for it in listed.flows if it["is_preset"]]}


async def _triggered(started: Started) -> Json:
    return {"execution_id": started.execution_id, "state": started.state}


def _whole_and_in_seconds(given: Json) -> Json:
    return {"execution_id": given["execution_id"], "wait_s": given.get("wait"), "all_progress": True}
