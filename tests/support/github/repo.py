"""One private repository on the fake, and what people and CI do with it."""

import subprocess

from tests.support.github import issues, pulls
from tests.support.github.checks import Suite
from tests.support.github.routing import ids, next_moment, user
from tests.support.github.rules import METHODS, Protection
from tests.support.github.site import TOKEN, GitHubSite
from tests.support.hosted import HostedRepo
from tests.support.repos import git, make_repo


class GitHubRepo(HostedRepo, issues.IssuePeople):
    """The token is that of ann, who is an admin."""

    kind = "github"
    variable = "GITHUB_TOKEN"
    site_settings = {"write_interval_s": 0}

    def __init__(self, server, folder, site=None, name="ann/app"):
        self.site, self.name, self.id = site or GitHubSite(server, folder / "site"), name, next(ids)
        self.server, self.answer = self.site.server, self.site.answer
        self.permissions = {"ann": "admin", "bob": "write", "stranger": "read"}
        self.items, self.pull_details, self.worked_out = [], {}, {}
        self.comments, self.reviews, self.inline, self.resolved = {}, {}, {}, set()
        self.issue_events, self.versions = {}, {}
        self.statuses, self.suites, self.annotations, self.disabled_workflows = {}, [], {}, ()
        self.methods, self.protection, self.queue = METHODS, None, set()
        self.refuses_merges = None
        """A status and a message, for a rule that shows nowhere else."""
        self._trees = {}
        git(make_repo(folder / "seed"), "clone", "-q", "--bare", ".", str(self.bare))
        self.site.repos[name] = self
        super().__init__(self.server.url, TOKEN, TOKEN, folder)

    # git.

    @property
    def bare(self):
        return self.site.folder / f"{self.name}.git"

    def git(self, *args):
        return git(self.bare, *args)

    def tip(self, branch):
        """Nothing here packs the refs that change, and reading a file saves a process for each request."""
        loose = self.bare / "refs/heads" / branch
        if loose.is_file():
            return loose.read_text().strip()
        lines = (self.bare / "packed-refs").read_text().splitlines()
        return next((it.split()[0] for it in lines if it.endswith(f" refs/heads/{branch}")), "")

    def merged_tree(self, base, head):
        """None if they conflict."""
        if (ends := (self.tip(base) or base, head)) not in self._trees:
            command = ["git", "-C", self.bare, "merge-tree", "--write-tree", *ends]
            trial = subprocess.run(command, capture_output=True, text=True, check=False)
            self._trees[ends] = None if trial.returncode else trial.stdout.strip()
        return self._trees[ends]

    # People.

    def may_write(self, login):
        return self.permissions.get(login) in ("admin", "write")

    def pulls(self):
        with self.site.lock:
            return [pulls.as_listed(self, number) for number in self.pull_details]

    def open_issue(self, title, body=""):
        return issues.new_item(self, {"title": title, "body": body})["number"]

    def close(self, number):
        with self.site.lock:
            self.pulls()
            self.items[number - 1]["state"] = "closed"

    def squash(self, number):
        with self.site.lock:
            assert pulls.merge(self, number, {"merge_method": "squash"}).status == 200

    def comment(self, number, login, body):
        return issues.new_comment(self, number, login, body)

    def review(self, number, login, verdict, body, comments=()):
        state = {"changes": "CHANGES_REQUESTED", "approve": "APPROVED", "comment": "COMMENTED"}[verdict]
        with self.site.lock:
            made = [self._inline(number, login, text, path=path, line=line) for path, line, text in comments]
            review = {"id": next(ids), "user": user(login), "state": state, "body": body, "submitted_at": next_moment()}
            for comment in made:
                comment["pull_request_review_id"] = review["id"]
            self.reviews.setdefault(number, []).append(review)
        return review

    def reply(self, number, login, body):
        """In the pull request's first thread."""
        first, review = self.inline[number][0], self.review(number, login, "comment", "")
        place = {"path": first["path"], "line": first["line"], "in_reply_to_id": first["id"]}
        self._inline(number, login, body, pull_request_review_id=review["id"], **place)

    def resolve_threads(self, number):
        self.resolved |= {it["id"] for it in self.inline[number]}

    def dismiss(self, number, review):
        review["state"] = "DISMISSED"

    def mark_ready(self, number):
        self.pull_details[number]["draft"] = False

    def protect(self, **rules):
        self.protection = Protection(**rules)

    def allow_methods(self, *methods):
        self.methods = methods

    def refuse_pushes(self, holding, words):
        """Refuse those that bring a commit whose patch has `holding`."""
        commits = "git log -p $new --not --all"
        script = f"while read old new ref; do ! {commits} | grep -q '{holding}' || ! echo '{words}' || exit 1; done"
        (hook := self.bare / "hooks/pre-receive").parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{script}\n")
        hook.chmod(0o755)

    def transfer(self):
        """To bob."""
        with self.site.lock:
            old, self.site.former_names[self.name] = self.bare, self.site.repos.pop(self.name)
            self.name = f"bob/{self.name.partition('/')[2]}"
            self.bare.parent.mkdir(exist_ok=True)
            old.rename(self.bare)
            self.site.repos[self.name], self.url = self, f"{self.site_url}/{self.name}.git"

    # CI.

    def status(self, commit, state, context="ci", description=""):
        status = {"id": next(ids), "state": state, "context": context, "description": description or None}
        self.statuses.setdefault(commit, []).insert(0, {**status, "target_url": None})

    def suite(self, commit, **details):
        self.suites.append(Suite(self, commit, **details))
        return self.suites[-1]

    def _inline(self, number, login, body, **place):
        comment = {"id": (made := next(ids)), "node_id": f"PRRC_{made}", "user": user(login), "body": body}
        self.inline.setdefault(number, []).append(comment | place | {"position": 77, "created_at": next_moment()})
        return self.inline[number][-1]
