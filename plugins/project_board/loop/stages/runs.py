"""Running a coder or a reviewer within the budgets, and while its provider takes runs."""

import asyncio
from dataclasses import dataclass, replace

from protoagent.sdk import last_line, one_line, shorten

from ....delegates.api import Delegate, Job, Outcome
from ...records.budgets import feature_budget_spent
from ...records.work_log import INTERRUPTED
from ..build import Build, GiveUp, Interrupted


@dataclass(frozen=True)
class BookedRun:
    build: Build
    in_team: int
    in_fleet: int

    async def run(self, delegate: Delegate, job: Job) -> Outcome:
        """What it spent is recorded however it ends."""
        outages = self.build.team.shared.outages
        outcome = Outcome("", "was stopped")

        def on_spend(tokens: int | None, cost_usd: float | None) -> None:
            nonlocal outcome
            outcome = replace(outcome, tokens=tokens, cost_usd=cost_usd)
            outages.answered(delegate.login)

        try:
            outcome = await self.build.interruptible(delegate.run(replace(job, on_spend=on_spend)))
            self._learn_from(delegate, outcome)
        finally:
            await asyncio.shield(self._settle(outcome))
        return outcome

    def _learn_from(self, delegate: Delegate, outcome: Outcome) -> None:
        team, settings = self.build.team, delegate.settings
        if trouble := outcome.trouble:
            said = shorten(one_line(last_line(outcome.text)), 200).rstrip(".")
            reason = f"The delegate {settings.label} {trouble.words}{f' ({said})' if said else ''}. {outcome.hint}"
            team.shared.outages.report(delegate.login, reason.strip(), settings.retry_after_s, trouble.resets_at)
        elif not outcome.failure:
            team.shared.outages.ended(delegate.login)
            if settings.reports == "dollars" and outcome.cost_usd is None:
                team.crew.gave_no_cost.add(delegate.login)

    async def _settle(self, outcome: Outcome) -> None:
        """An error of no known kind, from a provider that had answered, may be the job's: its runs must run out."""
        team, trouble = self.build.team, outcome.trouble
        counts = trouble is None or (trouble.kind == "provider_error" and bool(outcome.tokens or outcome.cost_usd))
        failure = outcome.failure if counts else INTERRUPTED
        await team.work_log.end_run(self.in_team, failure, outcome.tokens, outcome.cost_usd)
        await team.shared.budget.settle(self.in_fleet, outcome.tokens, outcome.cost_usd, counts=counts)


async def book_run(build: Build) -> BookedRun:
    """A run counts from here. Raises `Interrupted` if the team may start none now."""
    team = build.team
    async with team.booking:
        if spent := feature_budget_spent(team.settings.budget, await team.work_log.spent_on(build.id)):
            way_out = f"Raise it and unblock the feature, or finish and merge {build.work.branch} by hand."
            raise GiveUp(f"Its budget is used up: {spent}.", way_out)
        if await team.hold() or (booking := await team.shared.budget.book()) is None:
            raise Interrupted
        return BookedRun(build, await team.work_log.start_run(build.id), booking)
