import asyncio
import importlib

from aiohttp import web

from protoagent.host.host import Host
from protoagent.server.http import AnyObject, takes


def mcp_routes(host: Host) -> list[web.RouteDef]:
    @takes(AnyObject)
    async def serve(request: web.Request) -> web.Response:
        """MCP over streamable HTTP. The body is a JSON-RPC 2.0 request."""
        # The MCP library is slow to load, and few daemons are ever called this way.
        transport = await asyncio.to_thread(importlib.import_module, "protoagent.mcp.http")
        response: web.Response = await transport.answer(host.tools, request)
        return response

    return [web.post("/mcp", serve), web.post("/mcp/", serve)]
