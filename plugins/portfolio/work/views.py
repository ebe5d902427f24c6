"""Links and held work as the tools show them. Pure."""

from collections.abc import Iterator

from protoagent.sdk import Model, omitted_if_empty

from ...project_board.api import in_words
from ..boards.directory import Mirrors
from .graph import Graph
from .plan import AtRisk, Standing, Status, at_risk, feature_at, is_due, is_finished, standing, why_stranded
from .records import NO_BLOCKER, Link, Until, WorkItem


class LinkRow(Model):
    id: str
    from_board: str
    from_feature: str
    to_board: str
    to_feature: str
    note: str
    title: str = omitted_if_empty(default="")
    planned: bool
    dispatched: bool
    dispatched_feature: str | None
    advisory: bool = omitted_if_empty(default=False, description="It is only advice, and holds nothing.")
    until: Until | None = omitted_if_empty(default=None)


class PlannedLink(LinkRow):
    note: str = omitted_if_empty(default="")
    status: Status
    to_state: str | None
    tag: str = omitted_if_empty(default="")
    reason: str = omitted_if_empty(default="", description="Why it holds its waiter although the blocker is done.")


class Blocker(Model):
    link: str
    board: str
    feature: str
    status: Status
    to_state: str | None
    advisory: bool = omitted_if_empty(default=False)
    until: Until | None = omitted_if_empty(default=None)
    reason: str = omitted_if_empty(default="")


class Waiter(Model):
    board: str
    feature: str


class BlockedWaiter(Waiter):
    blockers: list[Blocker]
    on_hold: bool = omitted_if_empty(default=False, description="It is on its board, where its team holds it.")


class HeldWork(Model):
    board: str
    label: str
    title: str
    spec: str
    acceptance_criteria: str
    files_to_modify: list[str]
    priority: int
    foundation: bool
    blockers: list[Blocker]
    reason: str = omitted_if_empty(default="", description="Why it waits for a person.")


class LinkPlan(Model):
    links: list[PlannedLink]
    ready_to_dispatch: list[Waiter]
    blocked: list[BlockedWaiter]
    held: list[HeldWork]
    at_risk: list[AtRisk] = omitted_if_empty(default_factory=list)
    errors: dict[str, str] = omitted_if_empty(default_factory=dict)


def link_row(graph: Graph, link: Link) -> LinkRow:
    return LinkRow.model_validate(_row_fields(graph, link))


def held_work(graph: Graph, mirrors: Mirrors, item: WorkItem) -> HeldWork:
    blockers = [_blocker(link, standing(graph, mirrors, link)) for link in graph.links_from(item.node)]
    return HeldWork(**vars(item), blockers=blockers, reason=why_stranded(graph, mirrors, item.node))


def make_plan(graph: Graph, mirrors: Mirrors) -> LinkPlan:
    standings = {link.id: standing(graph, mirrors, link) for link in graph.links.values()}
    ready, blocked = [], []
    for node in graph.waiters():
        links, item, own = graph.links_from(node), graph.item_of(node), feature_at(graph, mirrors, node)
        if is_finished(graph, mirrors, node):
            continue
        unmet = [_blocker(it, standings[it.id]) for it in links if standings[it.id].status != "satisfied"]
        if item and is_due(graph, mirrors, item, unasked=False):
            ready.append(Waiter(board=node.board, feature=node.feature))
        elif unmet and (item is None or item.state != "sent" or node in graph.holds):
            blocked.append(BlockedWaiter(**node._asdict(), blockers=unmet, on_hold=node in graph.holds))
        elif links and item is None and (own is None or own.board_state in ("backlog", "ready")):
            ready.append(Waiter(board=node.board, feature=node.feature))
    return LinkPlan(
        links=[_planned(graph, link, standings[link.id]) for link in graph.links.values()],
        ready_to_dispatch=ready,
        blocked=blocked,
        held=[held_work(graph, mirrors, item) for item in graph.held.values()],
        at_risk=at_risk(graph, mirrors),
    )


def link_warnings(graph: Graph, mirrors: Mirrors, link: Link) -> Iterator[str]:
    """What a person who has just added `link` may not expect. It may name what is yet to come, so none is refused."""
    now, waiter = standing(graph, mirrors, link), graph.resolve(link.waiter)
    if now.feature and now.feature.board_state == "done" and not now.feature.releases:
        yield now.reason
    elif now.status == "dangling":
        found = f"was {now.to_state}" if now.to_state else "is not on that board, nor a label"
        yield f"{link.to_feature} {found}, so the wait will not end; if that is a mistake, remove {link.id}."
    elif now.status == "satisfied" and link.blocker != NO_BLOCKER:
        by_hand = now.feature and now.feature.ending == "closed"
        yield f"{link.to_feature} {'is done' if by_hand else 'has merged'} already."
    own = feature_at(graph, mirrors, waiter)
    if own and own.finished and now.status != "satisfied":
        yield f"{own.id} is {in_words(own.board_state)} already, so it cannot wait."
    if own is None and mirrors.get(waiter.board) is not None and not graph.item_of(waiter):
        yield (
            f"{link.from_feature} is not on {link.from_board}, and nothing is held without a title and a spec; "
            f"if that is a mistake, remove {link.id}."
        )


def _row_fields(graph: Graph, link: Link) -> dict[str, object]:
    item = graph.item_of(link.waiter)
    return vars(link) | {
        "title": item.title if item else "",
        "planned": item is not None,
        "dispatched": item is not None and item.state == "sent",
        "dispatched_feature": item.feature if item else None,
    }


def _planned(graph: Graph, link: Link, now: Standing) -> PlannedLink:
    tag = link.progress_for(now.merge_commit).tag if link.progress else ""
    found = {"status": now.status, "to_state": now.to_state, "reason": now.reason, "tag": tag}
    return PlannedLink.model_validate(_row_fields(graph, link) | found)


def _blocker(link: Link, now: Standing) -> Blocker:
    return Blocker(
        link=link.id,
        board=link.to_board,
        feature=link.to_feature,
        status=now.status,
        to_state=now.to_state,
        advisory=link.advisory,
        until=link.until,
        reason=now.reason,
    )
