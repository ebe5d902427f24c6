"""What the links mean, given the boards. Pure."""

from typing import Literal, NamedTuple

from protoagent.sdk import Model, listed, shorten

from ...project_board.api import Brief, how_to_release
from ..boards.directory import Mirrors
from .graph import Check, Graph
from .records import NO_BLOCKER, Link, Node, WorkItem

Status = Literal["satisfied", "blocking", "unknown", "dangling"]

_GIVEN_UP = ("cancelled", "reverted")
_STATUSES: dict[str, Status] = {"done": "satisfied", "cancelled": "dangling", "reverted": "dangling"}


class Standing(NamedTuple):
    status: Status
    to_state: str | None = None
    feature: Brief | None = None
    reason: str = ""
    """Why a blocker that is done still holds its waiter."""

    @property
    def merge_commit(self) -> str:
        return self.feature.merge_commit if self.feature else ""


class AtRisk(Model):
    """Work that is out, although the merge that it waited for has been reverted."""

    board: str
    feature: str
    blocker: str


def standing(graph: Graph, mirrors: Mirrors, link: Link) -> Standing:
    """Only a blocker that is seen to be done, with nothing left to merge and its `until` met, satisfies a link."""
    merged = blocker_standing(graph, mirrors, link)
    if merged.status != "satisfied" or link.until is None or not (stage := link.next_stage(merged.merge_commit)):
        return merged
    if link.progress_for(merged.merge_commit).approval == "declined":
        reason = f'"{link.until.approval}" was declined. Link it again to ask again, or release it.'
        return Standing("dangling", "declined", merged.feature, reason)
    if stage == "tag" and merged.feature and merged.feature.ending != "merged":
        reason = f"{graph.resolve(link.blocker)} was closed without a merge, so no tag can contain it. Release this."
        return merged._replace(status="dangling", reason=reason)
    waits_for = {"tag": f"a tag {link.until.tag}", "command": "its command to pass", "approval": "a person's approval"}
    check = graph.checks.get(link.id) or Check("blocking", f"It waits for {waits_for[stage]}.")
    return merged._replace(status=check.status, reason=check.reason)


def blocker_standing(graph: Graph, mirrors: Mirrors, link: Link) -> Standing:
    """As `standing`, but for the blocker alone."""
    if link.blocker == NO_BLOCKER:
        return Standing("satisfied")
    node = graph.resolve(link.blocker)
    if (last := graph.archived.get(node)) and node not in graph.held:
        if last.releases:
            return Standing("satisfied", "done", last)
        if node.feature not in (mirrors.get(node.board) or {}):  # A new team on a shared board takes it over.
            return Standing("dangling", last.blocker_state)
    if node.board not in mirrors:
        return Standing("dangling")
    if node in graph.held:
        return Standing("blocking", "held")
    features = mirrors[node.board]
    if features is None:
        return Standing("unknown")
    feature = features.get(node.feature)
    if feature is None:
        return Standing("dangling")
    status = _STATUSES.get(feature.blocker_state, "blocking")
    return Standing(status, feature.blocker_state, feature, _mend(node.board, feature))


def feature_at(graph: Graph, mirrors: Mirrors, node: Node) -> Brief | None:
    """None for work that is held, and for a feature that cannot be seen now."""
    if node in graph.held:
        return None
    return (mirrors.get(node.board) or {}).get(node.feature) or graph.archived.get(node)


def is_finished(graph: Graph, mirrors: Mirrors, waiter: Node) -> bool:
    own = (mirrors.get(waiter.board) or {}).get(waiter.feature)
    return waiter not in graph.held and (own.finished if own else waiter in graph.archived)


def is_waiting(graph: Graph, mirrors: Mirrors, waiter: Node) -> bool:
    return any(standing(graph, mirrors, it).status != "satisfied" for it in graph.binding_links(waiter))


def is_due(graph: Graph, mirrors: Mirrors, item: WorkItem, *, unasked: bool) -> bool:
    """Work that never had to wait may yet be given more blockers, so it is not sent unasked."""
    if item.state != "held" or item.released:
        return item.state != "sent"
    links = graph.binding_links(item.node)
    satisfied = bool(links) and all(standing(graph, mirrors, it).status == "satisfied" for it in links)
    return satisfied and (item.has_waited or not unasked)


