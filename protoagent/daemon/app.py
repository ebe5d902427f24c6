from collections.abc import Sequence

from aiohttp import web

from protoagent.a2a.endpoint import A2aEndpoint
from protoagent.api.activity import ActivityRoutes
from protoagent.api.approvals import ApprovalTools
from protoagent.api.chat import ChatRoutes, conversation_tools
from protoagent.api.daemon import daemon_tools
from protoagent.api.fleet import FleetTools
from protoagent.api.metrics import MetricsRoutes
from protoagent.api.openapi import openapi_routes
from protoagent.api.plugins import plugin_tools
from protoagent.api.routes import private_routes, routes_for_pm
from protoagent.api.tools import HostRoutes
from protoagent.console.routes import ConsoleRoutes
from protoagent.host.host import Host
from protoagent.host.registry import Registry
from protoagent.mcp.routes import mcp_routes
from protoagent.scheduler.tools import SchedulerTools
from protoagent.server.auth import Browsers, guard
from protoagent.server.errors import answer_errors
from protoagent.server.http import MAX_BODY_BYTES


def add_own_tools(host: Host) -> None:
    private = [*SchedulerTools(host.scheduler).all(), *ActivityRoutes(host).tools(), *FleetTools(host).all()]
    private += [*plugin_tools(host.plugins), *conversation_tools(host.agent, host.chat), *daemon_tools(host)]
    for tool in private:
        host.tools.add(tool)
    for tool in ApprovalTools(host).all():
        host.tools.add(tool, for_pm=True)


def build_app(host: Host, plugins: Sequence[Registry]) -> web.Application:
    ours, a2a = HostRoutes(host), A2aEndpoint(host)
    public = [*ours.public_table(), *a2a.public_table()]
    for_pm = [*ours.table(), *a2a.table(), *routes_for_pm(host.tools)]
    private = [*private_routes(host.tools), *ActivityRoutes(host).table()]
    private += ChatRoutes(host.agent, host.settings.a2a.keep_alive_s).table()
    private += mcp_routes(host)
    console = ConsoleRoutes(host, plugins)
    browsers = Browsers(host.sessions, console.page, console.sign_in_page)
    for plugin in plugins:
        public += plugin.public_routes
        (for_pm if plugin.for_pm else private).extend(plugin.routes)
    unguarded = _handlers([*public, *console.public_table()])
    app = web.Application(
        middlewares=[answer_errors, guard(host.settings, unguarded, _handlers(for_pm), browsers)],
        client_max_size=MAX_BODY_BYTES + 1,  # Some aiohttp versions refuse at this size and some only past it.
    )
    metrics = MetricsRoutes(host, {plugin.manifest.id: plugin.metric_sources for plugin in plugins})
    app.middlewares.insert(0, metrics.counting())
    private += metrics.table()
    private += openapi_routes(host, [*public, *console.public_table()], [*for_pm, *private, *console.table()])
    app.add_routes([*public, *for_pm, *private, *console.public_table(), *console.table()])
    app.on_response_prepare.append(host.sessions.note_response)
    app.cleanup_ctx.append(a2a.lifetime)
    return app


def _handlers(routes: Sequence[web.RouteDef]) -> set[object]:
    return {route.handler for route in routes}
