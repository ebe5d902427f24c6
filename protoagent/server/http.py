"""Reading requests and writing answers, for the host's routes and plugins' alike."""

from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel
from pydantic_core import to_json

from protoagent.models import validate
from protoagent.parsing import parse_json

M = TypeVar("M", bound=BaseModel)

MAX_BODY_BYTES = 1024 * 1024


async def read_json(request: web.Request) -> Any:
    """The request's body. No body counts as an empty object."""
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, request.content_length or 0)
    data = await request.read()
    if len(data) > MAX_BODY_BYTES:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, len(data))
    return parse_json(data, "The request body") if data.strip() else {}


async def read_body(request: web.Request, shape: type[M]) -> M:
    return validate(shape, await read_json(request), "Bad request body")


def read_query(request: web.Request, shape: type[M]) -> M:
    """The query string as `shape`. Empty and unknown parameters are passed over."""
    given = {key: value for key, value in request.query.items() if value and key in shape.model_fields}
    return validate(shape, given, "Bad query")


def respond(value: Any, status: int = 200) -> web.Response:
    """Answer with a model, or with plain data that may hold models, as JSON."""
    return web.Response(body=to_json(value), status=status, content_type="application/json")
