"""Running a coder or a reviewer within the budgets."""

from dataclasses import dataclass

from ....delegates.api import Delegate, Job, Outcome
from ...records.budgets import feature_budget_spent
from ..build import Build, GiveUp, Interrupted


@dataclass(frozen=True)
class BookedRun:
    build: Build
    in_team: int
    in_fleet: int

    async def run(self, delegate: Delegate, job: Job) -> Outcome:
        team = self.build.team
        outcome = await self.build.interruptible(delegate.run(job))
        await team.work_log.end_run(self.in_team, outcome.failure, outcome.tokens, outcome.cost_usd)
        await team.shared.budget.settle(self.in_fleet, outcome.tokens, outcome.cost_usd)
        return outcome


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
