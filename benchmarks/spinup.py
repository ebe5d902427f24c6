"""Spinning up a team, against a bare team daemon's start in the same run: `python -m benchmarks.spinup`."""

import argparse
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.startup import medians, report_ratio, seconds_until_healthy
from tests.support.daemons import Daemons

CODER = "true"


def seconds_to_spin_up(pm, repo):
    started = time.perf_counter()
    pm.call("portfolio_spinup_team", name="spawned", repo=str(repo), coder=CODER)
    elapsed = time.perf_counter() - started
    assert pm.call("portfolio_boards")["boards"][0]["reachable"]
    pm.call("portfolio_teardown_team", name="spawned")
    return elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PROTOAGENT_BOX_ROOT"] = folder
        daemons = Daemons(Path(folder))
        try:
            pm, team = daemons.pm(), daemons.team(coder=CODER, start=False)
            ours, bare = medians(
                rounds, partial(seconds_to_spin_up, pm, team.repo), partial(seconds_until_healthy, team)
            )
        finally:
            daemons.close()
    sys.exit(0 if report_ratio("team spun up", ours, bare, 1.5) else 1)


if __name__ == "__main__":
    main()
