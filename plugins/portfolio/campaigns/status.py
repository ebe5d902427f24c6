"""A campaign as people and scripts read it. Pure."""

import re
from collections import Counter
from typing import Literal

from pydantic import Field

from protoagent.sdk import Model, listed, omitted_if_empty, utc_now

from ...project_board.api import Spend
from ..reports.causes import cause_of
from .records import ACHIEVED, ENDED, UNDER_WAY, Campaign, Item, State
from .rules import Sequence, ended_and_left, why_over_budget

NAMED = 10
_IN_LINE = re.compile("It waits its turn|The campaign |Its PM ")
CampaignState = Literal["running", "paused", "waiting", "done", "aborted", "reverted"]


class ItemRow(Model):
    step: str
    repo: str
    name: str
    wave: int
    board: str
    feature: str
    state: State
    pr_url: str
    commit: str = Field(description="The commit that is offered, which a merge can name.")
    merge_commit: str
    reason: str


class WaveRow(Model):
    step: str
    wave: int
    counts: dict[State, int]


class Failure(Model):
    cause: str
    example: str
    items: list[str] = Field(description="Each as `step repo`.")


class Forecast(Model):
    seconds: int
    cost_usd: float | None


class CampaignStatus(Model):
    name: str
    state: CampaignState = Field(description="`waiting` is for a person.")
    reverting: bool = omitted_if_empty(default=False)
    resting: bool = Field(description="Nothing more can happen without a person.")
    reasons: list[str] = Field(description="Why it is paused, what it waits for, and what is not pushed.")
    counts: dict[State, int]
    waves: list[WaveRow]
    failures: list[Failure]
    spend: Spend
    forecast: Forecast | None = Field(description="What is still to come, going by the items so far.")
    items: list[ItemRow]


def state_of(item: Item) -> State:
    if item.undo and item.undo.state in ACHIEVED:
        return "reverted"
    if item.left_out == "kept":
        return "skipped"
    if item.undo:
        return "merged" if item.undo.state in ("waiting", "cancelled") else item.undo.state
    return "skipped" if item.left_out and item.run.state not in (*ACHIEVED, "reverted") else item.run.state


def shown_items(campaign: Campaign) -> list[Item]:
    """An item that the file no longer has is shown only if it had merged."""
    return [it for it in campaign.items.values() if it.left_out != "dropped" or it.run.state in ("merged", "reverted")]


def status_of(campaign: Campaign) -> CampaignStatus:
    sequence, shown = Sequence(campaign), shown_items(campaign)
    rows = [row_of(sequence, it) for it in shown]
    waves: dict[tuple[str, int], Counter[State]] = {}
    failed: dict[str, list[ItemRow]] = {}
    for row in rows:
        waves.setdefault((row.step, row.wave), Counter())[row.state] += 1
        if row.state == "failed":
            failed.setdefault(cause_of(row.reason), []).append(row)
    return CampaignStatus(
        name=campaign.name,
        state=campaign_state(campaign, {it.state for it in rows}),
        reverting=campaign.goal == "revert",
        resting=campaign.resting,
        reasons=reasons_of(campaign, shown),
        counts=Counter(it.state for it in rows),
        waves=[WaveRow(step=step, wave=wave, counts=counts) for (step, wave), counts in waves.items()],
        failures=[
            Failure(cause=cause, example=its[0].reason, items=[f"{it.step} {it.name}" for it in its])
            for cause, its in sorted(failed.items(), key=lambda pair: -len(pair[1]))
        ],
        spend=campaign.spend,
        forecast=forecast_of(campaign),
        items=rows,
    )


def reasons_of(campaign: Campaign, shown: list[Item]) -> list[str]:
    over_budget = why_over_budget(campaign) if any(state_of(it) == "waiting" for it in shown) else ""
    waits = [f"{key.partition('#')[0]}: {it.reason}" for key, it in campaign.waits.items() if it.reason]
    waits += _held_up(campaign, shown)
    if local := [campaign.repos[it.repo].name for it in shown if it.current.is_local and it.current.merge_commit]:
        waits.append(f"Merged in your checkouts, and not pushed: {listed(dict.fromkeys(local), NAMED)}.")
    return list(filter(None, [campaign.paused, over_budget, *waits]))


def _held_up(campaign: Campaign, items: list[Item]) -> list[str]:
    """What the PM, or a team that is building, tries again and again, and what holds an offer."""
    by_cause: dict[str, list[str]] = {}
    for item in items:
        run = item.current
        holds_it = run.reason if run.state in UNDER_WAY and not _IN_LINE.match(run.reason) else ""
        if why := run.trouble or run.merge_error or holds_it:
            by_cause.setdefault(cause_of(why), []).append(f"{item.step} {campaign.repos[item.repo].name}")
    commonest = sorted(by_cause.items(), key=lambda pair: -len(pair[1]))[:5]
    return [f"Held up ({listed(names, NAMED)}): {cause}" for cause, names in commonest]


def row_of(sequence: Sequence, item: Item) -> ItemRow:
    run, repo, state = item.current, sequence.campaign.repos[item.repo], state_of(item)
    shown, reason = item.run if state == "merged" else run, run.trouble or run.merge_error or run.reason
    return ItemRow(
        step=item.step,
        repo=repo.location,
        name=repo.name,
        wave=item.wave,
        state=state,
        reason=reason or (sequence.why_waiting(item) if state == "waiting" else ""),
        **{key: getattr(shown, key) for key in ("board", "feature", "pr_url", "commit", "merge_commit")},
    )


def campaign_state(campaign: Campaign, states: set[State]) -> CampaignState:
    if campaign.paused:
        return "paused"
    if not campaign.resting:
        return "running"
    if campaign.goal == "abort":
        return "aborted" if states <= set(ENDED) else "waiting"
    if campaign.goal == "revert":
        return "reverted" if states <= {"reverted", "unchanged", "cancelled", "skipped"} else "waiting"
    return "done" if states <= {*ACHIEVED, "skipped"} else "waiting"


def forecast_of(campaign: Campaign) -> Forecast | None:
    ended, left = ended_and_left(campaign)
    lately = ended - campaign.ended_before
    if campaign.resting or campaign.paused or campaign.goal == "abort" or not left or lately <= 0:
        return None
    cost = campaign.spend.cost_usd if campaign.goal == "apply" else None  # A revert calls no coder.
    seconds = (utc_now() - campaign.started).total_seconds() / lately * left
    return Forecast(seconds=round(seconds), cost_usd=None if cost is None else round(cost / ended * left, 2))
