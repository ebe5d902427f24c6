"""Merge requests and merge trains.

It follows api/merge_requests, api/merge_trains, api/branches, user/project/merge_requests/methods and
ci/pipelines/merge_trains. From GitLab's code: the order of a merge's refusals, that `squash: false` in a merge changes
nothing, and that `detailed_merge_status` names only the first check that fails, with the pipeline's last.
"""

import re
import subprocess

from tests.support.gitlab.projects import MAINTAINER, ME, USERS, user
from tests.support.gitlab.site import PROJECT_ID, refusal, route
from tests.support.repos import git
from tests.support.servers import Answer

_DRAFT = re.compile(r"\s*(draft:|\[draft\]|\(draft\))", re.IGNORECASE)


class MergeRequests:
    def __init__(self):
        self.merge_requests, self.train = [], {}
        self.approvals_required = 0
        self.lagging = False
        """While it is set, no merge request has taken in the pushes to its branch."""
        self.forced_status = None
        """A `detailed_merge_status` for what the fake does not model."""

    # What people and the train do.

    def pulls(self):
        with self.lock:
            return [self.merge_request(it["iid"]) for it in self.merge_requests]

    def body_of(self, pull):
        return pull["description"]

    def squash(self, number):
        with self.lock:
            self.merge_request(number)["squash"] = True
            self._land(self.merge_request(number), {})

    def protect(self, approvals=0):
        self.approvals_required = approvals

    def mark_ready(self, number):
        self._edit_merge_request({"title": _DRAFT.sub("", self.merge_request(number)["title"]).strip()}, number)

    def run_train(self, number, *, passes, log=""):
        with self.lock:
            request = self.merge_request(number)
            tip = git(
                self.bare, "commit-tree", self._merged_tree(request), "-p", request["target_branch"], "-m", "Train"
            )
            pipeline = self.pipeline(tip, f"refs/merge-requests/{number}/train", "merge_request_event")
            self.job(pipeline, "test", "success" if passes else "failed", log)
            if passes:
                self._land(request, {})
                self.train[number] = "merged"
            else:
                del self.train[number]

    def merged_result(self, number):
        """The commit that a merged results pipeline runs on."""
        request = self.merge_request(number)
        parents = ("-p", request["target_branch"], "-p", request["sha"])
        return git(self.bare, "commit-tree", self._merged_tree(request), *parents, "-m", "Merged result")

    def merge_request(self, number):
        """An open one follows its branch. One that is finished keeps the head that it had."""
        request = self.merge_requests[number - 1]
        follows = request["state"] == "opened" and not self.lagging and request["source_project_id"] == PROJECT_ID
        if follows and (tip := self.tip(request["source_branch"])) not in ("", request["sha"]):
            request["sha"] = tip
            git(self.bare, "update-ref", f"refs/merge-requests/{number}/head", tip)
            self.train.pop(number, None)
        return request

    def tip(self, branch):
        return git(self.bare, "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    # The API.

    @route("GET ~/merge_requests")
    def _list_merge_requests(self, query):
        wanted = {
            key: query[key] for key in ("source_branch", "target_branch", "state") if query.get(key, "all") != "all"
        }
        found = [it for it in self.pulls() if wanted.items() <= it.items()]
        return [it | {"detailed_merge_status": "unchecked"} for it in reversed(found)]

    @route(r"GET ~/merge_requests/(\d+)")
    def _get_merge_request(self, _, number):
        if number > len(self.merge_requests):
            return refusal(404, "404 Not found")
        request = self.merge_request(number)
        return request | {"detailed_merge_status": self._merge_status(request), "user": {"can_merge": self._may_merge}}

    @route("POST ~/merge_requests")
    def open_merge_request(self, fields, source_project_id=PROJECT_ID):
        """One with no commits is taken too."""
        ends = {key: fields[key] for key in ("source_branch", "target_branch")} | {
            "source_project_id": source_project_id
        }
        if twin := next(
            (it for it in self.merge_requests if it["state"] == "opened" and ends.items() <= it.items()), None
        ):
            return refusal(409, [f"Another open merge request already exists for this source branch: !{twin['iid']}"])
        if len(fields["title"]) > 255:
            return refusal(400, {"title": ["is too long (maximum is 255 characters)"]})
        number = len(self.merge_requests) + 1
        request = ends | {
            "id": next(self.ids),
            "iid": number,
            "target_project_id": PROJECT_ID,
            "title": fields["title"],
            "description": self.obey_quick_actions(fields.get("description")),
            "draft": bool(_DRAFT.match(fields["title"])),
            "state": "opened",
            "web_url": f"{self.site_url}/{self.project['path_with_namespace']}/-/merge_requests/{number}",
            "author": user(ME),
            "labels": [],
            "reviewers": [],
            "squash": self.project["squash_option"] in ("always", "default_on"),
            "force_remove_source_branch": fields.get("remove_source_branch"),
            **dict.fromkeys(("sha", "merge_commit_sha", "squash_commit_sha")),
        }
        self.merge_requests.append(request)
        return self.merge_request(number) | {"detailed_merge_status": "preparing"}

    @route(r"PUT ~/merge_requests/(\d+)")
    def _edit_merge_request(self, fields, number):
        request = self.merge_request(number)
        if fields.get("state_event") == "close" and request["state"] == "opened":
            request["state"] = "closed"
            self.train.pop(number, None)
        request["labels"] = sorted({*request["labels"], *filter(None, fields.get("add_labels", "").split(","))})
        if "reviewer_ids" in fields:
            request["reviewers"] = [user(USERS[it - 1]) for it in fields["reviewer_ids"]]
        if "title" in fields:
            request |= {"title": fields["title"], "draft": bool(_DRAFT.match(fields["title"]))}
        if "description" in fields:
            request["description"] = self.obey_quick_actions(fields["description"])
        request["squash"] = fields.get("squash", request["squash"])
        return self._get_merge_request({}, number)

    @route(r"PUT ~/merge_requests/(\d+)/merge")
    def _accept(self, fields, number):
        """It merges at once also where there is a train, which it skips."""
        if refused := self._refusal_to_merge(request := self.merge_request(number), fields):
            return refused
        self._land(request, fields)
        return self._get_merge_request({}, number)

    @route(r"GET ~/merge_trains/merge_requests/(\d+)")
    def _get_train_car(self, _, number):
        if not self.project.get("merge_trains_enabled"):
            return refusal(403, "403 Forbidden")
        self.merge_request(number)
        if number not in self.train:
            return refusal(404, "404 Merge Train Merge Request Not Found")
        return {"id": number, "merge_request": {"iid": number}, "status": self.train[number], "pipeline": None}

    @route(r"POST ~/merge_trains/merge_requests/(\d+)")
    def _add_to_train(self, fields, number):
        refused = self._refusal_to_merge(self.merge_request(number), fields)
        if refused or number in self.train:
            return refused if refused and refused.status != 405 else refusal(400, "Failed to merge")
        self.train[number] = "idle"
        return Answer([self._get_train_car({}, it) for it in self.train], 201)

    @route(r"POST ~/merge_requests/(\d+)/cancel_merge_when_pipeline_succeeds")
    def _leave_train(self, _, number):
        return {"status": "success"} if self.train.pop(number, None) else refusal(406, "406 Not Acceptable")

    @route("GET ~/repository/branches/([^/]+)")
    def _get_branch(self, _, name):
        return {"name": name, "protected": name == self.project["default_branch"], "developers_can_merge": False}

    @property
    def _may_merge(self):
        """The default branch is protected from the start, so that only Maintainers merge into it."""
        return self.roles[ME] >= MAINTAINER

    def _refusal_to_merge(self, request, fields):
        if not self._may_merge:
            return refusal(401, "401 Unauthorized")
        if fields.get("sha", request["sha"]) != request["sha"]:
            return refusal(409, f"SHA does not match HEAD of source branch: {request['sha']}")
        request["squash"] = fields.get("squash") or request["squash"]
        return None if self._merge_status(request) == "mergeable" else refusal(405, "405 Method Not Allowed")

    def _merge_status(self, request):
        project, number, base, head = self.project, request["iid"], request["target_branch"], request["sha"]
        if self.forced_status or request["state"] != "opened" or not head:
            return self.forced_status or ("preparing" if request["state"] == "opened" else "not_open")
        behind, ahead = map(int, git(self.bare, "rev-list", "--left-right", "--count", f"{base}...{head}").split())
        pipeline = self.head_pipeline_status(number)
        passing = ("success", "skipped") if project["allow_merge_on_skipped_pipeline"] else ("success",)
        needs_ci = project["only_allow_merge_if_pipeline_succeeds"]
        failing = {
            "draft_status": request["draft"],
            "commits_status": not ahead,
            "discussions_not_resolved": project["only_allow_merge_if_all_discussions_are_resolved"]
            and self.unresolved(number),
            "need_rebase": behind and project["merge_method"] != "merge" and not project.get("merge_trains_enabled"),
            "conflict": behind and not self._merged_tree(request),
            "not_approved": len(self.approvers(number)) < self.approvals_required,
            "ci_still_running": needs_ci and pipeline in ("pending", "running"),
            "ci_must_pass": needs_ci and pipeline not in passing,
        }
        return next((status for status, fails in failing.items() if fails), "mergeable")

    def _merged_tree(self, request):
        command = ["git", "-C", self.bare, "merge-tree", "--write-tree", request["target_branch"], request["sha"]]
        trial = subprocess.run(command, capture_output=True, text=True, check=False)
        return "" if trial.returncode else trial.stdout.strip()

    def _land(self, request, fields):
        """A squash also gets a merge commit, unless the project fast-forwards."""
        base, tip, option = request["target_branch"], request["sha"], self.project["squash_option"]
        tree, before = self._merged_tree(request), self.tip(base)
        if option == "always" or (request["squash"] and option != "never"):
            fork, message = (
                git(self.bare, "merge-base", base, tip),
                fields.get("squash_commit_message", request["title"]),
            )
            tip = request["squash_commit_sha"] = git(
                self.bare, "commit-tree", f"{tip}^{{tree}}", "-p", fork, "-m", message
            )
        if self.project["merge_method"] != "ff":
            message = fields.get("merge_commit_message", f"Merge branch '{request['source_branch']}' into '{base}'")
            tip = request["merge_commit_sha"] = git(
                self.bare, "commit-tree", tree, "-p", base, "-p", tip, "-m", message
            )
        git(self.bare, "update-ref", f"refs/heads/{base}", tip)
        request["state"] = "merged"
        self.close_issues_named_in(
            f"{request['description']} {git(self.bare, 'log', '--format=%B', f'{before}..{tip}')}"
        )
        if request["force_remove_source_branch"]:
            git(self.bare, "update-ref", "-d", f"refs/heads/{request['source_branch']}")
