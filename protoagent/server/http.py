"""Reading requests and writing answers, for the host's routes and plugins' alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel
from pydantic_core import to_json

from protoagent.basics.models import validate
from protoagent.basics.parsing import parse_json

M = TypeVar("M", bound=BaseModel)
H = TypeVar("H", bound=Callable[..., object])

MAX_BODY_BYTES = 1024 * 1024


class AnyObject(BaseModel, extra="allow", defer_build=True):
    """A JSON object whose shape the route's description gives."""


@dataclass(frozen=True)
class Takes:
    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None


def takes(body: type[BaseModel] | None = None, query: type[BaseModel] | None = None) -> Callable[[H], H]:
    """A decorator that tells /openapi.json which models a route's handler reads its body and its query as."""

    def declare(handler: H) -> H:
        vars(handler)["takes"] = Takes(body, query)
        return handler

    return declare


def taken_by(handler: object) -> Takes:
    return getattr(handler, "takes", Takes())


async def read_json(request: web.Request) -> Any:
    """The request's body. No body counts as an empty object."""
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, request.content_length or 0)
    data = await request.read()
    if len(data) > MAX_BODY_BYTES:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, len(data))
    return parse_json(data, "The request body") if data.strip() else {}


async def read_body(request: web.Request, shape: type[M]) -> M:
    """The request's JSON body as `shape`, or a `BadInput` that names the bad key."""
    return validate(shape, await read_json(request), "Bad request body")


def read_query(request: web.Request, shape: type[M]) -> M:
    """The query string as `shape`. Empty and unknown parameters are passed over."""
    given = {key: value for key, value in request.query.items() if value and key in shape.model_fields}
    return validate(shape, given, "Bad query")


def respond(value: Any, status: int = 200) -> web.Response:
    """Answer with a model, or with plain data that may hold models, as JSON."""
    return web.Response(body=to_json(value), status=status, content_type="application/json")
