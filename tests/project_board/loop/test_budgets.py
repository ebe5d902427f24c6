from datetime import UTC, datetime, timedelta

import pytest

from protoagent_plugins.project_board.records.budgets import Spend, daily_budget_spent, feature_budget_spent
from protoagent_plugins.project_board.records.work_log import WorkLog
from protoagent_plugins.project_board.settings import Budget


@pytest.mark.parametrize(("scope", "spent"), [("feature", feature_budget_spent), ("day", daily_budget_spent)])
@pytest.mark.parametrize(("unit", "used"), [("runs", 2), ("tokens", 1500), ("usd", 0.75)])
def test_a_budget_is_spent_once_it_is_reached(scope, spent, unit, used):
    key, spend = f"{unit}_per_{scope}", Spend(runs=2, tokens=1500, cost_usd=0.75)
    assert spent(Budget(**{key: used}), spend) == f"project_board.budget.{key} ({used:,} of {used:,})"
    assert spent(Budget(**{key: used + 1}), spend) == ""


async def test_spend_outlasts_a_restart_and_the_day_ends_at_midnight_utc(tmp_path):
    now = datetime(2026, 3, 1, 23, 59, tzinfo=UTC)
    ledger = WorkLog(tmp_path / "loop.sqlite3", lambda: now)
    await ledger.end_run(await ledger.start_run("a"), "", 100, 0.5)
    await ledger.start_run("a")  # Cut short: it counts, and its cost is unknown.
    ledger.close()

    ledger = WorkLog(tmp_path / "loop.sqlite3", lambda: now)
    spent = Spend(runs=2, tokens=100, cost_usd=0.5, runs_without_cost=1)
    assert await ledger.spent_today() == spent
    now += timedelta(minutes=1)
    assert (await ledger.spent_today(), await ledger.spent_on("a")) == (Spend(), spent)
    ledger.close()
