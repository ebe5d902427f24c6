"""Signing in, routing, pages and limits.

It follows api/rest, api/rest/authentication, api/rest/troubleshooting, install/relative_url and
administration/settings/user_and_ip_rate_limits.
"""

import hashlib
import itertools
import json
import re
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

import httpx

from tests.support.git_http import serve_git
from tests.support.servers import Answer

TOKEN = "glpat-" + "f" * 20
PREFIX = "/gitlab"
PROJECT_ID = 42

_ROUTES = {}


def route(pattern):
    """`~` stands for the project. A handler gets a GET's query or a write's body, and the pattern's groups."""

    def register(handler):
        _ROUTES[pattern.replace("~", f"/projects/{PROJECT_ID}")] = handler
        return handler

    return register


def refusal(status, message):
    """`message` may be a text, a list of texts, or a mapping from a field to its faults."""
    return Answer({"message": message}, status)


class Site:
    def __init__(self):
        self.lock = threading.RLock()
        self.ids = itertools.count(100)
        self.scopes, self.valid_token = ["api"], TOKEN
        self.requests_left, self.throttled, self._reset = None, 0, 0
        self._started = datetime.now(UTC)

    def limit(self, requests_left):
        """Turn the rate limit on, for a minute that begins now."""
        self.requests_left, self._reset = requests_left, int(time.time()) + 60

    def now(self):
        """Each call is a second later than the last."""
        moment = self._started + timedelta(seconds=next(self.ids))
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def answer(self, request):
        if not request.path.startswith(f"{PREFIX}/"):
            return Answer(b"<html>Not Found</html>", 404, {"Content-Type": "text/html"})
        request = replace(request, path=request.path.removeprefix(PREFIX))
        if not request.path.startswith("/api/v4/"):
            name, _, rest = request.path[1:].partition(".git/")
            if name in self.old_names:
                moved = f"{self.site_url}/{self.project['path_with_namespace']}.git/{rest}"
                return Answer(status=301, headers={"Location": moved})
            return serve_git(request, self.root, self.valid_token)
        if self.valid_token not in (
            request.headers.get("private-token"),
            request.headers.get("authorization", "")[len("Bearer ") :],
        ):
            return refusal(401, "401 Unauthorized")
        with self.lock:
            if time.time() >= self._reset:
                self.requests_left = None
            if self.requests_left == 0:
                self.throttled += 1
                wait = {"Retry-After": self._reset - int(time.time()), "Content-Type": "text/plain"}
                return Answer(b"Retry later\n", 429, self._limit_headers() | wait)
            answer = self._conditional(request, self._route(request))
            if self.requests_left:  # A 304 counts like any other answer.
                self.requests_left -= 1
                answer.headers = (answer.headers or {}) | self._limit_headers()
            return answer

    def _limit_headers(self):
        return {"RateLimit-Limit": 2000, "RateLimit-Remaining": self.requests_left, "RateLimit-Reset": self._reset}

    def _conditional(self, request, answer):
        if request.method != "GET" or answer.status != 200 or isinstance(answer.body, bytes):
            return answer
        text = json.dumps(answer.body).encode()
        headers = (answer.headers or {}) | {"ETag": f'W/"{hashlib.sha256(text).hexdigest()[:32]}"'}
        unchanged = request.headers.get("if-none-match") == headers["ETag"]
        return Answer(b"" if unchanged else text, 304 if unchanged else 200, headers)

    def _route(self, request):
        if not {"api", *(["read_api"] if request.method == "GET" else [])} & set(self.scopes):
            why = "The request requires higher privileges than provided by the access token."
            return Answer({"error": "insufficient_scope", "error_description": why, "scope": "api"}, 403)
        self._url = httpx.URL(request.path)
        path = request.path.partition("?")[0].removeprefix("/api/v4")  # Still encoded: a name's slashes must be.
        if named := re.match(r"/projects/([^/]*%2F[^/]*)", path):
            by_id = f"/projects/{PROJECT_ID}{path[named.end() :]}"
            name = unquote(named[1]).lower()
            if name in self.old_names and request.method != "GET":
                return refusal(405, "Non GET methods are not allowed for moved projects")
            if name in self.old_names:
                return Answer(b"This resource has been moved.", 302, {"Location": f"{self.site_url}/api/v4{by_id}"})
            if name != self.project["path_with_namespace"]:
                return refusal(404, "404 Project Not Found")
            path = by_id
        for pattern, handler in _ROUTES.items():
            if found := re.fullmatch(pattern, f"{request.method} {path}"):
                parts = [int(it) if it.isdecimal() and len(it) < 10 else unquote(it) for it in found.groups()]
                answer = handler(self, request.json() if request.body else dict(self._url.params), *parts)
                if isinstance(answer, Answer):
                    return answer
                if isinstance(answer, list) and request.method == "GET":
                    return self._page(answer)
                return Answer(answer, 201 if request.method == "POST" else 200)
        return Answer({"error": "404 Not Found"}, 404)

    def _page(self, items):
        """It leaves out `X-Total`, as GitLab does past 10,000 items."""
        size, page = min(int(self._url.params.get("per_page", 20)), 100), int(self._url.params.get("page", 1))
        pages = {"first": 1} | ({"next": page + 1} if len(items) > page * size else {})
        links = [f'<{self.site_url}{self._url.copy_set_param("page", to)}>; rel="{rel}"' for rel, to in pages.items()]
        headers = {"Link": ", ".join(links), "X-Page": page, "X-Next-Page": pages.get("next", "")}
        return Answer(items[(page - 1) * size : page * size], headers=headers)
