"""Spinning up a team, against a bare team daemon's start in the same run: `python -m benchmarks.spinup`."""

import time
from functools import partial

from benchmarks.startup import seconds_until_healthy
from benchmarks.support import medians, report_ratio, run

CODER = "true"


def seconds_to_spin_up(pm, repo):
    started = time.perf_counter()
    pm.call("portfolio_spinup_team", name="spawned", repo=str(repo), coder=CODER)
    elapsed = time.perf_counter() - started
    assert pm.call("portfolio_boards")["boards"][0]["reachable"]
    pm.call("portfolio_teardown_team", name="spawned")
    return elapsed


def measure(daemons, rounds=7):
    pm, team = daemons.pm(), daemons.team(coder=CODER, start=False)
    ours, bare = medians(rounds, partial(seconds_to_spin_up, pm, team.repo), partial(seconds_until_healthy, team))
    yield report_ratio("team spun up", ours, bare, 1.5)


if __name__ == "__main__":
    run(measure)
