"""A board's features in lanes, as the console shows them on a team and on its PM. Pure."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..board.wire import LANES, Brief, LaneName

CARDS_PER_LANE = 30
CARDS_IN_ONE_LANE = 600


class Column(NamedTuple):
    lane: LaneName
    cards: list[Brief]
    total: int


def columns(features: Collection[Brief], query: Mapping[str, str]) -> list[Column]:
    """The features that hold every word of `q`: in all lanes, or more of them in the one that `lane` names.

    Unfinished ones are in the order in which they are built, and finished ones have the latest first.
    """
    words, only = query.get("q", "").casefold().split(), query.get("lane")
    found: dict[LaneName, list[Brief]] = {lane: [] for lane in LANES}
    for it in features:
        if all(word in f"{it.id} {it.title} {it.reason}".casefold() for word in words):
            found[it.board_state].append(it)
    limit, depths = CARDS_IN_ONE_LANE if only in LANES else CARDS_PER_LANE, _depths(features)

    def place(it: Brief) -> tuple[float | str, ...]:
        time = it.at.timestamp() if it.at else 0
        if it.finished:
            return -time, it.id
        waits = it.board_state == "ready" and bool(it.reason)
        return depths.get(it.id, 0), waits, it.priority, time, it.id

    return [
        Column(lane, heapq.nsmallest(limit, cards, key=place), len(cards))
        for lane, cards in found.items()
        if only not in LANES or lane == only
    ]


def _depths(features: Collection[Brief]) -> dict[str, int]:
    """For each feature that waits, the longest chain of blockers before it. Those in a cycle come after all others."""
    left = {it.id: set(it.open_depends_on) for it in features if it.open_depends_on}
    waiters = defaultdict(list)
    for waiter, blockers in left.items():
        for blocker in blockers:
            waiters[blocker].append(waiter)
    depths, free = dict.fromkeys(left, len(left) + 1), [(it, 0) for it in waiters if it not in left]
    for blocker, depth in free:  # It grows as features come free.
        for waiter in waiters[blocker]:
            left[waiter].remove(blocker)
            if not left[waiter]:
                depths[waiter] = depth + 1
                free.append((waiter, depth + 1))
    return depths
