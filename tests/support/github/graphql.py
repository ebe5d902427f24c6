"""The little that only GraphQL has: whether a thread is resolved, and the merge queue. No description checks it."""

from tests.support.github.issues import versions_of
from tests.support.github.pulls import as_listed
from tests.support.github.rules import mergeable_state
from tests.support.servers import Answer

PAGE_SIZE = 100


def answer(site, query, variables):
    """An error comes with status 200."""
    if "IssueVersions" in query:
        return versions_of(site, **variables)
    _, repo_id, number = variables["id"].split("_")
    repo, number = next(it for it in site.repos.values() if it.id == int(repo_id)), int(number)
    head, has_queue = as_listed(repo, number)["head"]["sha"], bool(repo.protection and repo.protection.queue)
    if "enqueuePullRequest" in query:
        if not has_queue or variables["head"] != head or mergeable_state(repo, number) not in ("clean", "unstable"):
            error = {"type": "UNPROCESSABLE", "message": "Pull request is not mergeable"}
            return Answer({"data": {"enqueuePullRequest": None}, "errors": [error]})
        repo.queue.add(number)
        return Answer({"data": {"enqueuePullRequest": {"clientMutationId": None}}})
    if "dequeuePullRequest" in query:
        repo.queue.remove(number)
        return Answer({"data": {"dequeuePullRequest": {"clientMutationId": None}}})
    if "reviewThreads" in query:
        return Answer({"data": {"node": {"reviewThreads": _threads(repo, number, int(variables["after"] or 0))}}})
    return Answer({"data": {"node": {"isMergeQueueEnabled": has_queue, "isInMergeQueue": number in repo.queue}}})


def _threads(repo, number, start):
    firsts = [it for it in repo.inline.get(number, []) if "in_reply_to_id" not in it]
    nodes = [
        {"isResolved": it["id"] in repo.resolved, "comments": {"nodes": [{"id": it["node_id"]}]}}
        for it in firsts[start : start + PAGE_SIZE]
    ]
    end = start + len(nodes)
    return {"nodes": nodes, "pageInfo": {"hasNextPage": end < len(firsts), "endCursor": str(end)}}
