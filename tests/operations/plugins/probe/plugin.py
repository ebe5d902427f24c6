"""Shows the router as aiohttp has it, and misbehaves on request."""

import logging

from aiohttp import web

from protoagent.sdk import Metric, respond


def register(registry):
    series = {"0": 1}

    async def routes(request):
        return respond([[it.method, it.resource.canonical] for it in request.app.router.routes()])

    async def flood(_):
        series.update({str(number): 1 for number in range(5000)})
        return respond({})

    async def leak(_):
        token = registry.host.settings.auth.token
        logging.getLogger("protoagent_plugins.probe").error("Two\nlines \x1b[2J %s", token, exc_info=ValueError(token))
        return respond({})

    async def metrics():
        return [Metric("probe_things", "Things.", series, ["thing"])]

    registry.register_routes([web.get("/routes", routes), web.post("/flood", flood), web.post("/leak", leak)])
    registry.register_metrics(metrics)
