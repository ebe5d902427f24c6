"""Bringing a campaign's record up to what the boards show. Pure."""

from collections.abc import Iterator
from typing import Any

from protoagent.sdk import digest

from ....project_board.api import Brief
from ...boards.directory import Mirrors
from ...work.graph import Graph
from ...work.plan import feature_at
from ...work.records import Node
from ..records import ENDED, Campaign, Item, Run, State
from ..rules import is_unwanted

_BY_LANE: dict[str, State] = {"in_review": "offered", "blocked": "failed", "cancelled": "cancelled"}
_BY_ENDING: dict[str | None, State] = {"closed": "unchanged", "closed_unmerged": "failed", "reverted": "reverted"}


def brief_of(run: Run, graph: Graph, mirrors: Mirrors) -> Brief | None:
    return feature_at(graph, mirrors, Node(run.board, run.feature)) if run.feature else None


def is_stuck(brief: Brief) -> bool:
    """Whether its team says that its offer will not merge by itself, and why."""
    return bool(brief.offer and brief.offer.needs_person and brief.reason and not brief.holds)


def stamp_of(brief: Brief) -> str:
    return digest(brief.board_state, brief.reason, str(brief.attempts), *["stuck"] * is_stuck(brief))[:8]


def news(campaign: Campaign, graph: Graph, mirrors: Mirrors) -> Iterator[tuple[Item, dict[str, Any]]]:
    """Each item whose current run is behind, with the fields to set."""
    for item in campaign.items.values():
        run = item.current
        seen = _seen(campaign, item, graph, mirrors)
        if different := seen and {key: it for key, it in seen.items() if getattr(run, key) != it}:
            yield item, different


def _seen(campaign: Campaign, item: Item, graph: Graph, mirrors: Mirrors) -> dict[str, Any]:
    run = item.current
    if not run.board:
        return {"state": "cancelled", "reason": ""} if is_unwanted(campaign, item) else {}
    if run.state in ENDED and run.board not in mirrors and run.feature:
        return {}
    if not run.feature:
        sent = graph.items.get(Node(run.board, campaign.label_of(item)))
        return {"feature": sent.feature, "state": "building", "reason": ""} if sent and sent.feature else {}
    brief, features = brief_of(run, graph, mirrors), mirrors.get(run.board, {})
    if features is None or (run.state in ENDED and run.feature not in features):
        return {}
    if brief is None or not (brief.finished or run.feature in features):
        if run.board in mirrors and brief is None and not run.read_at:
            return {}  # It has just been sent, and its board has not been read since.
        return {"state": "cancelled", "redo": False, "reason": f"It is no longer on the board of {run.board}."}
    state = (
        _BY_ENDING.get(brief.ending, "merged")
        if brief.board_state == "done"
        else _BY_LANE.get(brief.board_state, "building")
    )
    if run.redo and not brief.finished:
        return {}
    kept_reason = run.state == state and (state == "cancelled" or (state == "offered" and run.needs_person))
    found = {"state": state, "redo": False, "pr_url": brief.pr_url, "merge_commit": brief.merge_commit}
    found["commit"] = brief.offer.commit if brief.offer else ""
    return found | ({} if kept_reason else {"reason": brief.reason}) | {"excused": run.excused and state == "failed"}
