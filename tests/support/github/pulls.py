"""Pull requests, their reviews, and merging."""

from tests.support.github.issues import new_item
from tests.support.github.routing import REPO, next_moment, only, refusal, route
from tests.support.github.rules import allowed_methods, mergeable_state
from tests.support.servers import Answer

PULL = REPO + "/pulls/{pull_number}"


def as_listed(repo, number):
    """An open pull request follows its branch; a closed one keeps the head that it had."""
    item, details = repo.items[number - 1], repo.pull_details[number]
    tip = item["state"] == "open" and repo.tip(details["head"]["ref"])
    if tip and tip != details["head"].get("sha"):
        details["head"]["sha"] = tip
        repo.git("update-ref", f"refs/pull/{number}/head", tip)
        repo.queue.discard(number)
    for end in (details["head"], details["base"]):
        end["label"] = f"{repo.name.partition('/')[0]}:{end['ref']}"
    return only(item, "number", "title", "body", "labels", "state", "html_url") | details


def in_full(repo, number):
    """The first read after the head or the base has moved only starts the working out of whether it can merge."""
    pull = as_listed(repo, number)
    ends = pull["head"]["sha"], repo.tip(pull["base"]["ref"])
    is_known = pull["state"] == "open" and repo.worked_out.get(number) == ends
    repo.worked_out[number] = ends
    counts = {"comments": len(repo.comments.get(number, [])), "review_comments": len(repo.inline.get(number, []))}
    return pull | counts | {"mergeable_state": mergeable_state(repo, number) if is_known else "unknown"}


def merge(repo, number, fields):
    pull, method = as_listed(repo, number), fields.get("merge_method", "merge")
    head, base = pull["head"]["sha"], pull["base"]["ref"]
    if pull["state"] != "open" or (tree := repo.merged_tree(base, head)) is None:
        return refusal(405, "Pull Request is not mergeable")
    if pull["draft"]:
        return refusal(405, "Pull Request is still a draft")
    if method not in allowed_methods(repo):
        return refusal(405, f"{method.title()} merges are not allowed on this repository.")
    if fields.get("sha", head) != head:
        return refusal(409, "Head branch was modified. Review and try the merge again.")
    message = f"{fields.get('commit_title', pull['title'])}\n\n{fields.get('commit_message', '')}"
    if method == "rebase":
        made = _rebased(repo, base, head)
    else:
        made = repo.git("commit-tree", tree, "-p", base, *(("-p", head) if method == "merge" else ()), "-m", message)
    repo.git("update-ref", f"refs/heads/{base}", made)
    repo.items[number - 1]["state"] = "closed"
    repo.pull_details[number] |= {"merged_at": next_moment(), "merge_commit_sha": made}
    repo.queue.discard(number)
    return Answer({"sha": made, "merged": True, "message": "Pull Request successfully merged"})


def _rebased(repo, base, head):
    """GitHub makes each commit anew, and leaves out merge commits."""
    made = repo.tip(base)
    for commit in repo.git("rev-list", "--reverse", "--no-merges", f"{base}..{head}").split():
        onto = repo.git("commit-tree", f"{made}^{{tree}}", "-p", f"{commit}^", "-m", "So that it is the merge base")
        message = repo.git("log", "-1", "--format=%B", commit)
        made = repo.git(
            "-c", "user.name=GitHub", "commit-tree", repo.merged_tree(onto, commit), "-p", made, "-m", message
        )
    return made


@route("GET", REPO + "/pulls")
def list_pulls(repo, call):
    head, base = call.query.get("head"), call.query.get("base")
    wanted = [it for it in repo.pulls() if head in (None, it["head"]["label"]) and base in (None, it["base"]["ref"])]
    return call.page_by_state(wanted)


@route("POST", REPO + "/pulls")
def create_pull(repo, call):
    head, base = call.fields["head"], call.fields["base"]
    if any((it["state"], it["head"]["ref"], it["base"]["ref"]) == ("open", head, base) for it in repo.pulls()):
        return refusal(422, "Validation Failed", f"A pull request already exists for ann:{head}.")
    if not repo.tip(head) or not repo.git("rev-list", f"{base}..{head}"):
        return refusal(422, "Validation Failed", f"No commits between {base} and {head}")
    if (item := new_item(repo, call.fields, "pull")) is None:
        return refusal(422, "Validation Failed", "body or title is too long")
    item["pull_request"] = {}
    repo.pull_details[item["number"]] = {
        "node_id": f"PR_{repo.id}_{item['number']}",
        "draft": call.fields.get("draft", False),
        "merged_at": None,
        "merge_commit_sha": "7e57" * 10,
        "head": {"ref": head, "repo": {"id": repo.id}},
        "base": {"ref": base, "repo": {"id": repo.id}},
    }
    return Answer(in_full(repo, item["number"]), 201)


@route("GET", PULL)
def get_pull(repo, call, pull_number):
    return Answer(in_full(repo, pull_number)) if pull_number in repo.pull_details else refusal(404, "Not Found")


@route("PATCH", PULL)
def edit_pull(repo, call, pull_number):
    as_listed(repo, pull_number)
    repo.items[pull_number - 1] |= only(call.fields, "state", "title", "body")
    return Answer(in_full(repo, pull_number))


@route("PUT", PULL + "/merge")
def merge_pull(repo, call, pull_number):
    return refusal(*repo.refuses_merges) if repo.refuses_merges else merge(repo, pull_number, call.fields)


@route("GET", PULL + "/reviews")
def list_reviews(repo, call, pull_number):
    return call.page(repo.reviews.get(pull_number, []))


@route("GET", PULL + "/comments")
def list_inline_comments(repo, call, pull_number):
    return call.page(repo.inline.get(pull_number, []))


@route("POST", PULL + "/requested_reviewers")
def ask_for_review(repo, call, pull_number):
    if not set(call.fields["reviewers"]) <= repo.permissions.keys():
        return refusal(422, "Reviews may only be requested from collaborators.")
    asked = repo.pull_details[pull_number].setdefault("requested_reviewers", [])
    asked += [{"login": it} for it in call.fields["reviewers"] if {"login": it} not in asked]
    return Answer(as_listed(repo, pull_number), 201)
