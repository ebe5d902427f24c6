"""Every failure leaves as `{"detail": a sentence, "code": a stable word}`."""

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from protoagent.basics.errors import explained
from protoagent.basics.redaction import redact
from protoagent.basics.text import printable, shorten
from protoagent.server.http import respond


def error_response(status: int, code: str, detail: str) -> web.Response:
    return respond({"detail": printable(redact(detail), keep="\n\t"), "code": code}, status)


@web.middleware
async def answer_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        return _http_error(request, error)
    except web.HTTPException:
        raise
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        return error_response(400, "bad_request", "The request did not arrive whole.")
    except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
        told = explained(failure, f"{request.method} {request.path}")
        return error_response(told.status, told.code, told.detail)


def refuse_odd_expectations(server: web.Server) -> None:
    """aiohttp answers `Expect` before any middleware, in plain text, and with a 500 if the header is not UTF-8."""
    route = server.request_handler

    async def screened(request: web.BaseRequest) -> web.StreamResponse:
        if request.headers.get("Expect", "").lower() not in ("", "100-continue"):
            return error_response(417, "bad_request", "The Expect header can only be 100-continue; leave it out.")
        return await route(request)

    server.request_handler = screened


def _http_error(request: web.Request, error: web.HTTPError) -> web.Response:
    path = shorten(request.path, 200)
    code, detail = {
        404: ("no_route", f"Nothing is served at {path}; if a plugin should serve it, add it to plugins.enabled."),
        405: ("bad_method", f"{path} does not take {request.method}; use {error.headers.get('Allow')}."),
        413: ("too_large", "The request body is larger than the limit of 1 MiB."),
    }.get(error.status, ("bad_request", f"{error.reason}."))
    response = error_response(error.status, code, detail)
    if "Allow" in error.headers:
        response.headers["Allow"] = error.headers["Allow"]
    return response
