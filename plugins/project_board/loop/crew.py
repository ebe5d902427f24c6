"""The delegates that work for a team, and whether each may start a run now."""

from dataclasses import dataclass, field

from protoagent.sdk import Shared

from ...delegates.api import Delegate, DelegateSettings
from ..settings import Budget


@dataclass(frozen=True)
class Crew:
    coder: Delegate | None
    fallback: Delegate | None
    """It takes the coder's place while the coder's provider turns runs away."""
    reviewer: Delegate | None
    budget: Budget
    shared: Shared
    gave_no_cost: set[str] = field(default_factory=set)
    """The logins of those that might have reported dollars, and finished a run without."""

    @property
    def coders(self) -> list[Delegate]:
        return [it for it in (self.coder, self.fallback) if it] if self.coder else []

    def first_free(self, choices: list[Delegate]) -> Delegate | None:
        return next((it for it in choices if not self.objection_to(it)), None)

    def objection_to(self, delegate: Delegate) -> str:
        outages = self.shared.outages
        return outages.reason(delegate.login) if outages.must_wait(delegate.login) else self.why_unmeasured(delegate)

    def notice_about(self, choices: list[Delegate]) -> str:
        """What is wrong with the first choice, also while it is being tried again."""
        first = choices[0]
        problem = self.why_unmeasured(first) or self.shared.outages.reason(first.login)
        if problem and (free := self.first_free(choices)) and free is not first:
            return f"{problem} Meanwhile {free.settings.name} does the work."
        return problem

    def why_unmeasured(self, delegate: Delegate) -> str:
        beside = [it.settings for it in (self.coder, self.reviewer) if it]
        key = dollar_budget(self.budget, self.shared.budget.limits.usd_per_day)
        return why_unmeasured(key, delegate.settings, beside, gave_no_cost=delegate.login in self.gave_no_cost)


def dollar_budget(budget: Budget, fleets_usd_per_day: float | None) -> str:
    """The key of a budget in dollars that applies to the team; empty if none does."""
    caps = {
        "project_board.budget.usd_per_feature": budget.usd_per_feature,
        "project_board.budget.usd_per_day": budget.usd_per_day,
        "portfolio.budget.usd_per_day": fleets_usd_per_day,
    }
    return next((key for key, cap in caps.items() if cap is not None), "")


def why_unmeasured(
    key: str, delegate: DelegateSettings, beside: list[DelegateSettings], *, gave_no_cost: bool = False
) -> str:
    """A dollar budget must be able to trip. A script may go uncounted beside a coder or reviewer that is counted."""
    if not key:
        return ""
    cannot = f"so {key} cannot be kept; remove that, or give the delegate"
    if delegate.reports == "tokens" or gave_no_cost:
        return f"{delegate.label} reports no dollars, {cannot} `prices` or `usd_per_run`."
    if not any(it.reports == "dollars" for it in (delegate, *beside)):
        return f"{delegate.label} reports no cost, {cannot} `usd_per_run`."
    return ""
