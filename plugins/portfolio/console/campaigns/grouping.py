"""A campaign's items as its page groups them: by step and wave, by cause of failure, and by a search. Pure."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from protoagent.sdk import Query, digest

from ...campaigns.preview import Outcome, Preview
from ...campaigns.records import Item, State, Step
from ...campaigns.rules import may_merge
from ...campaigns.status import state_of
from ...reports.causes import cause_of
from .summary import CampaignSummary


class Cell(NamedTuple):
    name: str
    state: State


@dataclass
class StepGrid:
    step: Step
    waves: dict[int, list[Cell]] = field(default_factory=dict)
    counts: Counter[State] = field(default_factory=Counter)
    offers: list[Item] = field(default_factory=list)
    """Those that wait for a person to merge them."""


class Cause(NamedTuple):
    step: str
    text: str
    items: list[Item]

    @property
    def key(self) -> str:
        return digest(self.step, self.text)[:10]


def grid_of(summary: CampaignSummary) -> list[StepGrid]:
    campaign = summary.campaign
    steps = {it.id: StepGrid(it) for it in campaign.steps.values()}
    for item in summary.items:
        grid, state = steps[item.step], state_of(item)
        grid.waves.setdefault(item.wave, []).append(Cell(campaign.repos[item.repo].name, state))
        grid.counts[state] += 1
        if may_merge(campaign, item):
            grid.offers.append(item)
    return [it for it in steps.values() if it.waves]


def causes_of(summary: CampaignSummary) -> list[Cause]:
    """The commonest first."""
    groups: dict[tuple[str, str], list[Item]] = {}
    for item in (it for it in summary.items if state_of(it) == "failed"):
        groups.setdefault((item.step, cause_of(item.current.trouble or item.current.reason)), []).append(item)
    return sorted((Cause(*key, items) for key, items in groups.items()), key=lambda it: -len(it.items))


def matching(summary: CampaignSummary, query: Query) -> list[Item]:
    """`q` is looked for in a repository's name and address, and in why its item stands as it does."""
    words, repos = query.get("q", "").casefold().split(), summary.campaign.repos

    items = summary.items
    if cause := query.get("cause"):
        items = next((it.items for it in causes_of(summary) if it.key == cause), [])

    def matches(item: Item) -> bool:
        repo, run = repos[item.repo], item.current
        text = f"{repo.name} {repo.location} {run.reason} {run.merge_error}".casefold()
        is_in = query.get("step", "") in ("", item.step) and query.get("state", "") in ("", state_of(item))
        return is_in and all(word in text for word in words)

    return list(filter(matches, items))


def outcomes_of(preview: Preview, step: str) -> list[Outcome]:
    """Failures come first, then diffs, and of each kind the commonest."""
    outcomes = (it for it in preview.outcomes if it.step == step)
    return sorted(outcomes, key=lambda it: (it.outcome != "failed", it.outcome != "changed", -len(it.repos)))
