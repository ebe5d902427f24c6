"""What a team gives each of its features to work with."""

import asyncio
from dataclasses import dataclass, field

from protoagent.sdk import Sandbox, Shared

from ...delegates.api import Delegate
from ..board.beads.rows import Row
from ..board.board import Board
from ..board.lanes import lane_of
from ..board.transitions import how_to_resume
from ..clones.repository import Repository
from ..recipes.recipe import Recipe
from ..recipes.store import Recipes
from ..records.budgets import daily_budget_spent
from ..records.logs import FeatureLogs
from ..records.work_log import WorkLog
from ..settings import BoardSettings
from .crew import Crew
from .reverts import Reverts
from .steps import Claimant
from .turns import Turns

ASSIGNEE_PREFIX = "protoagent/"

PAUSED = "The team is paused; resume it to let it go on (`protoagent resume`)."


@dataclass(frozen=True)
class Team:
    assignee: str
    """What the board shows on the features that this team has claimed."""
    settings: BoardSettings
    board: Board
    work_log: WorkLog
    logs: FeatureLogs
    repository: Repository
    crew: Crew
    shared: Shared
    sandbox: Sandbox
    reverts: Reverts
    recipes: Recipes
    merges: Turns = field(default_factory=Turns)
    booking: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Budgets are checked and a run is booked under it, so that builds side by side cannot overspend."""

    @property
    def name(self) -> str:
        return self.assignee.removeprefix(ASSIGNEE_PREFIX)

    def can_build(self, row: Row) -> bool:
        if row.recipe:
            return self.recipes.of(row) is not None
        return self.crew.coder is not None or how_to_resume(row) == "as_is"

    def coders_for(self, recipe: Recipe | None) -> list[Delegate]:
        """The first choice first. A recipe with a command spends no tokens unless it names a coder."""
        if recipe and (recipe.coder or recipe.run):
            return [coder] if (coder := self.recipes.coder_of(recipe)) else []
        return self.crew.coders

    def claimant_of(self, row: Row | None) -> Claimant:
        """Several teams may share a board, and only the one that claimed a feature touches it."""
        if row is None or not row.assignee.startswith(ASSIGNEE_PREFIX) or lane_of(row) in ("ready", "backlog"):
            return "no team"
        work = self.work_log.work.get(row.id)
        return "this team" if row.assignee in (self.assignee, work and work.claimant) else "another team"

    async def hold(self) -> str:
        """Why no coder may start now; empty if one may."""
        if self.repository.lack:
            return self.repository.lack
        if self.work_log.paused:
            return PAUSED
        budget = self.settings.budget
        if budget.has_daily_cap and (spent := daily_budget_spent(budget, await self.work_log.spent_today())):
            return f"Today's budget is used up: {spent}. Work goes on at midnight UTC, or once it is raised."
        return await self.shared.budget.objection()
