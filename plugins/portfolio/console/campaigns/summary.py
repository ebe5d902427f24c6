"""How a campaign stands in one line, and what it needs of a person. Pure."""

from collections import Counter
from dataclasses import dataclass

from protoagent.sdk import counted, page_url

from ...campaigns.changes import BY_A_PERSON
from ...campaigns.records import ACHIEVED, Campaign, Item, State
from ...campaigns.rules import may_merge, why_over_budget
from ...campaigns.status import CampaignState, Forecast, campaign_state, forecast_of, reasons_of, shown_items, state_of
from ...work.records import Node
from ..overview.needs import GroupConcern


@dataclass(frozen=True)
class CampaignSummary:
    campaign: Campaign
    items: list[Item]
    counts: Counter[State]
    state: CampaignState
    forecast: Forecast | None
    done: list[Item]
    """Those of `total` that have got to where the campaign is going."""
    total: int
    """All of its items or, in a revert, those that had merged."""

    @classmethod
    def of(cls, campaign: Campaign) -> "CampaignSummary":
        items, reverting = shown_items(campaign), campaign.goal == "revert"
        counts = Counter(map(state_of, items))
        to_do = [it for it in items if it.undo or it.run.state == "merged"] if reverting else items
        goals = ("reverted", "skipped") if reverting else (*ACHIEVED, "skipped")
        done = [it for it in to_do if state_of(it) in goals]
        state = campaign_state(campaign, set(counts))
        return cls(campaign, items, counts, state, forecast_of(campaign), done, len(to_do))

    @property
    def is_open(self) -> bool:
        return self.state in ("running", "paused", "waiting")

    @property
    def is_reverting(self) -> bool:
        return self.campaign.goal == "revert" and self.is_open

    @property
    def is_halted(self) -> bool:
        """Whether it has paused itself, for its failures."""
        return self.campaign.paused not in ("", BY_A_PERSON)

    @property
    def repo_count(self) -> int:
        return len({it.repo for it in self.items})


def concern_of(summary: CampaignSummary) -> GroupConcern | None:
    """A person's own pause is no concern, but what has failed meanwhile is."""
    campaign, halted, reverting = summary.campaign, summary.is_halted, summary.is_reverting
    failed = [it for it in summary.items if state_of(it) == "failed"]
    offers = [] if campaign.paused else [it for it in summary.items if may_merge(campaign, it)]
    needs = [
        f"{counted(len(failed), 'revert' if reverting else 'item')} failed." if failed and not halted else "",
        f"{counted(len(offers), 'revert' if reverting else 'offer')} to merge." if offers else "",
    ]
    asks = any(it.needs_person for it in campaign.waits.values())
    over_budget = summary.counts["waiting"] and why_over_budget(campaign)
    if not (halted or any(needs) or asks or over_budget or summary.state == "waiting"):
        return None
    detail = " ".join(filter(None, [*needs, *reasons_of(campaign, summary.items)]))
    return GroupConcern(
        f"campaign {campaign.name}",
        "Halted" if halted else "Campaign",
        f"Revert of {campaign.name}" if reverting else campaign.name,
        detail or f"{counted(summary.total - len(summary.done), 'item')} cannot go on without you.",
        page_url("campaign", name=campaign.name),
        features=frozenset(Node(it.current.board, it.current.feature) for it in (*failed, *offers)),
    )
