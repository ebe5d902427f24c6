"""A2A's JSON-RPC binding on aiohttp. a2a-sdk's own dispatcher needs Starlette; its request handler does not."""

from collections.abc import AsyncIterator
from typing import Any

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler, build_error_response
from a2a.types import a2a_pb2 as pb
from a2a.utils import errors
from aiohttp import web
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import DecodeError

from protoagent.a2a.card import agent_card
from protoagent.a2a.contexts import RepeatableContexts
from protoagent.a2a.executor import SkillExecutor
from protoagent.a2a.task_store import StoredTasks
from protoagent.errors import BadInput
from protoagent.host import Host
from protoagent.server.http import read_json, respond
from protoagent.text import shorten

INTERRUPTED_TASK_TIMEOUT_S = 300
PARSE_ERROR = -32700

_METHODS: dict[str, tuple[Any, str]] = {
    "SendMessage": (pb.SendMessageRequest, "on_message_send"),
    "GetTask": (pb.GetTaskRequest, "on_get_task"),
    "ListTasks": (pb.ListTasksRequest, "on_list_tasks"),
    "CancelTask": (pb.CancelTaskRequest, "on_cancel_task"),
}


class A2aEndpoint:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._tasks = StoredTasks(host.root / "a2a_tasks.sqlite3")
        self._handler = DefaultRequestHandler(
            SkillExecutor(host.skills),
            self._tasks,
            agent_card(host, "http://localhost"),
            request_context_builder=RepeatableContexts() if host.agent.configured else None,
            interrupted_task_timeout=INTERRUPTED_TASK_TIMEOUT_S,
        )

    def public_table(self) -> list[web.RouteDef]:
        return [web.get("/.well-known/agent-card.json", self.card)]

    def table(self) -> list[web.RouteDef]:
        return [web.post("/a2a", self.rpc), web.post("/a2a/", self.rpc)]

    async def lifetime(self, _: web.Application) -> AsyncIterator[None]:
        await self._tasks.fail_interrupted()
        yield
        await self._handler.aclose()
        self._tasks.close()

    async def card(self, request: web.Request) -> web.Response:
        base_url = f"{request.scheme}://{request.host}" if request.host.isascii() else self._host.url
        return respond({"skills": []} | MessageToDict(agent_card(self._host, base_url)))

    async def rpc(self, request: web.Request) -> web.Response:
        try:
            call = await read_json(request)
        except BadInput as error:
            # a2a-sdk's `build_error_response` raises when it is given a parse error.
            return respond({"jsonrpc": "2.0", "id": None, "error": {"code": PARSE_ERROR, "message": error.detail}})
        call_id = call.get("id") if isinstance(call, dict) and isinstance(call.get("id"), str | int) else None
        try:
            result = await self._call(call, request.headers.get("A2A-Version", ""))
        except errors.A2AError as error:
            return respond(build_error_response(call_id, error))
        return respond({"jsonrpc": "2.0", "id": call_id, "result": result})

    async def _call(self, call: Any, version: str) -> dict[str, Any]:
        if not isinstance(call, dict) or call.get("jsonrpc") != "2.0" or not isinstance(call.get("method"), str):
            raise errors.InvalidRequestError("The body is not a JSON-RPC 2.0 request.")
        if call["method"] not in _METHODS:
            raise errors.MethodNotFoundError(f"There is no method {shorten(call['method'], 80)}.")
        if version.partition(".")[0] != "1":
            raise errors.VersionNotSupportedError("Send the header A2A-Version: 1.0.")
        shape, handler = _METHODS[call["method"]]
        params = _read_params(call.get("params", {}), shape)
        result = await getattr(self._handler, handler)(params, ServerCallContext())
        if isinstance(result, pb.ListTasksResponse):
            return {"tasks": [], "nextPageToken": "", "totalSize": 0} | MessageToDict(result)
        return {"task": MessageToDict(result)} if shape is pb.SendMessageRequest else MessageToDict(result)


def _read_params(given: Any, shape: Any) -> Any:
    if not isinstance(given, dict):
        raise errors.InvalidParamsError("Bad params: they must be an object.")
    try:
        params = ParseDict(given, shape(), ignore_unknown_fields=True)
        if shape is pb.SendMessageRequest:
            # Protobuf builds deeper values than it reads back. Find that out before the message has any effect.
            listed = pb.ListTasksResponse(tasks=[pb.Task(history=[params.message])])
            pb.ListTasksResponse.FromString(listed.SerializeToString())
    except DecodeError:
        raise errors.InvalidParamsError("The message is nested deeper than A2A's limit of about 30 objects.") from None
    except (ParseError, TypeError, ValueError, OverflowError) as error:
        raise errors.InvalidParamsError(shorten(f"Bad params: {error}", 300)) from None
    return params
