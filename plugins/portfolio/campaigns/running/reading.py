"""Asking a team what its board does not show of an item, and verifying its offer against the repos that use it."""

import asyncio

from protoagent.sdk import Model, ProtoagentError

from ....project_board.api import Brief, Diff, Feature, Progress, Shipped
from ...boards.client import BoardClient, feature_path
from ..records import Campaign, Item
from ..store import CampaignStore
from ..teams import CampaignTeams
from .observing import is_stuck, stamp_of

GATE_TIMEOUT_S = 24 * 3600  # It may wait long for one of the fleet's slots.
GATES_AT_ONCE = 4
PAST_ANY_DIFF = 10**12


class _GateResult(Model):
    passed: bool
    output: str = ""


class Reader:
    def __init__(self, store: CampaignStore, teams: CampaignTeams) -> None:
        self._store = store
        self._teams = teams
        self._gates = asyncio.Semaphore(GATES_AT_ONCE)

    async def read(self, campaign: Campaign, item: Item, board: BoardClient, brief: Brief) -> dict[str, object]:
        """Gives what to store of its run."""
        step, found = campaign.steps[item.step], dict[str, object](read_at=stamp_of(brief), needs_person=False)
        if brief.attempts:
            found["spend"] = (await board.request("GET", feature_path(brief.id, "progress"), Progress)).spend
        if brief.merge_commit and (brief.attempts or not step.auto_merge):
            diff = await board.request("GET", feature_path(brief.id, f"diff?offset={PAST_ANY_DIFF}"), Diff)
            found["fork"] = diff.base_commit if diff.commit == brief.merge_commit else ""
        if brief.board_state == "in_review":
            consumers = [] if item.undo else [it for it in step.verify if it != item.repo]
            found |= {"needs_person": not step.auto_merge, "reason": brief.reason}
            if consumers or brief.reason:
                feature = await board.request("GET", feature_path(brief.id), Feature)
                waits = feature.needs_person or is_stuck(brief) or not step.auto_merge
                found["needs_person"] = waits and feature.verdict != "failed"
                if consumers and feature.commit and feature.verdict is None:
                    found |= await self._verify(campaign, item, consumers, board, feature)
        return found

    async def _verify(
        self, campaign: Campaign, item: Item, consumers: list[str], board: BoardClient, feature: Feature
    ) -> dict[str, object]:
        candidate = Shipped(
            board=board.name,
            feature=feature.id,
            title=feature.title,
            repo=await board.repo(),
            merge_commit=feature.commit,
            pr_url=feature.pr_url,
        )
        tries = (self._broken_by(campaign, item, it, candidate, feature.base_commit) for it in consumers)
        outcomes = await asyncio.gather(*tries, return_exceptions=True)
        broken = {
            campaign.repos[repo].name: it
            for repo, it in zip(consumers, outcomes, strict=True)
            if it and isinstance(it, str)
        }
        for repo, error in zip(consumers, outcomes, strict=True):
            if isinstance(error, BaseException) and not isinstance(error, ProtoagentError):
                raise error
            if isinstance(error, ProtoagentError) and not broken:
                reason = f"It cannot be verified against {campaign.repos[repo].name}: {error.detail}"
                return {"needs_person": True, "reason": reason}
        outputs = [f"{name}: {output}" for name, output in list(broken.items())[:5]]
        failure = "\n".join([f"It breaks the gate of {', '.join(list(broken)[:20])}.", *outputs]) if broken else ""
        await board.request(
            "POST", feature_path(feature.id, "verdict"), Model, {"commit": feature.commit, "failure": failure}
        )
        return {"read_at": "", "needs_person": False}

    async def _broken_by(self, campaign: Campaign, item: Item, repo: str, candidate: Shipped, base: str) -> str:
        """The gate's output if it fails with the candidate and passes with the base that the candidate is built on."""
        recipe = self._store.recipe(campaign.steps[item.step].verify[repo]).model_dump()
        async with self._gates:
            board = await self._teams.team_for(campaign.name, campaign.repos[repo])

            async def gate(commit: str) -> _GateResult:
                body = {"blocker": candidate.model_dump() | {"merge_commit": commit}, "recipe": recipe}
                return await board.request("POST", "/try-gate", _GateResult, body, GATE_TIMEOUT_S)

            result = await gate(candidate.merge_commit)
            return "" if result.passed or not (await gate(base)).passed else result.output
