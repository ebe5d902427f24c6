"""MCP on stdin and stdout, for the tools of a daemon."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from anyio import to_thread
from mcp.server.stdio import stdio_server

from protoagent.basics.errors import NotFound
from protoagent.basics.models import validate
from protoagent.instance.client import Client
from protoagent.mcp.server import ToolRow, build_server


class DaemonTools:
    """Looks for the daemon at each call, since one that restarts may come back on another port."""

    def __init__(self, connect: Callable[[], Client]) -> None:
        self._connect = connect

    async def rows(self) -> list[ToolRow]:
        listed = await self._request("GET", "/api/tools")
        return [validate(ToolRow, row, "The daemon's list of tools is not understood") for row in listed["tools"]]

    async def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if not name.strip("."):  # In a URL it would name another route.
            raise NotFound("A tool's name is needed; list the tools to see them.", code="unknown_tool")
        return await self._request("POST", f"/api/tools/{quote(name, safe='')}", arguments)

    async def _request(self, method: str, path: str, body: Any = None) -> dict[str, Any]:
        def request() -> dict[str, Any]:
            client = self._connect()
            with client.http:
                return dict(client.request(method, path, body))

        return await to_thread.run_sync(request, abandon_on_cancel=True)


async def bridge(connect: Callable[[], Client]) -> None:
    server = build_server(DaemonTools(connect))
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
