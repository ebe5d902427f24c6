"""The site: who may ask, where a request goes, and what every answer has."""

import hashlib
import json
import re
import threading
import time

import httpx

from tests.support.git_http import serve_git
from tests.support.github import description, graphql
from tests.support.github.limits import Limits, Use
from tests.support.github.routing import Call, find_route, refusal, route
from tests.support.servers import Answer

TOKEN = "ghp_" + "f" * 36


class GitHubSite:
    def __init__(self, server, folder):
        self.folder, self.token = folder, TOKEN
        self.repos, self.former_names = {}, {}
        self.others = []
        """ann's public repositories, which are only listed."""
        self.forbidden = ()
        """Parts of paths for which the token lacks the permission."""
        self.files = {}
        """What the host of logs has, by path. It is another origin, and takes no token."""
        self.limits, self.lock = Limits(), threading.RLock()
        self.violations = []
        """Where a request or a reply differed from GitHub's description."""
        self.server, self.storage = server(self.answer), server(self._serve_file)

    def answer(self, request):
        url = httpx.URL(self.server.url + request.path)
        if not url.path.startswith("/api/"):
            return self._moved_git(url) or serve_git(request, self.folder, self.token)
        if "user-agent" not in request.headers:
            return refusal(403, "Request forbidden by administrative rules.")
        if request.headers.get("authorization") != f"Bearer {self.token}":
            return refusal(401, "Bad credentials")
        call = Call(url, request.json() if request.body else None)
        with self.lock:
            if url.path == "/api/graphql":
                use = Use(time.time(), "graphql", call.fields["query"].lstrip().startswith("mutation"))
                return self.limits.apply(use, lambda: graphql.answer(self, **call.fields))
            use = Use(time.time(), "core", request.method != "GET")
            return self.limits.apply(use, lambda: self._conditional(request, self._route(request.method, call)))

    def _route(self, method, call):
        path = call.url.raw_path.decode().partition("?")[0].removeprefix("/api/v3")
        if by_id := re.match(r"/repositories/(\d+)", path):
            name = next(name for name, it in self.repos.items() if it.id == int(by_id[1]))
            path = f"/repos/{name}{path[by_id.end() :]}"
        operation, handler, values = find_route(method, path)
        name = f"{values.pop('owner')}/{values.pop('repo')}" if "repo" in values else None
        if moved := self.former_names.get(name):
            location = str(call.url).replace(f"/repos/{name}", f"/repositories/{moved.id}")
            return Answer({"message": "Moved Permanently"}, 301 if method == "GET" else 307, {"Location": location})
        if handler is None or (name and name not in self.repos):
            return refusal(404, "Not Found")
        if any(part in path for part in self.forbidden):
            return refusal(403, "Resource not accessible by personal access token")
        answer = handler(self.repos[name] if name else self, call, **values)
        if description.source():
            found = description.problems_with(operation, dict(call.query), call.fields, answer.status, answer.body)
            self.violations += found
            return refusal(500, "; ".join(found)) if found else answer
        return answer

    def _conditional(self, request, answer):
        """An ETag is for one token."""
        if request.method != "GET" or answer.status != 200:
            return answer
        etag = f'W/"{hashlib.sha256(json.dumps([answer.body, self.token]).encode()).hexdigest()}"'
        if request.headers.get("if-none-match") == etag:
            return Answer(status=304, headers={"ETag": etag})
        return Answer(answer.body, headers={**(answer.headers or {}), "ETag": etag})

    def _moved_git(self, url):
        name = url.path[1:].partition(".git/")[0]
        moved = self.former_names.get(name)
        return moved and Answer(status=301, headers={"Location": str(url).replace(name, moved.name)})

    def _serve_file(self, request):
        found = "authorization" not in request.headers and request.path in self.files
        return Answer(self.files[request.path], headers={"Content-Type": "text/plain"}) if found else Answer(status=403)


@route("GET", "/orgs/{org}")
def get_organisation(site, call, org):
    return refusal(404, "Not Found")


@route("GET", "/users/{username}/repos")
def list_public_repos(site, call, username):
    return call.page(_listed(site.others))


@route("GET", "/user/repos")
def list_own_repos(site, call):
    return call.page(_listed([*site.others, *({"name": name.partition("/")[2]} for name in site.repos)]))


def _listed(repos):
    return [{"archived": False, "fork": False, "topics": [], "full_name": f"ann/{it['name']}"} | it for it in repos]
