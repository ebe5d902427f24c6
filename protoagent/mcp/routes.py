import asyncio
import importlib

from aiohttp import web

from protoagent.host import Host


def mcp_routes(host: Host) -> list[web.RouteDef]:
    async def serve(request: web.Request) -> web.Response:
        transport = await asyncio.to_thread(importlib.import_module, "protoagent.mcp.http")
        response: web.Response = await transport.answer(host.tools, request)
        return response

    return [web.post("/mcp", serve), web.post("/mcp/", serve)]
