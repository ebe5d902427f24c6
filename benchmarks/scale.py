"""`protoagent up` on 100 and 1,000 repos, against `up` on one: `python -m benchmarks.scale`. It needs Linux."""

import shutil
import time
from functools import partial
from itertools import count

import psutil

from benchmarks.support import medians, note, report, report_ratio, run
from tests.support.repos import make_repo
from tests.support.waiting import eventually

OPTIONS = ("--coder", "true", "--gate", "true", "--auto-merge")
ROUNDS = 5
IDLE_S = 60  # The PM renews its waiting request to each team once in this time.

_numbers = count()


def make_repos(folder, number):
    first = make_repo(folder / "repo-0")
    return [first, *(shutil.copytree(first, folder / f"repo-{n}") for n in range(1, number))]


def start(daemons, repos):
    """A first `up` in a new instance, and the seconds until it has printed its teams and its last line."""
    pm = daemons.new(f"pm-{next(_numbers)}", command=("up", *repos, *OPTIONS))
    started = time.perf_counter()
    pm.launch()
    eventually(lambda: "Ctrl-C" in pm.log or pm.process.poll() is not None, 600, 0.01, explain=lambda: pm.log)
    elapsed = time.perf_counter() - started
    boards = pm.wait().call("portfolio_boards")["boards"]
    assert sum(it["reachable"] for it in boards) == len(repos), pm.log
    return pm, elapsed


def seconds_until_ready(daemons, repos):
    pm, elapsed = start(daemons, repos)
    pm.stop()
    for repo in repos:
        shutil.rmtree(repo / ".beads", ignore_errors=True)
    return elapsed


def at_rest(pm):
    """The fleet's PSS in MiB, and its share of one core in percent, after it has settled."""
    top = psutil.Process(pm.process.pid)

    def processes():
        return [top, *top.children(recursive=True)]

    def busy(seconds):
        before = sum(sum(it.cpu_times()[:4]) for it in processes())
        time.sleep(seconds)
        return 100 * (sum(sum(it.cpu_times()[:4]) for it in processes()) - before) / seconds

    eventually(lambda: busy(2) < 10, 120)
    percent = busy(IDLE_S)
    mib = sum(it.memory_full_info().pss for it in processes()) / 2**20
    pm.stop()
    return mib, percent


def measure(daemons):
    repos = make_repos(daemons.folder / "repos", 1000)
    hundred, one = medians(ROUNDS, *(partial(seconds_until_ready, daemons, repos[:n]) for n in (100, 1)))
    yield report_ratio("up on 100 repos", hundred, one, 3)
    alone, _ = at_rest(start(daemons, repos[:1])[0])
    mib, percent = at_rest(start(daemons, repos[:100])[0])
    yield report("100 teams, PSS", f"{mib:.0f} MiB; one team {alone:.0f} MiB (under 300 MiB)", mib < 300)
    yield report("100 teams, idle", f"{percent:.2f}% of a core over {IDLE_S} s (under 1%)", percent < 1)
    pm, thousand = start(daemons, repos)
    mib, percent = at_rest(pm)
    yield report("1,000 teams, PSS", f"{mib:.0f} MiB; one team {alone:.0f} MiB (under 600 MiB)", mib < 600)
    note("1,000 teams", f"ready in {thousand:.1f} s = {thousand / one:.1f}x one; idle {percent:.2f}% of a core")


if __name__ == "__main__":
    run(measure)
