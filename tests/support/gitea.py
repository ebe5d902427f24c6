"""A real Gitea, started once for a test run, and what people do on it."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import httpx
from filelock import FileLock

from tests.support import gitea_server
from tests.support.hosted import HostedRepo
from tests.support.programs import need
from tests.support.waiting import eventually

PASSWORD = "loopback-only"
ROOT = Path(__file__).parents[2]

_http = httpx.Client(timeout=60, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))


def running_gitea(tmp_path_factory):
    """The run's Gitea. The first xdist worker to ask starts it, and it ends with the run's main process."""
    worker = "PYTEST_XDIST_WORKER" in os.environ
    folder = tmp_path_factory.getbasetemp().parent if worker else tmp_path_factory.getbasetemp()
    return gitea_in(folder, os.getppid() if worker else None)


def gitea_in(folder, owner=None):
    """It ends with the process `owner`, or with this one."""
    mend = "put `gitea` on PATH or name it in TEST_GITEA (see docs/forges.md)"
    binary = need(os.environ.get("TEST_GITEA") or "gitea", "Gitea", mend)
    report, users = folder / "gitea.json", folder / "gitea-users.json"
    with FileLock(folder / "gitea.lock"):
        if not report.exists():
            _start(binary, owner or os.getpid(), report, folder / "gitea.log")
        url = json.loads(report.read_text())["url"]
        if not users.exists():
            users.write_text(json.dumps({name: _new_user(url, name) for name in ("ann", "bob", "bot", "stranger")}))
    return Gitea(url, json.loads(users.read_text()))


def _start(binary, owner, report, log):
    with log.open("ab") as output:
        command = [sys.executable, "-m", gitea_server.__name__, binary, str(owner), str(report)]
        keeper = subprocess.Popen(
            command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )

    def answers():
        assert keeper.poll() is None, log.read_text()
        with suppress(FileNotFoundError, httpx.TransportError):
            return _http.get(json.loads(report.read_text())["url"] + "/api/v1/version").is_success

    eventually(answers, timeout=180, interval=0.2, explain=log.read_text)


def _new_user(url, name):
    user = {"username": name, "email": f"{name}@example.org", "password": PASSWORD, "must_change_password": False}
    _http.post(f"{url}/api/v1/admin/users", json=user, auth=(gitea_server.ADMIN, PASSWORD)).raise_for_status()
    scopes = ["write:repository", "write:issue"] if name == "bot" else ["all"]
    made = _http.post(
        f"{url}/api/v1/users/{name}/tokens", json={"name": "tests", "scopes": scopes}, auth=(name, PASSWORD)
    )
    return made.raise_for_status().json()["sha1"]


class Gitea:
    def __init__(self, url, tokens):
        self.url, self.tokens = url, tokens

    def call(self, method, path, body=None, user="ann"):
        headers = {"Authorization": f"token {self.tokens[user]}"}
        return _http.request(method, f"{self.url}/api/v1{path}", json=body, headers=headers)


class GiteaRepo(HostedRepo):
    """A public repository of ann's. bob and the daemon's account, bot, may write to it; stranger may not."""

    kind = "gitea"
    variable = "GITEA_TOKEN"
    keeps_old_text = False

    def __init__(self, gitea, folder, organisation=None):
        name = f"r{uuid.uuid4().hex[:10]}"
        self.gitea, self.name = gitea, f"{organisation or 'ann'}/{name}"
        owner = f"/orgs/{organisation}" if organisation else "/user"
        made = gitea.call("POST", f"{owner}/repos", {"name": name, "auto_init": True, "readme": "Default"})
        assert made.is_success, made.text
        for user in ("bob", "bot"):
            self.api("PUT", f"/collaborators/{user}", {"permission": "write"})
        super().__init__(gitea.url, gitea.tokens["bot"], gitea.tokens["ann"], folder)

    def api(self, method, path, body=None, user="ann"):
        response = self.gitea.call(method, f"/repos/{self.name}{path}", body, user)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def pulls(self):
        return sorted(self.api("GET", "/pulls?state=all"), key=lambda pull: pull["number"])

    def status(self, commit, state, context="ci", description=""):
        self.api("POST", f"/statuses/{commit}", {"state": state, "context": context, "description": description})

    def review(self, number, user, verdict, body, comments=()):
        event = {"changes": "REQUEST_CHANGES", "approve": "APPROVED", "comment": "COMMENT"}[verdict]
        inline = [{"path": path, "new_position": line, "body": text} for path, line, text in comments]
        return self.api("POST", f"/pulls/{number}/reviews", {"event": event, "body": body, "comments": inline}, user)

    def dismiss(self, number, review):
        self.api("POST", f"/pulls/{number}/reviews/{review['id']}/dismissals", {"message": "Settled."})

    def squash(self, number):
        path = f"/repos/{self.name}/pulls/{number}/merge"
        eventually(lambda: self.gitea.call("POST", path, {"Do": "squash"}).is_success, interval=0.3)

    def resolve_threads(self, number):
        """Only Gitea's own pages can."""
        with httpx.Client(base_url=self.site_url, trust_env=False) as browser:
            browser.get("/user/login")
            login = {"user_name": "ann", "password": PASSWORD, "_csrf": browser.cookies.get("_csrf", "")}
            browser.post("/user/login", data=login, follow_redirects=True).raise_for_status()
            for review in self.api("GET", f"/pulls/{number}/reviews"):
                for comment in self.api("GET", f"/pulls/{number}/reviews/{review['id']}/comments"):
                    form = {"origin": "timeline", "action": "Resolve", "comment_id": comment["id"]}
                    form["_csrf"] = browser.cookies.get("_csrf", "")
                    browser.post(f"/{self.name}/issues/resolve_conversation", data=form).raise_for_status()

    def mark_ready(self, number):
        self.edit_issue(number, title=self.api("GET", f"/pulls/{number}")["title"].removeprefix("WIP: "))

    def protect(self, approvals=0, checks=(), up_to_date=False):
        rules = {"required_approvals": approvals, "block_on_outdated_branch": up_to_date, "enable_push": True}
        rules |= {"enable_status_check": bool(checks), "status_check_contexts": list(checks)}
        self.api("POST", "/branch_protections", {"rule_name": "main", **rules})

    def allow_methods(self, *methods):
        names = {"allow_merge_commits": "merge", "allow_squash_merge": "squash", "allow_rebase": "rebase"}
        self.api("PATCH", "", {"has_pull_requests": True} | {key: it in methods for key, it in names.items()})

    def transfer(self):
        """To bob."""
        self.api("POST", "/transfer", {"new_owner": "bob"})
        self.api("POST", "/transfer/accept", user="bob")
        self.name = f"bob/{self.name.partition('/')[2]}"
        self.url = f"{self.site_url}/{self.name}.git"
        self.api("PUT", "/collaborators/ann", {"permission": "admin"}, "bob")

    def make_default(self, branch):
        """Gitea answers 500, "already in queue", while it is still working on the last push."""
        body = {"default_branch": branch}
        eventually(lambda: self.gitea.call("PATCH", f"/repos/{self.name}", body).is_success, interval=0.3)

    def close(self, number):
        self.api("PATCH", f"/issues/{number}", {"state": "closed"})

    def open_issue(self, title, body=""):
        return self.api("POST", "/issues", {"title": title, "body": body})["number"]

    def issue_url(self, number):
        return f"{self.site_url}/{self.name}/issues/{number}"

    def label(self, number, name, user="bob"):
        self.api("POST", f"/issues/{number}/labels", {"labels": [self._label_id(name)]}, user)

    def label_without_access(self, number, name):
        """Gitea's API lets only writers label, so this one is a writer for a moment."""
        self.api("PUT", "/collaborators/stranger", {"permission": "write"})
        self.label(number, name, "stranger")
        self.api("PUT", "/collaborators/stranger", {"permission": "read"})

    def unlabel(self, number, name):
        self.api("DELETE", f"/issues/{number}/labels/{self._label_id(name)}")

    def edit_issue(self, number, **fields):
        self.api("PATCH", f"/issues/{number}", fields)

    def say(self, number, user, body):
        self.api("POST", f"/issues/{number}/comments", {"body": body}, user)

    def said(self, number):
        return [it["body"] for it in self.api("GET", f"/issues/{number}/comments")]

    def reopen(self, number):
        self.edit_issue(number, state="open")

    def times_closed(self, number):
        return sum(it["type"] == "close" for it in self.api("GET", f"/issues/{number}/timeline") or [])

    def tick(self):
        """Gitea's times are whole seconds of this machine's clock."""
        second = int(time.time())
        eventually(lambda: int(time.time()) > second)

    def _label_id(self, name):
        known = [it["id"] for it in self.api("GET", "/labels") if it["name"] == name]
        return known[0] if known else self.api("POST", "/labels", {"name": name, "color": "#ededed"})["id"]
