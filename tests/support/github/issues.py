"""Issues, and what pull requests have by being issues too."""

from tests.support.github.routing import REPO, ids, next_moment, refusal, route, user
from tests.support.servers import Answer

ISSUE = REPO + "/issues/{issue_number}"
COMMENT = REPO + "/issues/comments/{comment_id}"
TOKENS_USER = "ann"


class IssuePeople:
    """What people do with the issues of a `GitHubRepo`."""

    keeps_old_text = True

    def issue_url(self, number):
        return f"{self.site_url}/{self.name}/issues/{number}"

    def label(self, number, name, user="bob"):
        with self.site.lock:
            self.items[number - 1]["labels"].append({"id": next(ids), "name": name})
            _record(self, number, "labeled", user, label={"name": name, "color": "ededed"})

    def label_without_access(self, number, name):
        """The role triage may label, and its permission is read."""
        self.label(number, name, "stranger")

    def unlabel(self, number, name):
        with self.site.lock:
            item = self.items[number - 1]
            item["labels"] = [it for it in item["labels"] if it["name"] != name]
            _record(self, number, "unlabeled", "bob", label={"name": name, "color": "ededed"})

    def edit_issue(self, number, title=None, body=None):
        with self.site.lock:
            item = self.items[number - 1]
            if title:
                _record(self, number, "renamed", "stranger", rename={"from": item["title"], "to": title})
                item["title"] = title
            if body:
                item["updated_at"] = next_moment()
                versions = self.versions.setdefault(number, [_version(item["created_at"], item["body"])])
                versions.insert(0, _version(item["updated_at"], body))
                item["body"] = body

    def say(self, number, user, body):
        new_comment(self, number, user, body)

    def said(self, number):
        return [it["body"] for it in self.comments.get(number, [])]

    def reopen(self, number):
        _set_state(self, number, "open", "bob")

    def times_closed(self, number):
        return sum(it["event"] == "closed" for it in self.issue_events.get(number, []))

    def tick(self):
        """Each event here has a second of its own."""


def new_item(repo, fields, path="issues"):
    """None if GitHub would not take it."""
    if len(fields.get("body") or "") > 65_536 or not 0 < len(fields["title"]) <= 256:
        return None
    number, now = len(repo.items) + 1, next_moment()
    labels = [{"id": next(ids), "name": name} for name in fields.get("labels", [])]
    item = {"number": number, "title": fields["title"], "body": fields.get("body") or None, "labels": labels}
    item |= {"id": next(ids), "created_at": now, "updated_at": now}
    repo.items.append({**item, "state": "open", "html_url": f"{repo.site_url}/{repo.name}/{path}/{number}"})
    return repo.items[-1]


def new_comment(repo, number, login, body):
    comment = {"id": next(ids), "user": user(login), "body": body, "created_at": next_moment()}
    repo.comments.setdefault(number, []).append(comment)
    repo.items[number - 1]["updated_at"] = comment["created_at"]
    return comment


def versions_of(site, owner, name, number):
    """The GraphQL answer. An issue that was never edited has no versions, and the newest comes first."""
    repo = site.repos.get(f"{owner}/{name}") or site.former_names[f"{owner}/{name}"]
    versions = repo.versions.get(number, [])
    issue = {"createdAt": repo.items[number - 1]["created_at"], "userContentEdits": {"nodes": versions[:100]}}
    issue["lastEditedAt"] = versions[0]["editedAt"] if versions else None
    return Answer({"data": {"repository": {"issue": issue}}})


def _version(at, body):
    return {"editedAt": at, "deletedAt": None, "diff": body}


def _record(repo, number, event, login, **details):
    now = repo.items[number - 1]["updated_at"] = next_moment()
    made = {"id": next(ids), "event": event, "actor": user(login), "created_at": now, **details}
    repo.issue_events.setdefault(number, []).append(made)


def _set_state(repo, number, state, login):
    if repo.items[number - 1]["state"] != state:
        repo.items[number - 1]["state"] = state
        _record(repo, number, "closed" if state == "closed" else "reopened", login)


@route("GET", REPO + "/issues")
def list_issues(repo, call):
    """`type` names one of an organisation's issue types, and no issue here has one."""
    wanted = set(filter(None, call.query.get("labels", "").lower().split(",")))
    items = [it for it in repo.items if wanted <= {label["name"].lower() for label in it["labels"]}]
    return call.page_by_state([] if call.query.get("type", "none") != "none" else items)


@route("POST", REPO + "/issues")
def create_issue(repo, call):
    item = new_item(repo, call.fields)
    return Answer(item, 201) if item else refusal(422, "Validation Failed", "body or title is too long")


@route("GET", ISSUE)
def get_issue(repo, call, issue_number):
    return Answer(repo.items[issue_number - 1]) if issue_number <= len(repo.items) else refusal(404, "Not Found")


@route("PATCH", ISSUE)
def update_issue(repo, call, issue_number):
    _set_state(repo, issue_number, call.fields["state"], TOKENS_USER)
    return Answer(repo.items[issue_number - 1])


@route("GET", ISSUE + "/events")
def list_events(repo, call, issue_number):
    return call.page(repo.issue_events.get(issue_number, []))


@route("POST", ISSUE + "/labels")
def add_labels(repo, call, issue_number):
    labels = repo.items[issue_number - 1]["labels"]
    labels += [{"id": next(ids), "name": it} for it in call.fields["labels"] if it not in [x["name"] for x in labels]]
    return Answer(labels)


@route("GET", ISSUE + "/comments")
def list_comments(repo, call, issue_number):
    return call.page(repo.comments.get(issue_number, []))


@route("POST", ISSUE + "/comments")
def create_comment(repo, call, issue_number):
    return Answer(new_comment(repo, issue_number, TOKENS_USER, call.fields["body"]), 201)


@route("PATCH", COMMENT)
def update_comment(repo, call, comment_id):
    [comment] = [it for comments in repo.comments.values() for it in comments if it["id"] == comment_id]
    comment["body"] = call.fields["body"]
    return Answer(comment)


@route("DELETE", COMMENT)
def delete_comment(repo, call, comment_id):
    for comments in repo.comments.values():
        comments[:] = [it for it in comments if it["id"] != comment_id]
    return Answer(status=204)
