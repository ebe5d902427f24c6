"""/api/plugins. Enabling and disabling take effect at the next start."""

from aiohttp import web

from protoagent.plugins.catalog import Catalog
from protoagent.plugins.installed import Source
from protoagent.server.http import read_body, respond, takes


def plugin_routes(catalog: Catalog) -> list[web.RouteDef]:
    async def list_plugins(_: web.Request) -> web.Response:
        return respond({"plugins": await catalog.rows()})

    @takes(Source)
    async def install(request: web.Request) -> web.Response:
        return respond(await catalog.install(await read_body(request, Source)))

    async def enable(request: web.Request) -> web.Response:
        return respond(await catalog.enable(request.match_info["id"]))

    async def disable(request: web.Request) -> web.Response:
        return respond(await catalog.disable(request.match_info["id"]))

    async def remove(request: web.Request) -> web.Response:
        return respond(await catalog.remove(request.match_info["id"]))

    return [
        web.get("/api/plugins", list_plugins),
        web.post("/api/plugins/install", install),
        web.post("/api/plugins/{id}/enable", enable),
        web.post("/api/plugins/{id}/disable", disable),
        web.delete("/api/plugins/{id}", remove),
    ]
