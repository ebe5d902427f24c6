"""Follow-ups for a whole estate, in the order of what is at stake. Pure."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum

from protoagent.sdk import counted, digest, one_line, shorten

from ..estate.stakes import SAMPLE_WEIGHT, is_sample
from ..findings import SEVERITIES, Finding
from ..inventory import DiscoveredProject, Inventory
from ..result import FollowUp, LensRow
from ..stages.aggregate import Aggregate
from ..stages.follow_ups import from_finding

MAX_FOLLOW_UPS = 100
MAX_PLACES = 200
SEVERITY_WEIGHT = {"high": 100, "medium": 25, "low": 5}
REPEAT_WEIGHT = 0.7
LEAST_REPEAT_WEIGHT = 0.35


class Tier(IntEnum):
    """No weight lifts a follow-up above one of an earlier tier."""

    LEAK = 0
    FAULT = 1
    UPKEEP = 2


@dataclass(frozen=True)
class _Kind:
    weight: float
    tier: Tier = Tier.FAULT
    even_if_low: bool = False
    """A finding of low severity is otherwise upkeep."""
    merges: bool = True


# By the first two parts of a finding's id.
_KINDS = {
    "security:secret": _Kind(2, even_if_low=True, merges=False),
    "security:advisory": _Kind(1.4),
    "security:end-of-life": _Kind(1),
    "security:committed": _Kind(1.5),
    "security:workflow": _Kind(0.7),
    "health:correctness": _Kind(1.5),
    "docs:command": _Kind(1, even_if_low=True),
    "docs:entry_point": _Kind(1, even_if_low=True),
    "docs:link": _Kind(0.3),
    "health:test_shape": _Kind(0.6),
    "health:quality": _Kind(0.5, Tier.UPKEEP, merges=False),
    "health:dead_code": _Kind(1, Tier.UPKEEP),
    "health:ownership": _Kind(1, Tier.UPKEEP),
}
_OTHER = _Kind(0.8)


@dataclass(frozen=True)
class _Found:
    project: DiscoveredProject
    lens: LensRow
    finding: Finding

    @property
    def kind_name(self) -> str:
        return ":".join(self.finding.id.split(":")[:2])

    @property
    def kind(self) -> _Kind:
        return _KINDS.get(self.kind_name, _OTHER)

    @property
    def path(self) -> str:
        return self.finding.evidence.rpartition(":")[0]

    @property
    def advice(self) -> str:
        """The same for findings that one piece of work answers: the id without its file."""
        subject = self.finding.id.partition(f":{self.path}:")[2] or self.finding.id.rpartition(":")[2]
        if self.kind_name == "health:correctness":  # Its id holds the line's text, and its title only the fault.
            subject = self.finding.title.replace(self.path, "")
        return f"{self.kind_name}:{subject}" if self.kind.merges and not self.finding.by_model else self.finding.id

    @property
    def tier(self) -> Tier:
        if self.kind_name == "security:secret" and self.finding.severity == "high":
            return Tier.LEAK
        return Tier.UPKEEP if self.finding.severity == "low" and not self.kind.even_if_low else self.kind.tier

    @property
    def score(self) -> float:
        stakes = self.project.stakes
        weight = stakes.weight if stakes else 1
        if self.kind_name.startswith(("security:", "health:")) and is_sample(self.path):
            weight = min(weight, SAMPLE_WEIGHT)
        return SEVERITY_WEIGHT[self.finding.severity] * self.kind.weight * weight


def rank_by_stakes(inventory: Inventory, found: Aggregate) -> list[FollowUp]:
    """The first MAX_FOLLOW_UPS. Each further row of one kind counts for less, so that no kind fills the top."""
    by_advice: dict[str, list[_Found]] = {}
    for project, row in zip(inventory.projects, found.projects, strict=True):
        for lens in row.lenses:
            for finding in report.findings if (report := found.reports.get((project.path, lens.lens))) else ():
                one = _Found(project, lens, finding)
                by_advice.setdefault(one.advice, []).append(one)
    groups = [sorted(it, key=_worst_first) for it in by_advice.values()]
    seen: Counter[tuple[Tier, str]] = Counter()
    ranked = []
    for group in sorted(groups, key=_score, reverse=True):  # Equal scores keep the order that their lens gave them.
        first = group[0]
        repeats = max(REPEAT_WEIGHT ** seen[first.tier, first.kind_name], LEAST_REPEAT_WEIGHT)
        seen[first.tier, first.kind_name] += 1
        ranked.append((first.tier, -_score(group) * repeats, group))
    ranked.sort(key=lambda it: it[:2])
    return [_follow_up(group, rank) for rank, (*_, group) in enumerate(ranked[:MAX_FOLLOW_UPS], start=1)]


def _worst_first(it: _Found) -> tuple[Tier, float, int, str]:
    return it.tier, -it.score, SEVERITIES.index(it.finding.severity), it.finding.evidence


def _score(group: list[_Found]) -> float:
    """Further projects add less and less, and all of them together at most as much as the first."""
    by_project = list({it.project.path: it.score for it in reversed(group)}.values())
    best, *others = sorted(by_project, reverse=True)
    return best + sum(score * 0.25 * 0.75**place for place, score in enumerate(others))


def _follow_up(group: list[_Found], rank: int) -> FollowUp:
    first, *others = group
    row = from_finding(first.project.path, first.lens, first.finding)
    row.rank, row.why = rank, first.project.stakes.why if first.project.stakes else ""
    if not others:
        return row
    projects = sorted({it.project.path for it in others} - {row.project})
    more = f"in {counted(len(projects), 'more project')}" if projects else f"at {counted(len(others), 'more place')}"
    row.title = f"{shorten(one_line(first.finding.title).rstrip('.'), 200)}; likewise {more}"
    row.also_in, row.also_at = projects[:MAX_PLACES], sorted({it.finding.evidence for it in others})[:MAX_PLACES]
    # The id names the advice and no project, so it lasts while projects join and leave the row.
    words = re.sub(r"[^a-z0-9]+", "-", first.advice.lower())[:60].strip("-")
    row.id = f"portfolio:*:{words}-{digest(first.advice)[:6]}"
    return row
