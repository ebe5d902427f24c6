"""Whether another coder run may start."""

from protoagent.sdk import Model

from ..settings import Budget


class Spend(Model):
    runs: int = 0
    tokens: int | None = None
    cost_usd: float | None = None
    """The sum over the runs that reported a cost; None when none did."""
    runs_without_cost: int = 0

    def __add__(self, other: "Spend") -> "Spend":
        pairs = {name: [it for it in (mine, getattr(other, name)) if it is not None] for name, mine in self}
        return Spend.model_validate({name: sum(known) if known else None for name, known in pairs.items()})


def feature_budget_spent(budget: Budget, spend: Spend) -> str:
    """The key of the first per-feature budget that is used up, with its figures; empty if none is."""
    return _spent("per_feature", spend, budget.runs_per_feature, budget.tokens_per_feature, budget.usd_per_feature)


def daily_budget_spent(budget: Budget, spend: Spend) -> str:
    return _spent("per_day", spend, budget.runs_per_day, budget.tokens_per_day, budget.usd_per_day)


def _spent(scope: str, spend: Spend, runs: int | None, tokens: int | None, usd: float | None) -> str:
    for unit, used, cap in (("runs", spend.runs, runs), ("tokens", spend.tokens, tokens), ("usd", spend.cost_usd, usd)):
        if cap is not None and (used or 0) >= cap:
            return f"project_board.budget.{unit}_{scope} ({used or 0:,.10g} of {cap:,.10g})"
    return ""
