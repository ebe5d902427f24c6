"""Timing, reporting, and the boards that the benchmarks run on."""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.beads import issue
from tests.support.boxes import unconfined_box
from tests.support.daemons import Daemons

LANES = [{"status": "closed"}] * 12 + [{}] * 4 + [{"labels": ["ready"]}] * 3 + [{"labels": ["blocked"]}]


def timed(work, *arguments, **options):
    def seconds():
        started = time.perf_counter()
        work(*arguments, **options)
        return time.perf_counter() - started

    return seconds


def medians(rounds, *measures):
    """The measures take turns, so that a busy machine slows all alike. A first round warms the caches."""
    samples = [[measure() for measure in measures] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def report(name, figure, met):
    print(f"{name:<28} {figure:<58} {'met' if met else 'MISSED'}", flush=True)
    return met


def note(name, figure):
    """A figure that has no target."""
    print(f"{name:<28} {figure}", flush=True)


def report_ratio(name, ours, floor, most):
    return report(name, f"{ours:.3f} s / {floor:.3f} s = {ours / floor:.2f}x (at most {most}x)", ours / floor <= most)


def report_speedup(name, ours, slow, least):
    return report(name, f"{slow:.3f} s / {ours:.3f} s = {slow / ours:.1f}x (at least {least}x)", slow / ours >= least)


def run(measure):
    """Run `measure(daemons)`, which yields whether each target was met, and exit with 1 if one was not."""
    for package in ("protoagent", "plugins"):  # As pip has for the libraries, even under PYTHONDONTWRITEBYTECODE.
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PROTOAGENT_BOX_ROOT"] = unconfined_box(Path(folder))
        daemons = Daemons(Path(folder), process=True)
        try:
            met = list(measure(daemons))
        finally:
            daemons.close()
    sys.exit(0 if all(met) else 1)


def write_board(folder, features, spec_bytes=300):
    """Six in ten are done, and one in twenty is blocked. The ids are bd-0 and up."""
    spec = ("Words of a spec. " * spec_bytes)[:spec_bytes]
    rows = (
        issue(f"bd-{n}", title=f"Make {folder.name} do thing number {n} properly", description=spec, priority=n % 5)
        | LANES[n % len(LANES)]
        for n in range(features)
    )
    (folder / ".beads").mkdir(parents=True, exist_ok=True)
    (folder / ".beads" / "issues.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / ".beads" / "issues.jsonl"


@contextmanager
def many_teams(folder, teams, features):
    """Each team's URL, and its URL behind a delay of 50 ms."""
    homes = [write_board(folder / f"team{n}", features).parents[1] for n in range(teams)]
    argv = [sys.executable, "-m", "benchmarks.many_teams", *homes]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()


def register(pm, urls):
    for number, url in enumerate(urls):
        pm.ok("POST", "/api/fleet/remotes", {"name": f"team{number}", "url": url})
