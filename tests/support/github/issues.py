"""Issues, and what pull requests have by being issues too."""

from tests.support.github.routing import REPO, ids, next_moment, refusal, route, user
from tests.support.servers import Answer


def new_item(repo, fields, path="issues"):
    """None if GitHub would not take it."""
    if len(fields.get("body") or "") > 65_536 or not 0 < len(fields["title"]) <= 256:
        return None
    number = len(repo.items) + 1
    labels = [{"id": next(ids), "name": name} for name in fields.get("labels", [])]
    item = {"number": number, "title": fields["title"], "body": fields.get("body") or None, "labels": labels}
    repo.items.append({**item, "state": "open", "html_url": f"{repo.site_url}/{repo.name}/{path}/{number}"})
    return repo.items[-1]


def new_comment(repo, number, login, body):
    comment = {"id": next(ids), "user": user(login), "body": body, "created_at": next_moment()}
    repo.comments.setdefault(number, []).append(comment)
    return comment


@route("GET", REPO + "/issues")
def list_issues(repo, call):
    """`type` names one of an organisation's issue types, and no issue here has one."""
    return call.page_by_state([] if call.query.get("type", "none") != "none" else repo.items)


@route("POST", REPO + "/issues")
def create_issue(repo, call):
    item = new_item(repo, call.fields)
    return Answer(item, 201) if item else refusal(422, "Validation Failed", "body or title is too long")


@route("POST", REPO + "/issues/{issue_number}/labels")
def add_labels(repo, call, issue_number):
    labels = repo.items[issue_number - 1]["labels"]
    labels += [{"id": next(ids), "name": it} for it in call.fields["labels"] if it not in [x["name"] for x in labels]]
    return Answer(labels)


@route("GET", REPO + "/issues/{issue_number}/comments")
def list_comments(repo, call, issue_number):
    return call.page(repo.comments.get(issue_number, []))
