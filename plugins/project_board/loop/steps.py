"""The state machine's rules: from what is known about a feature to the one thing that is done for it next."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from ..board.wire import LaneName
from ..records.work import Stage

Claimant = Literal["this team", "another team", "no team"]
Admission = Literal["claim", "build"] | None
"""Leave from the team to claim a ready feature, or to build a claimed one. It takes one of `max_concurrent` places."""


class Step(Enum):
    REST = auto()
    LOOK = auto()
    CLAIM = auto()
    SCRIPT = auto()
    CODE = auto()
    COMMIT = auto()
    SCREEN = auto()
    GATE = auto()
    REVIEW = auto()
    OFFER = auto()
    HAND_OVER = auto()
    TAKE_BACK = auto()
    REBUILD = auto()
    MERGE = auto()
    RECORD_MERGE = auto()
    SHOW = auto()
    KEEP = auto()
    CLEAR_UP = auto()


BUILD_STEPS: dict[Stage, Step] = {
    "script": Step.SCRIPT,
    "code": Step.CODE,
    "commit": Step.COMMIT,
    "screen": Step.SCREEN,
    "gate": Step.GATE,
    "review": Step.REVIEW,
    "offer": Step.OFFER,
    "offered": Step.HAND_OVER,
}


@dataclass(frozen=True)
class Facts:
    lane: LaneName | None
    """None once it is no longer on the board."""
    stage: Stage | None = None
    """None while the team has no record of it."""
    claimant: Claimant = "no team"
    admission: Admission = None
    news: bool = False
    """The forge, or the feature's lane, may have changed since the last look."""
    merged: bool = False
    merge_due: bool = False
    unshown: bool = False
    spec_changed: bool = False
    """The coder's last run had another spec than the board has now."""
    closed_unmerged: bool = False
    """A person closed it over work that has not merged, and may yet merge that work."""
    cancelled: bool = False
    """It was cancelled or deleted. A line that has merely left the file may come back, so it is not."""

    @property
    def finished(self) -> bool:
        return self.lane in ("done", "cancelled", None)


def next_step(facts: Facts) -> Step:
    if facts.finished:
        return _when_finished(facts)
    if facts.claimant == "another team":
        return Step.REST
    if facts.merged:
        return Step.RECORD_MERGE
    if facts.news:
        return Step.LOOK
    if facts.lane == "ready" and facts.admission == "claim":
        return Step.CLAIM
    if facts.spec_changed and facts.lane in ("in_progress", "in_review") and facts.stage not in ("script", "code"):
        return Step.REBUILD
    if facts.lane == "in_progress" and facts.admission == "build":
        return BUILD_STEPS.get(facts.stage or "code", Step.CODE)
    if facts.lane == "in_review" and facts.stage:
        return _in_review(facts)
    return Step.SHOW if facts.unshown and facts.lane != "in_progress" else Step.REST


def _when_finished(facts: Facts) -> Step:
    if facts.merged:
        return Step.CLEAR_UP
    if facts.stage in (None, "kept"):
        return Step.LOOK if facts.stage and facts.closed_unmerged and facts.news else Step.REST
    return Step.LOOK if facts.news else Step.KEEP


def _in_review(facts: Facts) -> Step:
    """Commits that a person adds to an offer are gated and offered without its leaving review."""
    if facts.stage in ("script", "code", "commit"):
        return Step.TAKE_BACK
    if facts.stage in ("screen", "gate", "review", "offer"):
        return BUILD_STEPS[facts.stage]
    return Step.MERGE if facts.merge_due else Step.REST
