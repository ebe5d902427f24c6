"""What the fake's handlers are written with. Each is named by its operation in GitHub's description."""

import itertools
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

import httpx

from tests.support.servers import Answer

REPO = "/repos/{owner}/{repo}"
ROUTES = {}
ids = itertools.count(100)


def route(method, path):
    """A handler takes the repository, or the site if `path` has none, then a `Call` and the path's other values."""

    def register(handler):
        pattern = re.sub(r"\{(\w+)\}", lambda it: f"(?P<{it[1]}>{'.+' if it[1] == 'branch' else '[^/]+'})", path)
        ROUTES[f"{method} {path}"] = re.compile(f"{method} {pattern}"), handler
        return handler

    return register


def find_route(method, path):
    for operation, (pattern, handler) in ROUTES.items():
        if found := pattern.fullmatch(f"{method} {path}"):
            is_number = re.compile(r"_(number|id)$").search
            return operation, handler, {k: int(v) if is_number(k) else unquote(v) for k, v in found.groupdict().items()}
    return None, None, {}


@dataclass
class Call:
    url: httpx.URL
    fields: dict | None = None

    @property
    def query(self):
        return self.url.params

    def page(self, items, under=None):
        size, page = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        following = f'<{self.url.copy_set_param("page", page + 1)}>; rel="next"'
        shown = items[(page - 1) * size : page * size]
        body = {"total_count": len(items), under: shown} if under else shown
        return Answer(body, headers={"Link": following} if len(items) > page * size else {})

    def page_by_state(self, items):
        wanted = [it for it in items if self.query.get("state", "open") in ("all", it["state"])]
        return self.page(wanted if self.query.get("direction") == "asc" else wanted[::-1])


def refusal(status, message, *errors):
    return Answer({"message": message, "errors": [{"code": "custom", "message": it} for it in errors]}, status)


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def next_moment():
    """Each event happens a second after the one before."""
    return (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(ids))).strftime("%Y-%m-%dT%H:%M:%SZ")


def only(item, *keys):
    return {key: item[key] for key in keys if key in item}
