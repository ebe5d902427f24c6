"""Health, tools and the list of plugins."""

from collections.abc import Sequence

from aiohttp import web

from protoagent import __version__
from protoagent.host import Host
from protoagent.plugins.manifest import bundled_manifests
from protoagent.plugins.registry import Registry
from protoagent.server.http import read_json, respond


class HostRoutes:
    def __init__(self, host: Host, plugins: Sequence[Registry]) -> None:
        self._host = host
        self._plugins = plugins

    def public_table(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self.health)]

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/tools", self.list_tools),
            web.post("/api/tools/{name}", self.call_tool),
            web.get("/api/plugins", self.list_plugins),
        ]

    async def health(self, _: web.Request) -> web.Response:
        return respond({"ok": True, "name": self._host.name, "version": __version__})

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

    async def call_tool(self, request: web.Request) -> web.Response:
        tool = self._host.tools.get(request.match_info["name"])
        return respond(await tool.call(await read_json(request)))

    async def list_plugins(self, _: web.Request) -> web.Response:
        enabled = {plugin.manifest.id for plugin in self._plugins}
        rows = [
            {
                "id": manifest.id,
                "version": manifest.version,
                "description": manifest.description,
                "requires": manifest.requires,
                "enabled": manifest.id in enabled,
            }
            for manifest in bundled_manifests().values()
        ]
        return respond({"plugins": rows})
