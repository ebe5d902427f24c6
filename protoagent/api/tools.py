"""Health and tools."""

import secrets

from aiohttp import web

from protoagent import __version__
from protoagent.host.host import Host
from protoagent.server.http import AnyObject, read_json, respond, takes


class HostRoutes:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._run = secrets.token_hex(8)

    def public_table(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self.health)]

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/tools", self.list_tools),
            web.post("/api/tools/{name}", self.call_tool),
        ]

    async def health(self, _: web.Request) -> web.Response:
        return respond({"ok": True, "name": self._host.name, "version": __version__, "run": self._run})

    async def list_tools(self, _: web.Request) -> web.Response:
        rows = [
            {
                "name": tool.name,
                "description": tool.description,
                "read_only": tool.read_only,
                "input_schema": tool.arguments.model_json_schema(),
                "output_schema": tool.result.model_json_schema(mode="serialization"),
            }
            for tool in self._host.tools
        ]
        return respond({"tools": rows})

    @takes(AnyObject)
    async def call_tool(self, request: web.Request) -> web.Response:
        """Call a tool. The body is its arguments; each tool also has its own entry here."""
        tool = self._host.tools.get(request.match_info["name"])
        return respond(await tool.call(await read_json(request)))
