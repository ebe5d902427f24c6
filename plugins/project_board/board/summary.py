"""A board in a bounded number of bytes: lane counts, and the few features that need an eye."""

import heapq
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from .wire import LANES, Brief, LaneName

LIST_LIMIT = 10


@dataclass(frozen=True)
class Highlight:
    """The most urgent few of some features, and how many there are in all."""

    top: list[Brief]
    total: int

    @cached_property
    def priorities(self) -> list[int]:
        """For each place, the most urgent priority from there on. Cutting by it keeps the head of the list."""
        return [min(later.priority for later in self.top[place:]) for place in range(len(self.top))]


@dataclass(frozen=True)
class Summary:
    counts: dict[LaneName, int]
    blocked: Highlight
    critical_path: Highlight
    stuck: Highlight
    offered: Highlight


def summarize(features: Iterable[Brief], awaited_elsewhere: Collection[str] = ()) -> Summary:
    """The critical path is unfinished work that is a foundation, or that other work waits on."""
    counts = dict.fromkeys(LANES, 0)
    unfinished = []
    for feature in features:
        counts[feature.board_state] += 1
        if not feature.finished:
            unfinished.append(feature)
    awaited = {blocker for feature in unfinished for blocker in feature.open_depends_on}.union(awaited_elsewhere)
    return Summary(
        counts,
        # What only a person can unblock comes before what merely waits its turn.
        blocked=_highlight([it for it in unfinished if it.held_up], lambda it: (it.priority, it.dag_blocked)),
        critical_path=_highlight(
            [it for it in unfinished if it.foundation or it.id in awaited], lambda it: (it.priority, 0)
        ),
        stuck=_highlight([it for it in unfinished if it.stuck], lambda it: (-len(it.attempts), it.priority)),
        offered=_highlight([it for it in unfinished if it.board_state == "in_review"], lambda it: (it.priority, 0)),
    )


def _highlight(features: list[Brief], urgency: Callable[[Brief], tuple[int, int]]) -> Highlight:
    return Highlight(heapq.nsmallest(LIST_LIMIT, features, key=lambda it: (urgency(it), it.id)), len(features))
