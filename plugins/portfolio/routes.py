"""/api/plugins/portfolio: four tools as plain reads."""

from typing import Any

from aiohttp import web

from protoagent.sdk import Host, tool_route

from .reports.rollup import Rollup

WHOLE_BOARD = 100_000


def routes(host: Host) -> list[web.RouteDef]:
    async def with_health(rollup: Rollup) -> dict[str, Any]:
        shown, spawned = rollup.model_dump(), {agent.name for agent in await host.fleet.agents() if agent.spawned}
        for row in shown["boards"]:
            row["reachable"], row["spawned"] = "error" not in row, row["board"] in spawned
        return shown

    return [
        tool_route(host.tools, "GET /diagram", "portfolio_diagram"),
        tool_route(host.tools, "GET /overview", "portfolio_rollup", answer=with_health),
        tool_route(
            host.tools,
            "GET /board/{name}",
            "portfolio_board_read",
            path={"name": "board"},
            prepare=lambda given: {"limit": WHOLE_BOARD} | given,
        ),
        tool_route(host.tools, "GET /plan", "portfolio_plan"),
    ]
