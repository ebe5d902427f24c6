"""What the overview says of each board, from its mirror alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ....project_board.api import Brief, DailyStatus, LaneName
from ...boards.client import BoardClient
from .needs import waits_for_person


@dataclass(frozen=True)
class Tally:
    counts: Counter[LaneName]
    waiting: list[Brief]
    """The features that wait for a person."""


class Tallies:
    """Each is worked out again only when its board has changed."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[BoardClient, tuple[int, Tally]] = WeakKeyDictionary()

    def of(self, board: BoardClient) -> Tally:
        if board not in self._known or self._known[board][0] != board.revision:
            features = board.features.values()
            waiting = [it for it in features if waits_for_person(it)]
            self._known[board] = board.revision, Tally(Counter(it.board_state for it in features), waiting)
        return self._known[board][1]


def day_total(days: Sequence[DailyStatus]) -> DailyStatus:
    costs = [it.cost_usd for it in days if it.cost_usd is not None]
    return DailyStatus(
        merged=sum(it.merged for it in days),
        runs=sum(it.runs for it in days),
        cost_usd=sum(costs) if costs else None,
        runs_without_cost=sum(it.runs_without_cost for it in days),
    )
