"""The host's routes that stand for its tools."""

from functools import partial
from typing import Any

from aiohttp import web

from protoagent.host.tool_routes import tool_route
from protoagent.tools.registry import Tools


def routes_for_pm(tools: Tools) -> list[web.RouteDef]:
    """The narrow PM token reaches these too."""
    route = partial(tool_route, tools)
    return [
        route("GET /api/approvals", "list_approvals"),
        route("GET /api/approvals/{id}", "get_approval"),
        route("POST /api/approvals/{id}", "answer_approval"),
    ]


def private_routes(tools: Tools) -> list[web.RouteDef]:
    route = partial(tool_route, tools)
    return [
        route("GET /api/fleet", "fleet_list"),
        route("GET /api/fleet/discover", "fleet_discover"),
        route("POST /api/fleet/remotes", "fleet_add_remote"),
        route("PATCH /api/fleet/remotes/{name}", "fleet_update_remote", path={"name": "remote"}),
        route("DELETE /api/fleet/remotes/{name}", "fleet_remove_remote", path={"name": "remote"}),
        route("POST /api/fleet/{name}/start", "fleet_start_member"),
        route("POST /api/fleet/{name}/stop", "fleet_stop_member"),
        route("DELETE /api/fleet/{name}", "fleet_remove_member"),
        route("GET /api/plugins", "list_plugins"),
        route("POST /api/plugins/install", "install_plugin"),
        route("POST /api/plugins/{id}/enable", "enable_plugin"),
        route("POST /api/plugins/{id}/disable", "disable_plugin"),
        route("DELETE /api/plugins/{id}", "remove_plugin"),
        route("GET /api/scheduler/jobs", "list_schedules"),
        route("POST /api/scheduler/jobs", "schedule_task", prepare=_schedule_is_when),
        route("DELETE /api/scheduler/jobs/{id}", "cancel_schedule", path={"id": "job_id"}),
        route("GET /api/conversations", "list_conversations"),
        route("GET /api/conversations/{context_id:.+}", "read_conversation"),
    ]


def _schedule_is_when(given: dict[str, Any]) -> dict[str, Any]:
    """Upstream's route calls it `schedule`."""
    return given if "when" in given else {"when" if key == "schedule" else key: it for key, it in given.items()}
