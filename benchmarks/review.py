"""A review's inventory against plain git, and against itself on an estate ten times as large.

python -m benchmarks.review [REPO]
"""

import asyncio
import subprocess
import sys
from datetime import date

from benchmarks.support import medians, report_ratio, run, timed
from protoagent_plugins.review.estate.snapshot import Snapshot
from protoagent_plugins.review.inventory import take_inventory
from protoagent_plugins.review.payload import Payload
from tests.support.daemons import PROTOAGENT
from tests.support.estates import commit_on

ROUNDS = 7


def quietly(*argv):
    subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def inventory(repo, scratch):
    async def take():
        snapshot = await Snapshot.open(str(repo), scratch / "snapshot", ask_dirty=False)
        return (await asyncio.gather(take_inventory(snapshot, Payload(), date(2026, 1, 1)), snapshot.ask_dirty()))[0]

    return asyncio.run(take())


def command(repo, scratch):
    quietly(*PROTOAGENT, "review", repo, "--out", scratch / "out", "--lenses", "none")


def estate(folder, projects):
    for month in range(10):
        names = (f"group{n % 20}/project{n}" for n in range(month, projects, 10))
        files = ("package.json", "README.md", "src/a.js", "src/b.js", "test/a.js")
        commit_on(
            folder,
            f"2025-{month + 1:02}-01",
            {f"{name}/{file}": f'{{"name": "{name}"}}' for name in names for file in files},
        )
    return folder


def log_each(repo, paths):
    for path in paths:
        quietly("git", "-C", repo, "log", "-1", "--", path)


def measure(scratch, repos):
    for repo in repos:
        discovery, one_pass, whole, each = medians(
            ROUNDS,
            timed(inventory, repo, scratch),
            timed(quietly, "git", "-C", repo, "log", "--name-only", "--no-renames"),
            timed(command, repo, scratch),
            timed(log_each, repo, [project.path for project in inventory(repo, scratch).projects]),
        )
        yield report_ratio("discovery and triage", discovery, one_pass, 3)
        yield report_ratio("inventory command", whole, each, 2)
    small, large = estate(scratch / "small", 200), estate(scratch / "large", 2000)
    few, many = medians(ROUNDS, timed(inventory, small, scratch), timed(inventory, large, scratch))
    yield report_ratio("2,000 projects", many, few, 12)


if __name__ == "__main__":
    run(lambda daemons: measure(daemons.folder, sys.argv[1:]))
