"""`/` and `/console`."""

import hmac
from collections.abc import Sequence
from functools import cached_property

from aiohttp import web

from protoagent.basics.errors import Forbidden
from protoagent.basics.models import Arguments
from protoagent.console.site import Site
from protoagent.host.host import Host
from protoagent.host.registry import Registry
from protoagent.server.http import read_body, respond, takes
from protoagent.server.sessions import LIFETIME_S, cookie_name


class _SignIn(Arguments):
    token: str = ""
    code: str = ""


class ConsoleRoutes:
    def __init__(self, host: Host, plugins: Sequence[Registry]) -> None:
        self._host = host
        self._plugins = plugins
        self._sessions = host.sessions

    @cached_property
    def _site(self) -> Site:
        return Site(self._host, self._plugins, self._sessions)

    def public_table(self) -> list[web.RouteDef]:
        """The sign-in page's own files, and where it posts."""
        return [
            web.get("/console/static/{owner:console}/{file}", self.own_file),
            web.post("/console/sign-in", self.sign_in),
        ]

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/console/static/{owner}/{file}", self.plugin_file),
            web.get("/console/events", self.events, allow_head=False),
            web.post("/console/link", self.link),
            web.post("/console/sign-out", self.sign_out),
            web.get("/", self.page),
            web.get("/console", self.page),
            web.get("/console/{name:.*}", self.page),
        ]

    async def page(self, request: web.Request) -> web.StreamResponse:
        return await self._site.page(request)

    async def sign_in_page(self, _: web.Request) -> web.StreamResponse:
        return self._site.sign_in_page()

    async def own_file(self, request: web.Request) -> web.StreamResponse:
        return self._site.file("console", request.match_info["file"])

    async def plugin_file(self, request: web.Request) -> web.StreamResponse:
        return self._site.file(request.match_info["owner"], request.match_info["file"])

    async def events(self, request: web.Request) -> web.StreamResponse:
        return await self._site.events(request)

    async def link(self, _: web.Request) -> web.Response:
        """The path of a link to the console. With a token set, its fragment holds a code that signs in once."""
        return respond({"path": self._host.console_path()})

    @takes(_SignIn)
    async def sign_in(self, request: web.Request) -> web.Response:
        asked = await read_body(request, _SignIn)
        given, token = asked.token.strip(), self._host.settings.auth.token
        if asked.code:
            if not self._sessions.use_code(asked.code):
                detail = "That link was used already or has expired; `protoagent console` prints a new one."
                raise Forbidden(detail, code="stale_link")
        elif not (token and given.isascii() and hmac.compare_digest(given, token)):
            detail = "That is not this daemon's token; use the one that `protoagent token` prints, not the PM token."
            raise Forbidden(detail, code="wrong_token")
        self._sessions.end(request)
        cookie, key = self._sessions.begin(request)
        response = respond({"key": key})
        response.headers["Cache-Control"] = "no-store"
        secure = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(
            cookie_name(request), cookie, max_age=LIFETIME_S, httponly=True, samesite="Strict", secure=secure
        )
        return response

    async def sign_out(self, request: web.Request) -> web.Response:
        self._sessions.end(request)
        response = respond({"ok": True})
        response.del_cookie(cookie_name(request))
        return response
