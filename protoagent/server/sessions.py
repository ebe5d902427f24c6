"""Browsers that have signed in to the console. They are kept in memory, so a restart signs everyone out.

A browser sends a host's cookies to every port of it, so the cookie alone only reads. A write also needs the
session's key, which is given out once, at sign-in, and which the page keeps in storage that belongs to its origin.
"""

import hmac
import secrets
import time
from dataclasses import dataclass

from aiohttp import web

LIFETIME_S = 7 * 86400
MAX_SESSIONS = 1000
KEY_HEADER = "X-Console-Key"


@dataclass(frozen=True)
class Session:
    id: str
    key: str
    ends: float

    def may_write(self, request: web.Request) -> bool:
        given = request.headers.get(KEY_HEADER, "")
        return given.isascii() and hmac.compare_digest(given, self.key)


class Sessions:
    def __init__(self) -> None:
        self._open: dict[str, Session] = {}

    def begin(self) -> Session:
        if len(self._open) >= MAX_SESSIONS:
            del self._open[next(iter(self._open))]
        session = Session(secrets.token_urlsafe(32), secrets.token_urlsafe(32), time.time() + LIFETIME_S)
        self._open[session.id] = session
        return session

    def of(self, request: web.Request) -> Session | None:
        session = self._open.get(request.cookies.get(cookie_name(request), ""))
        return session if session and session.ends > time.time() else None

    def end(self, request: web.Request) -> None:
        self._open.pop(request.cookies.get(cookie_name(request), ""), None)


def cookie_name(request: web.Request) -> str:
    """It names the port that the browser sees, so that daemons on one host do not replace each other's cookie."""
    port = request.host.rpartition(":")[2]
    return f"protoagent_session_{port if port.isascii() and port.isdecimal() else 'default'}"
