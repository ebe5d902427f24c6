"""Browsers that have signed in to the console. They are kept in memory, so a stop signs everyone out.

A browser sends a host's cookies to every port of it, so the cookie alone only reads, and only for the user of this
machine who signed in. A write also needs the session's key, which is given out once, at sign-in, and which the page
keeps in storage that belongs to its origin.
"""

import asyncio
import hmac
import logging
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from protoagent.basics.concurrency import Signal, cancel_all, listen
from protoagent.basics.errors import StorageError
from protoagent.basics.text import digest
from protoagent.server.errors import error_response
from protoagent.server.local_user import local_user
from protoagent.storage.json_file import Document, JsonFile

log = logging.getLogger(__name__)

LIFETIME_S = 7 * 86400
CODE_LIFETIME_S = 600
MAX_SESSIONS = 1000
CLOCK_CHECK_S = 15  # A timer stands still while the machine sleeps, and a session's end does not.
KEY_HEADER = "X-Console-Key"


@dataclass
class Session:
    key_digest: str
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
        return hmac.compare_digest(digest(request.headers.get(KEY_HEADER, "")), self.key_digest)


class _HandedOver(Document):
    """What a daemon that restarts itself leaves for its next run. Nothing in it lets anybody in."""

    sessions: dict[str, tuple[str, float, int | None]] = {}


class Sessions:
    def __init__(self, token: str, handover: Path) -> None:
        self._token = token
        self._handover = JsonFile(handover, _HandedOver)
        self._open: dict[str, Session] = {}
        """By a digest of the cookie and the token, so that no session outlasts a change of token."""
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

    def begin(self, request: web.Request) -> tuple[str, str]:
        """The new session's cookie and key."""
        if len(self._open) >= MAX_SESSIONS:
            self._open.pop(next(iter(self._open))).end()
        cookie, key = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        self._open[digest(cookie, self._token)] = Session(digest(key), time.time() + LIFETIME_S, local_user(request))
        return cookie, key

    def of(self, request: web.Request) -> Session | None:
        session = self._open.get(self._id_of(request))
        return session if session and session.ends > time.time() and session.uid == local_user(request) else None

    def end(self, request: web.Request) -> None:
        if self.of(request):
            self._open.pop(self._id_of(request)).end()

    async def hand_over(self) -> None:
        """Whoever restarts the daemon from the console may have no terminal to get a new link from."""
        try:
            async with self._handover.edit() as stored:
                stored.sessions = {name: (it.key_digest, it.ends, it.uid) for name, it in self._open.items()}
        except StorageError as error:
            log.warning("Browsers must sign in again: %s", error.detail)

    async def take_over(self) -> None:
        try:
            self._open = {name: Session(*it) for name, it in (await self._handover.read()).sessions.items()}
        except StorageError as error:
            log.warning("Browsers must sign in again: %s", error.detail)
        else:
            self._handover.path.unlink(missing_ok=True)

    def _id_of(self, request: web.Request) -> str:
        return digest(request.cookies.get(cookie_name(request), ""), self._token)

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
