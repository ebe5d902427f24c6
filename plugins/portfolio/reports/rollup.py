"""Many boards in a bounded answer."""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from weakref import WeakKeyDictionary

from protoagent.sdk import Model, omitted_if_empty

from ...project_board.api import LANES, Highlight, Item, LaneName, Summary, summarize
from ..boards.client import BoardClient

MAX_ITEMS = 200


class BoardRollup(Model):
    board: str
    total: int
    counts: dict[LaneName, int]
    blocked: list[Item]
    critical_path: list[Item]
    stuck: list[Item]
    offered: list[Item] = omitted_if_empty(default_factory=list)
    omitted: int
    warnings: list[str] = omitted_if_empty(default_factory=list)


class BoardError(Model):
    board: str
    error: str


class Rollup(Model):
    totals: dict[LaneName, int]
    boards: list[BoardRollup | BoardError]
    warnings: list[str] = omitted_if_empty(default_factory=list)


class Summaries:
    """Each board's summary, worked out again only when it or the links to it have changed."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[BoardClient, tuple[object, Summary]] = WeakKeyDictionary()

    def of(self, board: BoardClient, awaited: Collection[str]) -> Summary:
        inputs = (board.revision, awaited)
        if board not in self._known or self._known[board][0] != inputs:
            self._known[board] = inputs, summarize(board.features.values(), awaited)
        return self._known[board][1]


def roll_up(boards: Sequence[BoardClient], summaries: Mapping[str, Summary]) -> Rollup:
    """`summaries` has every board that could be read. Past 200 items in all, the least urgent are left out."""
    # An item's place in its own list comes before the board, so that the cut is shared and keeps each list's head.
    ranked = [
        (priority, kind, place, name)
        for name, summary in summaries.items()
        for kind, highlight in enumerate(_highlights(summary))
        for place, priority in enumerate(highlight.priorities)
    ]
    shown = Counter((name, kind) for _, kind, _, name in heapq.nsmallest(MAX_ITEMS, ranked))
    rows = [
        _row(board, summaries[board.name], [shown[board.name, kind] for kind in range(4)])
        if board.name in summaries
        else BoardError(board=board.name, error=board.error)
        for board in boards
    ]
    totals = {lane: sum(summary.counts.get(lane, 0) for summary in summaries.values()) for lane in LANES}
    return Rollup(totals=_occurring(totals), boards=rows)


def _row(board: BoardClient, summary: Summary, lengths: Sequence[int]) -> BoardRollup:
    highlights = _highlights(summary)
    blocked, stuck, critical_path, offered = (
        [Item.of(it) for it in each.top[:n]] for each, n in zip(highlights, lengths, strict=True)
    )
    return BoardRollup(
        board=board.name,
        total=sum(summary.counts.values()),
        counts=_occurring(summary.counts),
        blocked=blocked,
        critical_path=critical_path,
        stuck=stuck,
        offered=offered,
        omitted=sum(each.total for each in highlights) - sum(lengths),
        warnings=board.warnings,
    )


def _highlights(summary: Summary) -> tuple[Highlight, ...]:
    return summary.blocked, summary.stuck, summary.critical_path, summary.offered


def _occurring(counts: Mapping[LaneName, int]) -> dict[LaneName, int]:
    return {lane: count for lane, count in counts.items() if count}
