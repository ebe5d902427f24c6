"""Who may call: the holder of the token, a browser that signed in with it or, in open mode, this machine."""

import hmac
from collections.abc import Collection
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from protoagent.basics.addresses import is_loopback
from protoagent.basics.callers import NOBODY, OWNER, PM, current_caller
from protoagent.basics.errors import ConfigError
from protoagent.config.settings import Settings
from protoagent.server.errors import error_response
from protoagent.server.sessions import Session, Sessions


@dataclass(frozen=True)
class Browsers:
    sessions: Sessions
    page: Handler
    sign_in_page: Handler
    """What a browser with no session is shown in place of `page`."""


def check_bind(settings: Settings) -> None:
    if not settings.auth.token and not is_loopback(settings.network.bind):
        raise ConfigError(
            f"Listening on {settings.network.bind} needs a token; set A2A_AUTH_TOKEN or auth.token, "
            "or listen on 127.0.0.1.",
            code="token_required",
        )


def guard(settings: Settings, public: Collection[object], for_pm: Collection[object], browsers: Browsers) -> Middleware:
    """`public` and `for_pm` hold route handlers: those that need no token, and those that the PM token reaches."""
    token, pm_token = settings.auth.token, settings.auth.pm_token

    @web.middleware
    async def require_token(request: web.Request, handler: Handler) -> web.StreamResponse:
        route = request.match_info.handler
        caller = OWNER if _bears(request, token) else PM if pm_token and _bears(request, pm_token) else None
        if caller is None and route not in public and (session := browsers.sessions.of(request)):
            if objection := _objection(request, session):
                return objection
            current_caller.set(OWNER)
            return await browsers.sessions.answer(session, request, handler)
        current_caller.set(caller or NOBODY)
        if (
            caller is OWNER
            or route in public
            or (caller is PM and (route in for_pm or request.match_info.http_exception))
        ):
            return await handler(request)
        if caller is PM:
            return error_response(403, "forbidden", "The PM token reaches only /a2a and the board; use auth.token.")
        cause = "refused that token" if "Authorization" in request.headers else "needs its bearer token"
        detail = f"This daemon {cause}; pass --token or set A2A_AUTH_TOKEN (`protoagent token` prints it)."
        wants_page = route == browsers.page and "text/html" in request.headers.get("Accept", "")
        refusal = await browsers.sign_in_page(request) if wants_page else error_response(401, "unauthorized", detail)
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
    return same_origin and _fetched_by_us(request) and is_loopback(target.host or "")


def _fetched_by_us(request: web.Request) -> bool:
    """Following a link to a page is harmless; a cross-site request to the API is not."""
    link = request.headers.get("Sec-Fetch-Mode") == "navigate" and not request.path.startswith("/api/")
    return link or request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")


def _objection(request: web.Request, session: Session) -> web.Response | None:
    if not _fetched_by_us(request):
        return error_response(403, "foreign_origin", "Another site's page cannot use the console's session.")
    if request.method not in ("GET", "HEAD") and not session.may_write(request):
        return error_response(403, "no_session_key", "This browser's session cannot make changes; sign in again.")
    return None
