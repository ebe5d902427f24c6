"""What applying a file would do. It changes nothing, and calls no model."""

import asyncio
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count

from pydantic import Field

from protoagent.sdk import Model, ProtoagentError, Sandbox, digest

from ...project_board.api import Recipe, Trial
from .changes import Effect, apply
from .planning.resolving import CLONES_AT_ONCE
from .records import Campaign, Item, key_of
from .rules import Sequence, is_passed
from .teams import CampaignTeams

OnProgress = Callable[[int, int], None]
"""It is told how many repositories have been tried, and of how many."""
LONGEST_TEXT = 100_000
_PLACES = re.compile(r"^(index \w+\.\.\w+.*|@@ .*| .*)\n", re.MULTILINE)


class StepPreview(Model):
    id: str
    title: str
    needs: list[str]
    auto_merge: bool
    may_use_coder: bool
    waves: list[list[str]]
    after: dict[str, list[str]] = Field(description="For each repository, those of this step that it waits for.")


class Outcome(Model):
    step: str
    outcome: str = Field(description="changed, unchanged, failed, needs_coder, or later if it needs unmerged work.")
    repos: list[str]
    text: str = Field(description="The diff in the first of them, or why it failed.")
    truncated: bool = False


class Preview(Effect):
    name: str
    digest: str = Field(description="Give it to apply as `previewed`, so that nothing else is applied.")
    repos: list[str]
    destinations: dict[str, list[str]] = Field(description="For each branch and way of merging, its repositories.")
    steps: list[StepPreview]
    outcomes: list[Outcome]


def digest_of(wanted: Campaign, stored: Campaign) -> str:
    """Of what the file asks for, and of what was asked for before. How far the items have come is no part of it."""
    parts = []
    for campaign in (wanted, stored):
        parts.append(campaign.model_dump_json(include={"name", "goal", "budget", "steps", "repos"}))
        parts += (f"{it.key} {it.wave} {it.after} {it.left_out}" for it in campaign.items.values())
    return digest(*parts)[:16]


async def preview(
    wanted: Campaign,
    stored: Campaign,
    recipes: Mapping[str, Recipe],
    teams: CampaignTeams,
    sandbox: Sandbox,
    on_progress: OnProgress,
) -> Preview:
    previewed, campaign = digest_of(wanted, stored), stored.model_copy(deep=True)
    effect = apply(campaign, wanted)
    sequence, places = Sequence(campaign), asyncio.Semaphore(CLONES_AT_ONCE)
    items = [it for it in campaign.items.values() if not it.left_out]
    to_try: dict[str, list[Item]] = {}
    found: dict[str, tuple[str, str]] = {}
    for item in (it for it in items if it.run.state in ("waiting", "failed")):
        step = campaign.steps[item.step]
        if not all(map(is_passed, _needed(sequence, item))):
            found[item.key] = "later", ""
        elif recipes[step.recipe].run or recipes[step.recipe].done_when:
            to_try.setdefault(item.repo, []).append(item)
        else:
            found[item.key] = Trial("needs_coder")

    tried = count(1)
    on_progress(0, len(to_try))

    async def try_in(repo: str, its: list[Item]) -> None:
        try:
            async with places, teams.specimen(campaign.repos[repo]) as specimen:
                for item in its:
                    found[item.key] = await specimen.try_out(recipes[campaign.steps[item.step].recipe], sandbox)
        except ProtoagentError as error:
            found.update({it.key: Trial("failed", error.detail) for it in its if it.key not in found})
        on_progress(next(tried), len(to_try))

    async def destination_of(repo: str) -> str:
        with suppress(ProtoagentError):  # Its items say what is wrong.
            async with places:
                return await teams.destination(campaign.repos[repo])
        return ""

    await asyncio.gather(*(try_in(*it) for it in to_try.items()))
    repos, destinations = list(dict.fromkeys(it.repo for it in items)), dict[str, list[str]]()
    for repo, where in zip(repos, await asyncio.gather(*map(destination_of, repos)), strict=True):
        if where:
            destinations.setdefault(where, []).append(campaign.repos[repo].name)
    groups: dict[tuple[str, str, str], Outcome] = {}
    for item in (it for it in items if it.key in found):
        outcome, text = found[item.key]
        first = Outcome(
            step=item.step, outcome=outcome, repos=[], text=text[:LONGEST_TEXT], truncated=bool(text[LONGEST_TEXT:])
        )
        groups.setdefault((item.step, outcome, _PLACES.sub("", text)), first).repos.append(
            campaign.repos[item.repo].name
        )
    return Preview(
        **dict(effect),
        name=campaign.name,
        digest=previewed,
        repos=[campaign.repos[it].location for it in repos],
        destinations=destinations,
        steps=[
            _step(campaign, step, own)
            for step, its in sequence.by_step.items()
            if (own := [it for it in its if not it.left_out])
        ],
        outcomes=list(groups.values()),
    )


def _needed(sequence: Sequence, item: Item) -> list[Item]:
    campaign = sequence.campaign
    found = [campaign.items[key_of(item.step, repo)] for repo in item.after]
    for need in campaign.steps[item.step].needs:
        found += [it for it in sequence.by_step.get(need.step, ()) if not need.same_repo or it.repo == item.repo]
    return found


def _step(campaign: Campaign, step_id: str, items: list[Item]) -> StepPreview:
    step, waves = campaign.steps[step_id], dict[int, list[str]]()
    for item in items:
        waves.setdefault(item.wave, []).append(campaign.repos[item.repo].name)
    return StepPreview(
        id=step.id,
        title=step.title,
        needs=[
            " ".join(filter(None, (it.step, it.tag and f"tagged {it.tag}", it.command, it.approval)))
            for it in step.needs
        ],
        auto_merge=step.auto_merge,
        may_use_coder=step.may_use_coder,
        waves=list(waves.values()),
        after={
            campaign.repos[it.repo].name: [campaign.repos[repo].name for repo in it.after] for it in items if it.after
        },
    )
