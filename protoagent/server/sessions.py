"""Browsers that have signed in to the console. They are kept in memory, so a restart signs everyone out.

A browser sends a host's cookies to every port of it, so the cookie alone only reads, and only for the user of this
machine who signed in. A write also needs the session's key, which is given out once, at sign-in, and which the page
keeps in storage that belongs to its origin.
"""

import asyncio
import hmac
import secrets
import time
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.typedefs import Handler

from protoagent.basics.concurrency import Signal, cancel_all, listen
from protoagent.server.errors import error_response
from protoagent.server.local_user import local_user

LIFETIME_S = 7 * 86400
CODE_LIFETIME_S = 600
MAX_SESSIONS = 1000
CLOCK_CHECK_S = 15  # A timer stands still while the machine sleeps, and a session's end does not.
KEY_HEADER = "X-Console-Key"


@dataclass
class Session:
    id: str
    key: str
    ends: float
    uid: int | None
    _cut_short: Signal = field(default_factory=Signal)

    def end(self) -> None:
        self.ends = 0
        self._cut_short.notify()

    async def until_over(self) -> None:
        with listen(self._cut_short) as wakeup:
            while (left_s := self.ends - time.time()) > 0:
                await wakeup.wait(min(left_s, CLOCK_CHECK_S))

    def may_write(self, request: web.Request) -> bool:
        given = request.headers.get(KEY_HEADER, "")
        return given.isascii() and hmac.compare_digest(given, self.key)


class Sessions:
    def __init__(self) -> None:
        self._open: dict[str, Session] = {}
        self._codes: dict[str, float] = {}
        self._responses: dict[int, web.StreamResponse | None] = {}
        """For the id of each session's request that is being answered, the response that it has begun."""

    def new_code(self) -> str:
        """A code for a link, which `use_code` accepts once."""
        if len(self._codes) >= MAX_SESSIONS:
            del self._codes[next(iter(self._codes))]
        code = secrets.token_hex(16)
        self._codes[code] = time.time() + CODE_LIFETIME_S
        return code

    def use_code(self, code: str) -> bool:
        return self._codes.pop(code, 0) > time.time()

    def begin(self, request: web.Request) -> Session:
        if len(self._open) >= MAX_SESSIONS:
            self._open.pop(next(iter(self._open))).end()
        session = Session(
            secrets.token_urlsafe(32), secrets.token_urlsafe(32), time.time() + LIFETIME_S, local_user(request)
        )
        self._open[session.id] = session
        return session

    def of(self, request: web.Request) -> Session | None:
        session = self._open.get(request.cookies.get(cookie_name(request), ""))
        return session if session and session.ends > time.time() and session.uid == local_user(request) else None

    def end(self, request: web.Request) -> None:
        if session := self.of(request):
            self._open.pop(session.id).end()

    async def answer(self, session: Session, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Run `handler`, and let nothing more of its answer out once `session` is over.

        A read is ended. A write must not stop half way, so it only loses its connection, as if the caller had left.
        """
        limit = asyncio.timeout(None)

        async def cut_off() -> None:
            await session.until_over()
            if request.method == "GET":
                limit.reschedule(0)
            elif request.transport:
                request.transport.abort()

        self._responses[id(request)] = None
        try:
            async with limit:
                watching = asyncio.create_task(cut_off(), name="the end of a session")
                try:
                    return await handler(request)
                finally:
                    await cancel_all([watching])
        except TimeoutError:
            if not limit.expired():
                raise
            if (begun := self._responses[id(request)]) is not None:
                return begun
            return error_response(401, "unauthorized", "This browser's session has ended; sign in again.")
        finally:
            del self._responses[id(request)]

    async def note_response(self, request: web.Request, response: web.StreamResponse) -> None:
        """For the application's `on_response_prepare`, so that a stream which is cut off still ends properly."""
        if id(request) in self._responses:
            self._responses[id(request)] = response


def cookie_name(request: web.Request) -> str:
    """It names the port that the browser sees, so that daemons on one host do not replace each other's cookie."""
    port = request.host.rpartition(":")[2]
    return f"protoagent_session_{port if port.isascii() and port.isdecimal() else 'default'}"
