"""/api/plugins/portfolio: three tools as plain reads, and the plan as a graph."""

from aiohttp import web

from protoagent.sdk import Arguments, Fleet, NoArguments, read_query, respond, takes, validate

from ..project_board.api import LaneFilter
from .boards.tools import BoardTools, ReadArguments, SomeBoards
from .reports.tools import ReportTools
from .work.tools import WorkTools


class _BoardPage(Arguments):
    state: LaneFilter = ""
    limit: int = 100_000
    cursor: str = ""


def routes(
    fleet: Fleet, board_tools: BoardTools, report_tools: ReportTools, work_tools: WorkTools
) -> list[web.RouteDef]:
    @takes(query=SomeBoards)
    async def overview(request: web.Request) -> web.Response:
        rollup = (await report_tools.portfolio_rollup(read_query(request, SomeBoards))).model_dump()
        spawned = {agent.name for agent in await fleet.agents() if agent.spawned}
        for row in rollup["boards"]:
            row["reachable"], row["spawned"] = "error" not in row, row["board"] in spawned
        return respond(rollup)

    @takes(query=_BoardPage)
    async def board(request: web.Request) -> web.Response:
        given = read_query(request, _BoardPage).model_dump()
        args = validate(ReadArguments, {"board": request.match_info["name"], **given}, "Bad query")
        return respond(await board_tools.portfolio_board_read(args))

    async def plan(_: web.Request) -> web.Response:
        return respond(await work_tools.portfolio_plan(NoArguments()))

    async def diagram(_: web.Request) -> web.Response:
        return respond(await work_tools.diagram())

    return [
        web.get("/diagram", diagram),
        web.get("/overview", overview),
        web.get("/board/{name}", board),
        web.get("/plan", plan),
    ]
