"""What only GitHub's GraphQL API has: whether a thread is resolved, and the merge queue."""

from pydantic import Field

from protoagent.sdk import Model

from ..hosted.rest import Rest

_THREADS = """query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
  reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved comments(first: 1) { nodes { id } } }
  }
} } }"""
_QUEUE = "query($id: ID!) { node(id: $id) { ... on PullRequest { isMergeQueueEnabled isInMergeQueue } } }"
_ENQUEUE = """mutation($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}"""
_DEQUEUE = "mutation($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }"


class _Node(Model):
    id: str


class _Comments(Model):
    nodes: list[_Node]


class _Thread(Model):
    resolved: bool = Field(alias="isResolved")
    comments: _Comments


class _Page(Model):
    has_next: bool = Field(alias="hasNextPage")
    end: str | None = Field(alias="endCursor")


class _Threads(Model):
    nodes: list[_Thread]
    page: _Page = Field(alias="pageInfo")


class _WithThreads(Model):
    threads: _Threads = Field(alias="reviewThreads")


class _ThreadsAnswer(Model):
    node: _WithThreads


class Queue(Model):
    is_used: bool = Field(alias="isMergeQueueEnabled")
    has_it: bool = Field(alias="isInMergeQueue")


class _QueueAnswer(Model):
    node: Queue


async def resolved_threads(rest: Rest, pull_id: str) -> set[str]:
    """The node id of each one's first comment."""
    found: set[str] = set()
    after = None
    while True:
        threads = (await rest.graphql(_THREADS, {"id": pull_id, "after": after}, _ThreadsAnswer)).node.threads
        found.update(first.id for it in threads.nodes if it.resolved for first in it.comments.nodes)
        if not threads.page.has_next or threads.page.end == after:
            return found
        after = threads.page.end


async def queue_of(rest: Rest, pull_id: str) -> Queue:
    return (await rest.graphql(_QUEUE, {"id": pull_id}, _QueueAnswer)).node


async def enqueue(rest: Rest, pull_id: str, head: str) -> None:
    await rest.graphql(_ENQUEUE, {"id": pull_id, "head": head}, Model)


async def dequeue(rest: Rest, pull_id: str) -> None:
    await rest.graphql(_DEQUEUE, {"id": pull_id}, Model)
