"""Who may call: the holder of the token or, in open mode, programs on this machine but not web pages."""

import hmac
from collections.abc import Collection

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from protoagent.errors import ConfigError
from protoagent.server.errors import error_response
from protoagent.settings import Settings
from protoagent.urls import is_loopback


def check_bind(settings: Settings) -> None:
    if not settings.auth.token and not is_loopback(settings.network.bind):
        raise ConfigError(
            f"Listening on {settings.network.bind} needs a token; set A2A_AUTH_TOKEN or auth.token, "
            "or listen on 127.0.0.1.",
            code="token_required",
        )


def guard(settings: Settings, public_paths: Collection[str]) -> Middleware:
    token = settings.auth.token

    @web.middleware
    async def require_token(request: web.Request, handler: Handler) -> web.StreamResponse:
        resource = request.match_info.route.resource
        if (resource and resource.canonical in public_paths) or _bears(request, token):
            return await handler(request)
        detail = "This daemon needs its bearer token; pass --token or set A2A_AUTH_TOKEN."
        refusal = error_response(401, "unauthorized", detail)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    @web.middleware
    async def require_local(request: web.Request, handler: Handler) -> web.StreamResponse:
        if _is_local(request):
            return await handler(request)
        detail = "In open mode this daemon answers only requests for localhost that no other site sent; set a token."
        return error_response(403, "foreign_origin", detail)

    return require_token if token else require_local


def _bears(request: web.Request, token: str) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and given.isascii() and hmac.compare_digest(given.strip(), token)


def _is_local(request: web.Request) -> bool:
    """A rebound DNS name shows in Host, and another site's page in Origin or Sec-Fetch-Site."""
    try:
        target = URL(f"http://{request.host}")
        origin = URL(request.headers.get("Origin", str(target)))
        same_origin = (origin.scheme, origin.host, origin.port) == (target.scheme, target.host, target.port)
    except ValueError:
        return False
    # Following a link to a page is harmless; a cross-site request to the API is not.
    link = request.headers.get("Sec-Fetch-Mode") == "navigate" and not request.path.startswith("/api/")
    fetched_by_us = link or request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    return same_origin and fetched_by_us and is_loopback(target.host or "")
