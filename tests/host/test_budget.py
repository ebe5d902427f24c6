import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from protoagent.jobs import budget as module
from protoagent.sdk import Budget, FleetLimits, Spend, listen


@pytest.fixture
def now(monkeypatch):
    now = [datetime(2030, 1, 1, 23, 59, 59, 990_000, UTC)]
    monkeypatch.setattr(module, "utc_now", lambda: now[0])
    return now


def budget_in(folder, **limits):
    budget = Budget(folder / "budget.sqlite3")
    budget.set_limits(FleetLimits(**limits))
    return budget


async def test_runs_that_race_never_pass_the_limit_and_a_restart_forgets_none(tmp_path, now):
    budget = budget_in(tmp_path, runs_per_day=3)
    bookings = await asyncio.gather(*(budget.book() for _ in range(20)))
    assert len(set(bookings) - {None}) == 3 and bookings.count(None) == 17
    budget.close()
    budget = budget_in(tmp_path, runs_per_day=3)
    assert await budget.book() is None
    assert "used 3 of the 3 that portfolio.budget.runs_per_day allows" in await budget.objection()
    with listen(budget.changed) as wakeup:
        budget.set_limits(FleetLimits(runs_per_day=4))
        await asyncio.wait_for(wakeup.wait(), 30)
    assert await budget.objection() == "" and await budget.book()


@pytest.mark.parametrize(
    ("limits", "said"), [({"tokens_per_day": 2000}, "2,400 of the 2,000"), ({"usd_per_day": 0.8}, "0.8 of the 0.8")]
)
async def test_tokens_and_dollars_count_once_however_often_a_run_is_settled(tmp_path, now, limits, said):
    budget = budget_in(tmp_path, **limits)
    first, second, silent = [await budget.book() for _ in range(3)]
    for _ in range(3):
        await budget.settle(first, 1200, 0.7)
    await budget.settle(silent, None, None)
    assert await budget.objection() == ""
    await budget.settle(second, 1200, 0.1)
    assert await budget.spent_today() == Spend(3, 2400, 0.8)
    assert f"{said} that portfolio.budget.{next(iter(limits))}" in await budget.objection()
    assert await budget.book() is None


async def test_a_new_day_wakes_those_who_wait_and_gets_the_tokens_of_a_run_that_ends_in_it(tmp_path, now):
    budget = budget_in(tmp_path, runs_per_day=1)
    booking = await budget.book()
    with listen(budget.changed) as wakeup:
        assert await budget.objection()
        now[0] += timedelta(seconds=1)
        await asyncio.wait_for(wakeup.wait(), 30)
    await budget.settle(booking, 50, None)
    assert await budget.spent_today() == Spend(0, 50, 0) and await budget.objection() == ""


async def test_a_daemon_on_its_own_has_no_limit():
    budget = Budget()
    await budget.settle(await budget.book(), 10**9, 10**6)
    assert await budget.objection() == "" and await budget.book() is not None
