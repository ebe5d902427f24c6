"""What the overview says of each board, from its mirror alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...project_board.api import Brief, DailyStatus, LaneName, OpenQuestion
from ..boards.client import BoardClient

_NEEDS = ("question", "unreachable", "stranded", "reverted", "blocked", "in_review", "closed_unmerged")
"""What waits for a person, the most urgent first."""


@dataclass(frozen=True)
class Tally:
    counts: Counter[LaneName]
    waiting: list[Brief]
    """These are the features that are blocked or offered, or are done without releasing their dependents."""


class Tallies:
    """Each is worked out again only when its board has changed."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[BoardClient, tuple[int, Tally]] = WeakKeyDictionary()

    def of(self, board: BoardClient) -> Tally:
        if board not in self._known or self._known[board][0] != board.revision:
            features = board.features.values()
            waiting = [it for it in features if it.blocker_state in _NEEDS]
            self._known[board] = board.revision, Tally(Counter(it.board_state for it in features), waiting)
        return self._known[board][1]


class Stranded(NamedTuple):
    title: str
    reason: str


class Need(NamedTuple):
    kind: str
    board: str
    subject: OpenQuestion | Brief | Stranded | str

    @property
    def urgency(self) -> tuple[int, int]:
        return _NEEDS.index(self.kind), self.subject.priority if isinstance(self.subject, Brief) else 0


def needs_of(board: BoardClient, tally: Tally) -> Iterator[Need]:
    if board.error:
        yield Need("unreachable", board.name, board.error)
        return
    yield from (Need("question", board.name, it) for it in (board.pulse.questions if board.pulse else ()))
    yield from (Need(it.blocker_state, board.name, it) for it in tally.waiting)


def first_of_each_kind(needs: Sequence[Need], limit: int) -> list[Need]:
    """The kinds take turns, so that fifty unreachable boards do not hide the one offer."""
    seen: Counter[str] = Counter()
    turns = []
    for index, need in enumerate(needs):
        turns.append((seen[need.kind], index))
        seen[need.kind] += 1
    return [needs[index] for index in sorted(index for _, index in sorted(turns)[:limit])]


def day_total(pulses: Sequence[DailyStatus]) -> DailyStatus:
    costs = [it.cost_usd for it in pulses if it.cost_usd is not None]
    return DailyStatus(
        merged=sum(it.merged for it in pulses),
        runs=sum(it.runs for it in pulses),
        cost_usd=sum(costs) if costs else None,
        runs_without_cost=sum(it.runs_without_cost for it in pulses),
    )
