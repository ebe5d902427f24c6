"""A fake of GitHub's REST API and git endpoint for one repository, written from its docs. git's side is real."""

import hashlib
import itertools
import json
import re
import subprocess
import threading

import httpx

from tests.support.git_http import serve_git
from tests.support.hosted import HostedRepo
from tests.support.repos import git, make_repo
from tests.support.servers import Answer

TOKEN = "ghp_" + "f" * 36
PERMISSIONS = {"ann": "admin", "bob": "write", "stranger": "read"}
REPO = {"id": 1}


def refusal(status, message, *errors):
    return Answer({"message": message, "errors": [{"code": "custom", "message": it} for it in errors]}, status)


class GitHubRepo(HostedRepo):
    kind = "github"
    variable = "GITHUB_TOKEN"
    name = "ann/app"
    site_settings = {"write_interval_s": 0}

    def __init__(self, server, folder):
        self._root = folder / "site"
        self._bare = self._root / "ann" / "app.git"
        git(make_repo(folder / "seed"), "clone", "-q", "--bare", ".", str(self._bare))
        self._ids = itertools.count(100)
        self._lock = threading.RLock()
        self.items, self.statuses, self.runs, self.reviews, self.comments = [], {}, {}, {}, {}
        self.others = []
        """The owner's public repositories. This one is private."""
        self.not_modified = 0
        self.server = server(self.answer)
        super().__init__(self.server.url, TOKEN, TOKEN, folder)

    # What people and CI do.

    def pulls(self):
        with self._lock:
            return [self._pull(item) for item in self.items if "pull_request" in item]

    def status(self, commit, state, context="ci", description=""):
        status = {"id": next(self._ids), "state": state, "context": context, "description": description or None}
        self.statuses.setdefault(commit, []).insert(0, {**status, "target_url": None})

    def check_run(self, commit, name, conclusion, summary=None, annotations=()):
        output = {"title": None, "summary": summary, "text": None, "annotations_count": len(annotations)}
        run = {"id": next(self._ids), "name": name, "conclusion": conclusion, "output": output, "html_url": None}
        run["status"] = "completed" if conclusion else "in_progress"
        self.runs.setdefault(commit, {})[name] = run  # `filter=latest` is the default.
        self.comments["run", run["id"]] = list(annotations)

    def review(self, number, user, verdict, body, comments=()):
        state = {"changes": "CHANGES_REQUESTED", "approve": "APPROVED", "comment": "COMMENTED"}[verdict]
        review = {"id": next(self._ids), "user": {"login": user}, "state": state, "body": body}
        self.comments.setdefault(number, []).extend(
            {"pull_request_review_id": review["id"], "path": path, "line": line, "position": 77, "body": text}
            for path, line, text in comments
        )
        self.reviews.setdefault(number, []).append(review)
        return review

    def dismiss(self, number, review):
        review["state"] = "DISMISSED"

    def squash(self, number):
        with self._lock:
            assert self._merge({"merge_method": "squash"}, number).status == 200

    def close(self, number):
        with self._lock:
            self._edit({"state": "closed"}, number)

    def open_issue(self, title, body=""):
        return self._create_issue({"title": title, "body": body}).body["number"]

    # The site.

    def answer(self, request):
        url = httpx.URL(request.path)
        if not url.path.startswith("/api/v3/"):
            return serve_git(request, self._root, TOKEN)
        if "user-agent" not in request.headers:
            return refusal(403, "Request forbidden by administrative rules.")
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return refusal(401, "Bad credentials")
        with self._lock:
            answer = self._route(request, url)
        if request.method == "GET" and answer.status == 200:
            etag = f'W/"{hashlib.sha256(json.dumps(answer.body).encode()).hexdigest()}"'
            if request.headers.get("if-none-match") == etag:
                self.not_modified += 1
                return Answer(status=304, headers={"ETag": etag})
            answer.headers = {**(answer.headers or {}), "ETag": etag}
        return answer

    def _route(self, request, url):
        routes = {
            "GET /pulls": self._list_pulls,
            "POST /pulls": self._create_pull,
            r"GET /pulls/(\d+)": lambda _, number: Answer(self._pull(self.items[number - 1])),
            r"PATCH /pulls/(\d+)": self._edit,
            r"PUT /pulls/(\d+)/merge": self._merge,
            r"GET /pulls/(\d+)/reviews": lambda url, number: self._page(url, self.reviews.get(number, [])),
            r"GET /pulls/(\d+)/comments": lambda url, number: self._page(url, self.comments.get(number, [])),
            r"GET /commits/(\w+)/statuses": lambda url, sha: self._page(url, self.statuses.get(sha, [])),
            r"GET /commits/(\w+)/check-runs": self._list_runs,
            r"GET /check-runs/(\d+)/annotations": lambda url, run: self._page(url, self.comments["run", run]),
            r"GET /collaborators/(\w+)/permission": lambda _, user: Answer({"permission": PERMISSIONS[user]}),
            "GET /issues": self._list_issues,
            "POST /issues": self._create_issue,
            r"POST /issues/(\d+)/labels": self._add_labels,
            r"POST /pulls/(\d+)/requested_reviewers": self._ask_for_review,
            "GET /api/v3/users/ann/repos": lambda url: self._list_repos(url, self.others),
            "GET /api/v3/user/repos": lambda url: self._list_repos(url, [*self.others, {"name": "app"}]),
        }
        asked = f"{request.method} {url.path.removeprefix(f'/api/v3/repos/{self.name}')}"
        for pattern, handler in routes.items():
            if found := re.fullmatch(pattern, asked):
                parts = [int(it) if r"\d" in pattern else it for it in found.groups()]
                return handler(url if request.method == "GET" else request.json(), *parts)
        return refusal(404, "Not Found")

    def _page(self, url, items):
        size, page = min(int(url.params.get("per_page", 30)), 100), int(url.params.get("page", 1))
        following = f'<{self.server.url}{url.copy_set_param("page", page + 1)}>; rel="next"'
        headers = {"Link": following} if len(items) > page * size else {}
        return Answer(items[(page - 1) * size : page * size], headers=headers)

    def _listed(self, url, items):
        wanted = [it for it in items if url.params.get("state", "open") in ("all", it["state"])]
        return self._page(url, wanted if url.params.get("direction") == "asc" else wanted[::-1])

    def _list_repos(self, url, repos):
        usual = {"archived": False, "fork": False, "topics": []}
        return self._page(url, [usual | it | {"full_name": f"ann/{it['name']}"} for it in repos])

    def _add_labels(self, fields, number):
        labels = self.items[number - 1]["labels"]
        labels += [
            {"id": next(self._ids), "name": it} for it in fields["labels"] if it not in [x["name"] for x in labels]
        ]
        return Answer(labels)

    def _ask_for_review(self, fields, number):
        if not set(fields["reviewers"]) <= PERMISSIONS.keys():
            return refusal(422, "Reviews may only be requested from collaborators.")
        self.items[number - 1]["requested_reviewers"] = [{"login": it} for it in fields["reviewers"]]
        return Answer(self._pull(self.items[number - 1]), 201)

    def _list_issues(self, url):
        return self._listed(url, self.items)

    def _list_pulls(self, url):
        head, base = url.params.get("head"), url.params.get("base")
        return self._listed(
            url,
            [it for it in self.pulls() if head in (None, it["head"]["label"]) and base in (None, it["base"]["ref"])],
        )

    def _list_runs(self, url, commit):
        runs = list(self.runs.get(commit, {}).values())
        page = self._page(url, runs)
        return Answer({"total_count": len(runs), "check_runs": page.body}, headers=page.headers)

    def _create_issue(self, fields, path="issues"):
        if len(fields.get("body") or "") > 65_536 or not 0 < len(fields["title"]) <= 256:
            return refusal(422, "Validation Failed", "body or title is too long")
        number = len(self.items) + 1
        labels = [{"id": next(self._ids), "name": name} for name in fields.get("labels", [])]
        item = {"number": number, "title": fields["title"], "body": fields.get("body") or None, "labels": labels}
        self.items.append({**item, "state": "open", "html_url": f"{self.server.url}/{self.name}/{path}/{number}"})
        return Answer(self.items[-1], 201)

    def _create_pull(self, fields):
        head, base = fields["head"], fields["base"]
        if any((it["state"], it["head"]["ref"], it["base"]["ref"]) == ("open", head, base) for it in self.pulls()):
            return refusal(422, "Validation Failed", f"A pull request already exists for ann:{head}.")
        if not self._tip(head) or not git(self._bare, "rev-list", f"{base}..{head}"):
            return refusal(422, "Validation Failed", f"No commits between {base} and {head}")
        made = self._create_issue(fields, "pull")
        if made.status == 201:
            made.body |= {"pull_request": {}, "merged_at": None, "merge_commit_sha": "7e57" * 10}
            made.body["head"] = {"ref": head, "label": f"ann:{head}", "repo": REPO}
            made.body["base"] = {"ref": base, "label": f"ann:{base}", "repo": REPO}
            made.body = self._pull(made.body)
        return made

    def _tip(self, branch):
        return git(self._bare, "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    def _pull(self, item):
        """An open pull request follows its branch; a closed one keeps the head that it had."""
        tip = item["state"] == "open" and self._tip(item["head"]["ref"])
        if tip and tip != item["head"].get("sha"):
            item["head"]["sha"] = tip
            git(self._bare, "update-ref", f"refs/pull/{item['number']}/head", tip)
        return {key: value for key, value in item.items() if key != "pull_request"}

    def _edit(self, fields, number):
        self.pulls()
        self.items[number - 1]["state"] = fields["state"]
        return Answer(self.items[number - 1])

    def _merge(self, fields, number):
        pull = self._pull(self.items[number - 1])
        head, base = pull["head"]["sha"], pull["base"]["ref"]
        trial = subprocess.run(
            ["git", "-C", self._bare, "merge-tree", "--write-tree", base, head], capture_output=True, check=False
        )
        if pull["state"] != "open" or trial.returncode:
            return refusal(405, "Pull Request is not mergeable")
        if fields.get("sha", head) != head:
            return refusal(409, "Head branch was modified. Review and try the merge again.")
        parents = ("-p", base) if fields.get("merge_method") == "squash" else ("-p", base, "-p", head)
        message = f"{fields.get('commit_title', pull['title'])}\n\n{fields.get('commit_message', '')}"
        made = git(self._bare, "commit-tree", trial.stdout.decode().strip(), *parents, "-m", message)
        git(self._bare, "update-ref", f"refs/heads/{base}", made)
        self.items[number - 1] |= {"state": "closed", "merged_at": "2026-01-01T00:00:00Z", "merge_commit_sha": made}
        return Answer({"sha": made, "merged": True, "message": "Pull Request successfully merged"})
