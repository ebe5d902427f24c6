"""A2A's JSON-RPC binding on aiohttp. a2a-sdk's own dispatcher needs Starlette; its request handler does not."""

import hashlib
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any

from a2a.server.request_handlers import DefaultRequestHandler, build_error_response
from a2a.types import a2a_pb2 as pb
from a2a.utils import errors
from aiohttp import ThreadedResolver, web
from google.protobuf.json_format import MessageToDict
from pydantic_core import to_json

from protoagent.a2a import methods, v03
from protoagent.a2a.admission import Admission
from protoagent.a2a.card import FORWARDED_HEADERS, agent_card, public_url
from protoagent.a2a.contexts import RepeatableContexts
from protoagent.a2a.executor import SkillExecutor
from protoagent.a2a.push import PushSender
from protoagent.a2a.push_configs import PushConfigs
from protoagent.a2a.screening import Screen
from protoagent.a2a.streaming import send_events
from protoagent.a2a.task_store import StoredTasks
from protoagent.basics.clock import utc_now
from protoagent.basics.errors import BadInput, ProtoagentError, explained
from protoagent.basics.redaction import redact
from protoagent.basics.text import shorten
from protoagent.host.host import Host
from protoagent.server.http import AnyObject, read_json, respond, takes

INTERRUPTED_TASK_TIMEOUT_S = 300
PARSE_ERROR = -32700
OLD_CARD_PATH = "/.well-known/agent.json"

CallId = str | int | None


class A2aEndpoint:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._started = utc_now()
        self._tasks = StoredTasks(host.root / "a2a_tasks.sqlite3")
        screen = Screen(host.settings.a2a.push_allowed_hosts, ThreadedResolver())
        self._configs = PushConfigs(self._tasks.database, screen)
        self._push = PushSender(self._configs, self._tasks, screen)
        self._handler = DefaultRequestHandler(
            SkillExecutor(host.skills),
            self._tasks,
            agent_card(host, "http://localhost"),
            push_config_store=self._configs,
            push_sender=self._push,
            request_context_builder=Admission(self._tasks, RepeatableContexts() if host.agent.configured else None),
            interrupted_task_timeout=INTERRUPTED_TASK_TIMEOUT_S,
        )

    def public_table(self) -> list[web.RouteDef]:
        return [web.get("/.well-known/agent-card.json", self.card), web.get(OLD_CARD_PATH, self.card)]

    def table(self) -> list[web.RouteDef]:
        return [web.post("/a2a", self.rpc), web.post("/a2a/", self.rpc)]

    async def lifetime(self, _: web.Application) -> AsyncIterator[None]:
        if self._tasks.database.path.exists():
            await self._configs.load()
            await self._push.resume()
            await self._fail_interrupted()
        yield
        await self._handler.aclose()
        await self._push.close()
        self._tasks.close()

    async def card(self, request: web.Request) -> web.Response:
        """One card cannot satisfy both versions' schemas, so the 0.3 one goes only to those who ask for it."""
        url = public_url(self._host, request)
        if request.path == OLD_CARD_PATH or _version(request) == "0.3":
            card = v03.card_json(agent_card(self._host, url, "0.3.0"))
        else:
            card = {"skills": []} | MessageToDict(agent_card(self._host, url))
        tag = hashlib.sha256(to_json(card)).hexdigest()[:32]
        unchanged = any(it.value == tag for it in request.if_none_match or ())
        response = web.Response(status=304) if unchanged else respond(card)
        response.etag, response.last_modified = tag, self._started
        response.headers.update({"Cache-Control": "max-age=60", "Vary": f"A2A-Version, {FORWARDED_HEADERS}"})
        return response

    @takes(AnyObject)
    async def rpc(self, request: web.Request) -> web.StreamResponse:
        """A2A 1.0 and 0.3. The body is a JSON-RPC 2.0 request."""
        try:
            call = await read_json(request)
        except BadInput as error:
            return respond(_unreadable(request, error))
        call_id = call.get("id") if isinstance(call, dict) and type(call.get("id")) in (str, int) else None
        version = _version(request) or "0.3"
        try:
            result = await self._call(call, version)
        except (errors.A2AError, ProtoagentError) as error:
            return respond(_failure(call_id, error, version))
        if isinstance(result, AsyncGenerator):
            return await send_events(self._host, request, _responses(call_id, result, version))
        return respond({"jsonrpc": "2.0", "id": call_id, "result": result})

    async def _call(self, call: Any, version: str) -> Any:
        if not isinstance(call, dict) or call.get("jsonrpc") != "2.0" or not isinstance(call.get("method"), str):
            raise errors.InvalidRequestError("The body is not a JSON-RPC 2.0 request.")
        method, params = call["method"], call.get("params", {})
        if version != "1" and (version != "0.3" or method in methods.METHODS):
            raise errors.VersionNotSupportedError("Send the header A2A-Version: 1.0, or none with 0.3's methods.")
        binding = methods if version == "1" else v03
        if method not in binding.METHODS:
            named = "1.0" if version == "1" else version
            raise errors.MethodNotFoundError(f"A2A {named} has no method {shorten(method, 80)}.")
        if not isinstance(params, dict):
            raise errors.InvalidParamsError("Bad params: they must be an object.")
        return await binding.call(self._handler, method, params)

    async def _fail_interrupted(self) -> None:
        for task in await self._tasks.fail_interrupted():
            event = pb.TaskStatusUpdateEvent(task_id=task.id, context_id=task.context_id, status=task.status)
            await self._push.send_notification(task.id, event)


def _version(request: web.Request) -> str:
    """The version asked for, down to what tells it apart: 1, 0.3, another, or nothing."""
    asked = (request.headers.get("A2A-Version") or request.query.get("A2A-Version", "")).strip().split(".")
    return "1" if asked[0] == "1" else ".".join(asked[:2])


async def _responses(call_id: CallId, results: AsyncGenerator[Any, None], version: str) -> AsyncGenerator[Any, None]:
    try:
        async with aclosing(results):
            async for result in results:
                yield {"jsonrpc": "2.0", "id": call_id, "result": result}
    except errors.A2AError as error:
        yield _failure(call_id, error, version)
    except Exception as error:  # noqa: BLE001 - `explained` logs a bug
        yield _failure(call_id, explained(error, "An A2A stream"), version)


def _failure(call_id: CallId, error: errors.A2AError | ProtoagentError, version: str) -> dict[str, Any]:
    if isinstance(error, ProtoagentError):
        error = errors.InternalError(redact(error.detail), data={"code": error.code})
    response = build_error_response(call_id, error)
    if problems := (error.data or {}).get("errors"):  # a2a-sdk's own message is just "Validation failed".
        named = " ".join(f"{it['field']}: {it['message']}" for it in problems[:3])
        response["error"]["message"] = f"Bad params: {named}"
    if version == "0.3" and error.data:
        response["error"]["data"] = error.data
    return response


def _unreadable(request: web.Request, error: BadInput) -> dict[str, Any]:
    if "Content-Type" in request.headers and not request.content_type.endswith("json"):
        return build_error_response(None, errors.ContentTypeNotSupportedError(f"{error.detail} Send application/json."))
    # a2a-sdk's `build_error_response` raises when it is given a parse error.
    return {"jsonrpc": "2.0", "id": None, "error": {"code": PARSE_ERROR, "message": error.detail}}