def due(graph: Graph, mirrors: Mirrors) -> list[WorkItem]:
    """The held work that an autodispatch sends, the most urgent first."""
    found = (item for item in graph.held.values() if is_due(graph, mirrors, item, unasked=False))
    return sorted(found, key=lambda item: item.priority)


def reason_to_hold(graph: Graph, mirrors: Mirrors, waiter: Node, *, holding: bool) -> str:
    """What its team is told; empty if it may go on. A blocker that cannot be read leaves that as it is."""
    links = [(link, standing(graph, mirrors, link).status) for link in graph.binding_links(waiter)]
    if not holding and all(status in ("satisfied", "unknown") for _, status in links):
        return ""
    waits = [shorten(describe(graph, link), 200) for link, status in links if status != "satisfied"]
    return f"Its PM holds it for {listed(waits, 10)}; releasing it lets it go (`protoagent release`)." if waits else ""


def describe(graph: Graph, link: Link) -> str:
    blocker = str(graph.resolve(link.blocker)) if link.blocker != NO_BLOCKER else ""
    return " and ".join(filter(None, (blocker, str(link.until or ""))))


def why_stranded(graph: Graph, mirrors: Mirrors, waiter: Node) -> str:
    """Why it waits for a person; empty if it will go on by itself."""
    links = [(link, standing(graph, mirrors, link)) for link in graph.binding_links(waiter)]
    for link, now in links:
        if now.status == "dangling" or now.to_state == "closed_unmerged":
            found = f"was {now.to_state}" if now.to_state else "is not there"
            return now.reason or f"{graph.resolve(link.blocker)} {found}; relink, release or cancel this."
        if now.status == "unknown" and now.reason and link.next_stage(now.merge_commit) == "command":
            return f"{now.reason} Mend that, link it again with another command, or release it."
    item = graph.held.get(waiter)
    if item is None or item.state != "held" or item.released:
        return ""
    if not links:
        return "It has no blocker; link, release or cancel it."
    if not item.has_waited and all(now.status == "satisfied" for _, now in links):
        return "Its blockers were all done when it was linked; release it, or run autodispatch."
    return ""


def stranded(graph: Graph, mirrors: Mirrors) -> dict[Node, str]:
    """The held work and the held features that need a person, each with the reason."""
    waiters = (it for it in (*graph.held, *graph.holds) if not is_finished(graph, mirrors, it))
    return {waiter: reason for waiter in waiters if (reason := why_stranded(graph, mirrors, waiter))}


def at_risk(graph: Graph, mirrors: Mirrors) -> list[AtRisk]:
    found = {}
    for link in graph.links.values():
        waiter = graph.resolve(link.waiter)
        if waiter not in graph.held and blocker_standing(graph, mirrors, link).to_state == "reverted":
            own, blocker = (mirrors.get(waiter.board) or {}).get(waiter.feature), str(graph.resolve(link.blocker))
            state = own.blocker_state if own else None
            if state in ("in_progress", "in_review", "done") or (graph.item_of(waiter) and state not in _GIVEN_UP):
                found[waiter, blocker] = AtRisk(board=waiter.board, feature=waiter.feature, blocker=blocker)
    return list(found.values())


def awaited(graph: Graph, mirrors: Mirrors) -> dict[str, set[str]]:
    """By board, the features that unfinished work is waiting for."""
    found: dict[str, set[str]] = {}
    for link in graph.links.values():
        if not is_finished(graph, mirrors, graph.resolve(link.waiter)):
            found.setdefault(link.to_board, set()).add(graph.resolve(link.blocker).feature)
    return found


def _mend(board: str, feature: Brief) -> str:
    if feature.board_state != "done" or feature.releases:
        return ""
    what = "was reverted" if feature.ending == "reverted" else "was closed by hand while its work is unmerged"
    return f"{board}:{feature.id} {what}. {how_to_release(feature.id, board)}"
