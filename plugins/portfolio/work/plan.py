"""What the links mean, given the boards. Pure."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from protoagent.sdk import Model, omitted_if_empty

from ...project_board.api import Brief
from .links import Graph, Link, Node

Status = Literal["satisfied", "blocking", "unknown", "dangling"]

Mirrors = Mapping[str, Mapping[str, Brief] | None]
"""Each known board's features, or None for a board that cannot be read now."""


class Standing(NamedTuple):
    status: Status
    to_state: str | None = None
    feature: Brief | None = None


class PlannedLink(Model):
    id: str
    from_board: str
    from_feature: str
    to_board: str
    to_feature: str
    status: Status
    to_state: str | None
    planned: bool
    dispatched: bool
    dispatched_feature: str | None
    title: str = omitted_if_empty(default="")
    note: str = omitted_if_empty(default="")


class Blocker(Model):
    link: str
    board: str
    feature: str
    status: Status
    to_state: str | None


class Waiter(Model):
    board: str
    feature: str


class BlockedWaiter(Waiter):
    blockers: list[Blocker]


class LinkPlan(Model):
    links: list[PlannedLink]
    ready_to_dispatch: list[Waiter]
    blocked: list[BlockedWaiter]
    errors: dict[str, str] = omitted_if_empty(default_factory=dict)


def standing(graph: Graph, mirrors: Mirrors, link: Link) -> Standing:
    """Only a blocker that is seen to be done satisfies a link."""
    node = graph.resolve(link.blocker)
    if (last := graph.archived.get(node)) and link.blocker not in graph.held:
        if last.board_state == "done":
            return Standing("satisfied", "done", last)
        if node.feature not in (mirrors.get(node.board) or {}):  # A new team on a shared board takes it over.
            return Standing("dangling", last.board_state)
    if link.to_board not in mirrors:
        return Standing("dangling")
    if link.blocker in graph.held:
        return Standing("blocking", "held")
    features = mirrors[link.to_board]
    if features is None:
        return Standing("unknown")
    feature = features.get(node.feature)
    if feature is None:
        return Standing("dangling")
    statuses: dict[str, Status] = {"done": "satisfied", "cancelled": "dangling"}
    return Standing(statuses.get(feature.board_state, "blocking"), feature.board_state, feature)


def is_released(graph: Graph, mirrors: Mirrors, waiter: Node) -> bool:
    return waiter in graph.held and all(
        standing(graph, mirrors, it).status == "satisfied" for it in graph.waits[waiter]
    )


def released(graph: Graph, mirrors: Mirrors) -> list[Node]:
    """The held work whose every blocker has merged, the most urgent first."""
    due = [waiter for waiter in graph.held if is_released(graph, mirrors, waiter)]
    return sorted(due, key=lambda waiter: graph.held[waiter].priority)


def stranded(graph: Graph, mirrors: Mirrors) -> list[Node]:
    """The held work that waits for something cancelled or gone, and so will never be released."""
    return [
        it for it in graph.held if any(standing(graph, mirrors, link).status == "dangling" for link in graph.waits[it])
    ]


def link_warnings(graph: Graph, mirrors: Mirrors, link: Link) -> Iterator[str]:
    """What a person who has just added `link` may not expect. It may name what is yet to come, so none is refused."""
    now = standing(graph, mirrors, link)
    if now.status == "dangling":
        found = "was cancelled" if now.to_state else "is not on that board, nor a label"
        yield f"{link.to_feature} {found}, so the wait will not end; if that is a mistake, remove {link.id}."
    elif now.status == "satisfied":
        yield f"{link.to_feature} has merged already."
    features = mirrors.get(link.from_board)
    if features is not None and not (link.dispatched or link.waiter in graph.held or link.from_feature in features):
        yield f"{link.from_feature} is not on {link.from_board}, and nothing is held without a title and a spec."


def awaited(graph: Graph, mirrors: Mirrors) -> dict[str, set[str]]:
    """By board, the features that unfinished work is waiting for."""
    found: dict[str, set[str]] = {}
    for waiter, links in graph.waits.items():
        if not _is_finished(graph, mirrors, waiter):
            for link in links:
                found.setdefault(link.to_board, set()).add(graph.resolve(link.blocker).feature)
    return found


def make_plan(graph: Graph, mirrors: Mirrors) -> LinkPlan:
    rows = {id(link): _row(graph, link, standing(graph, mirrors, link)) for link in graph.links}
    ready, blocked = [], []
    for waiter, links in graph.waits.items():
        own = _own_feature(graph, mirrors, waiter)
        if _is_finished(graph, mirrors, waiter):
            continue
        if blockers := _open_blockers(rows[id(link)] for link in links):
            blocked.append(BlockedWaiter(board=waiter.board, feature=waiter.feature, blockers=blockers))
        elif own is None or own.board_state in ("backlog", "ready"):
            ready.append(Waiter(board=waiter.board, feature=waiter.feature))
    return LinkPlan(links=list(rows.values()), ready_to_dispatch=ready, blocked=blocked)


def _own_feature(graph: Graph, mirrors: Mirrors, waiter: Node) -> Brief | None:
    return None if waiter in graph.held else (mirrors.get(waiter.board) or {}).get(waiter.feature)


def _is_finished(graph: Graph, mirrors: Mirrors, waiter: Node) -> bool:
    own = _own_feature(graph, mirrors, waiter)
    return own.finished if own else waiter in graph.archived


def _open_blockers(rows: Iterable[PlannedLink]) -> list[Blocker]:
    return [
        Blocker(link=row.id, board=row.to_board, feature=row.to_feature, status=row.status, to_state=row.to_state)
        for row in rows
        if row.status != "satisfied"
    ]


def _row(graph: Graph, link: Link, now: Standing) -> PlannedLink:
    carrier = link if link.spec else (graph.sent if link.dispatched else graph.held).get(link.waiter)
    return PlannedLink(
        id=link.id,
        from_board=link.from_board,
        from_feature=link.from_feature,
        to_board=link.to_board,
        to_feature=link.to_feature,
        status=now.status,
        to_state=now.to_state,
        planned=carrier is not None,
        dispatched=link.dispatched,
        dispatched_feature=link.dispatched_feature,
        title=carrier.title if carrier else "",
        note=link.note,
    )
