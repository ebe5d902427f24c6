"""Start-up time, against the libraries' own cost in the same run: `python -m benchmarks.startup`."""

import subprocess
import sys
import time
from functools import partial

from benchmarks.support import medians, report_ratio, run
from tests.support.daemons import PROTOAGENT

SERVER_LIBRARIES = "aiohttp.web, pydantic, apscheduler.schedulers.asyncio, a2a.server.request_handlers"


def seconds_to_run(*argv):
    started = time.perf_counter()
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def seconds_to_import(libraries):
    """The interpreter's tear-down is left out, since a daemon that turns healthy has not paid for one."""
    return seconds_to_run(sys.executable, "-c", f"import os, {libraries}; os._exit(0)")


def seconds_until_healthy(team):
    started = time.perf_counter()
    team.start().ok("GET", "/healthz")
    elapsed = time.perf_counter() - started
    team.stop()
    return elapsed


def measure(daemons, rounds=15):
    team = daemons.team(coder='echo built > "$PROTOAGENT_FEATURE_ID.txt"', auto_merge=True, start=False)
    healthy, floor = medians(rounds, partial(seconds_until_healthy, team), partial(seconds_to_import, SERVER_LIBRARIES))
    yield report_ratio("team healthy", healthy, floor, 1.5)
    pm = daemons.pm(team.start())
    floor, helped, called = medians(
        rounds,
        partial(seconds_to_run, sys.executable, "-c", "import typer, httpx"),
        partial(seconds_to_run, *PROTOAGENT, "--help"),
        partial(seconds_to_run, *PROTOAGENT, "rollup", "--url", pm.url, "--token", ""),
    )
    yield report_ratio("protoagent --help", helped, floor, 2)
    yield report_ratio("protoagent rollup", called, floor, 2)


if __name__ == "__main__":
    run(measure)
