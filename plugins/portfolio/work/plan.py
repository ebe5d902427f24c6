"""What the links mean, given the boards. Pure."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from protoagent.sdk import Model, omitted_if_empty

from ...project_board.api import Brief, how_to_release
from .links import Graph, Link, Node

Status = Literal["satisfied", "blocking", "unknown", "dangling"]

_GIVEN_UP = ("cancelled", "reverted")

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
    reason: str = omitted_if_empty(default="")
    """How to release the wait, when the blocker is done and still holds it."""


class Blocker(Model):
    link: str
    board: str
    feature: str
    status: Status
    to_state: str | None
    reason: str = omitted_if_empty(default="")


class Waiter(Model):
    board: str
    feature: str


class BlockedWaiter(Waiter):
    blockers: list[Blocker]


class AtRisk(Waiter):
    """Work that is out, although the merge that it waited for has been reverted."""

    blocker: str


class LinkPlan(Model):
    links: list[PlannedLink]
    ready_to_dispatch: list[Waiter]
    blocked: list[BlockedWaiter]
    at_risk: list[AtRisk] = omitted_if_empty(default_factory=list)
    errors: dict[str, str] = omitted_if_empty(default_factory=dict)


def standing(graph: Graph, mirrors: Mirrors, link: Link) -> Standing:
    """Only a blocker that is seen to be done, with nothing left to merge, satisfies a link."""
    node = graph.resolve(link.blocker)
    if (last := graph.archived.get(node)) and link.blocker not in graph.held:
        if last.releases:
            return Standing("satisfied", "done", last)
        if node.feature not in (mirrors.get(node.board) or {}):  # A new team on a shared board takes it over.
            return Standing("dangling", last.blocker_state)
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
    statuses: dict[str, Status] = {"done": "satisfied", "cancelled": "dangling", "reverted": "dangling"}
    return Standing(statuses.get(feature.blocker_state, "blocking"), feature.blocker_state, feature)


def is_released(graph: Graph, mirrors: Mirrors, waiter: Node) -> bool:
    return waiter in graph.held and all(
        standing(graph, mirrors, it).status == "satisfied" for it in graph.waits[waiter]
    )


def released(graph: Graph, mirrors: Mirrors) -> list[Node]:
    """The held work whose every blocker has merged, the most urgent first."""
    due = [waiter for waiter in graph.held if is_released(graph, mirrors, waiter)]
    return sorted(due, key=lambda waiter: graph.held[waiter].priority)


def stranded(graph: Graph, mirrors: Mirrors) -> list[Node]:
    """The held work that waits for something cancelled, reverted or gone, and so needs a person."""
    return [
        it for it in graph.held if any(standing(graph, mirrors, link).status == "dangling" for link in graph.waits[it])
    ]


def at_risk(graph: Graph, mirrors: Mirrors) -> list[AtRisk]:
    found = {}
    for link in graph.links:
        if standing(graph, mirrors, link).to_state == "reverted" and (link.dispatched or link.waiter not in graph.held):
            waiter, blocker = link.dispatched_feature or link.from_feature, str(graph.resolve(link.blocker))
            own = (mirrors.get(link.from_board) or {}).get(waiter)
            state = own.blocker_state if own else None
            if state in ("in_progress", "in_review", "done") or (link.dispatched and state not in _GIVEN_UP):
                found[link.from_board, waiter, blocker] = AtRisk(board=link.from_board, feature=waiter, blocker=blocker)
    return list(found.values())


def awaiting_word(graph: Graph, mirrors: Mirrors) -> list[Node]:
    """The blockers that were closed over unmerged work, and that hold work until a person marks them done."""
    links = (link for waiter in graph.held for link in graph.waits[waiter])
    closed = (link for link in links if standing(graph, mirrors, link).to_state == "closed_unmerged")
    return list(dict.fromkeys(graph.resolve(link.blocker) for link in closed))


def link_warnings(graph: Graph, mirrors: Mirrors, link: Link) -> Iterator[str]:
    """What a person who has just added `link` may not expect. It may name what is yet to come, so none is refused."""
    now = standing(graph, mirrors, link)
    if mend := _mend(link, now):
        yield mend
    elif now.status == "dangling":
        found = f"was {now.to_state}" if now.to_state else "is not on that board, nor a label"
        yield f"{link.to_feature} {found}, so the wait will not end; if that is a mistake, remove {link.id}."
    elif now.status == "satisfied":
        by_hand = now.feature and now.feature.ending == "closed"
        yield f"{link.to_feature} {'is done' if by_hand else 'has merged'} already."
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
    return LinkPlan(
        links=list(rows.values()), ready_to_dispatch=ready, blocked=blocked, at_risk=at_risk(graph, mirrors)
    )


def _mend(link: Link, now: Standing) -> str:
    if now.feature is None or now.feature.board_state != "done" or now.feature.releases:
        return ""
    what = "was reverted" if now.to_state == "reverted" else "was closed by hand while its work is unmerged"
    return f"{link.to_board}:{now.feature.id} {what}. {how_to_release(now.feature.id, link.to_board)}"


def _own_feature(graph: Graph, mirrors: Mirrors, waiter: Node) -> Brief | None:
    return None if waiter in graph.held else (mirrors.get(waiter.board) or {}).get(waiter.feature)


def _is_finished(graph: Graph, mirrors: Mirrors, waiter: Node) -> bool:
    own = _own_feature(graph, mirrors, waiter)
    return own.finished if own else waiter in graph.archived


def _open_blockers(rows: Iterable[PlannedLink]) -> list[Blocker]:
    return [
        Blocker(
            link=row.id,
            board=row.to_board,
            feature=row.to_feature,
            status=row.status,
            to_state=row.to_state,
            reason=row.reason,
        )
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
        reason=_mend(link, now),
    )
