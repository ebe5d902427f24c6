"""Routes that only call a tool, so that an action has the same checks and effect by every way in."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from protoagent.basics.errors import BadInput, NotFound
from protoagent.server.http import read_json, respond
from protoagent.tools.registry import Tools

Json = dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """What a route passes to its tool without being told in the query or the body."""

    tool: str
    given: frozenset[str]


def tool_route(
    tools: Tools,
    route: str,
    tool: str,
    *,
    path: Mapping[str, str] = {},
    prepare: Callable[[Json], Json] = lambda arguments: arguments,
    answer: Callable[[Any], Awaitable[Any]] | None = None,
) -> web.RouteDef:
    """Serve `route`, such as "POST /notes/{id}", by calling `tool` with the query, the body and the path's parts.

    `path` names the argument for a part that is called otherwise. `prepare` may change the arguments, and `answer`
    turns the tool's result into the route's.
    """

    async def call(request: web.Request) -> web.Response:
        found = tools.get(tool)
        body = {} if request.method in ("GET", "HEAD") else await read_json(request)
        if not isinstance(body, dict):
            raise BadInput("Bad request body: should be a mapping of keys to values.")
        query = {key: value for key, value in request.query.items() if value and key in found.arguments.model_fields}
        parts = {path.get(key, key): value for key, value in request.match_info.items()}
        if any("\0" in value for value in parts.values()):
            raise NotFound("Nothing has such an id.")
        result = await found.call(prepare(query | body | parts))
        return respond(await answer(result) if answer else result)

    method, pattern = route.split()
    parts = (it.partition("}")[0].partition(":")[0] for it in pattern.split("{")[1:])
    vars(call)["calls"] = ToolCall(tool, frozenset(path.get(it, it) for it in parts))
    return web.get(pattern, call) if method == "GET" else web.route(method, pattern, call)


def tool_called_by(route: web.RouteDef) -> ToolCall | None:
    return getattr(route.handler, "calls", None)
