"""Reading what blockers have shipped, and telling the work that waited for them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from protoagent.sdk import one_line

from ...project_board.api import MAX_SPEC_BYTES, Brief, Shipped
from ..boards.client import BoardClient
from ..boards.directory import Mirrors, sync_all
from .graph import Graph
from .plan import blocker_standing
from .records import Node


class Done(NamedTuple):
    node: Node
    feature: Brief
    tag: str


async def read_blockers(graph: Graph, known: Mapping[str, BoardClient], waiters: Iterable[Node]) -> None:
    """Bring up to date the mirror of each board that has a blocker of theirs."""
    await sync_all(known[name] for name in graph.blocker_boards(waiters) if name in known)


def done_blockers(graph: Graph, mirrors: Mirrors, waiter: Node) -> list[Done]:
    standings = ((link, blocker_standing(graph, mirrors, link)) for link in graph.links_from(waiter))
    return [
        Done(graph.resolve(link.blocker), now.feature, link.progress_for(now.merge_commit).tag)
        for link, now in standings
        if now.status == "satisfied" and now.feature
    ]


async def as_shipped(
    done: list[Done], known: Mapping[str, BoardClient], archived_repos: Mapping[Node, str]
) -> list[Shipped]:
    return [
        Shipped(
            board=node.board,
            feature=node.feature,
            title=feature.title,
            repo=archived_repos.get(node) or (await known[node.board].repo() if node.board in known else ""),
            merge_commit=feature.merge_commit,
            pr_url=feature.pr_url,
            tag=tag or None,
        )
        for node, feature, tag in done
    ]


def with_blockers(spec: str, done: list[Done]) -> str:
    """The spec itself is never cut: the lists get the room that is left."""
    merged, closed = [], []
    for node, blocker, tag in done:
        named = f"- {node.board}: {blocker.title}"
        if blocker.ending == "closed":
            closed.append(one_line(f"{named} ({blocker.id}). {blocker.reason}"))
        else:
            commit = blocker.merge_commit and f"merge commit {blocker.merge_commit}"
            facts = filter(None, (blocker.id, blocker.pr_url, commit, tag and f"tag {tag}"))
            merged.append(one_line(f"{named} ({', '.join(facts)})"))
    lists = {
        "This work was held until these had merged:": merged,
        "This work was held for these, which a person closed without a merge. Check what you need of them:": closed,
    }
    parts = [spec, *("\n".join([heading, *lines]) for heading, lines in lists.items() if lines)]
    return "\n\n".join(parts).encode()[:MAX_SPEC_BYTES].decode(errors="ignore")
