"""What one feature costs from claim to merge, early and after 200 others: `python -m benchmarks.features`."""

import json
import os
import shlex
import shutil
import statistics
import time

from benchmarks.support import medians, report, report_ratio, run
from tests.support.waiting import eventually

HISTORY, ROUNDS, MOST_GITS = 200, 15, 30
CODER = 'echo built > "$PROTOAGENT_FEATURE_ID.txt"'
QUIET_S = 0.3


class TracedTeam:
    """Its `git` turns tracing on, which git's own children inherit, so each of them writes a `start` event too."""

    def __init__(self, daemons, name):
        folder = daemons.folder / f"git-of-{name}"
        folder.mkdir()
        self._trace = folder / "trace.jsonl"
        self._trace.touch()
        trace, git = shlex.quote(str(self._trace)), shlex.quote(shutil.which("git"))
        (folder / "git").write_text(f'#!/bin/sh\nGIT_TRACE2_EVENT={trace} exec {git} "$@"\n')
        (folder / "git").chmod(0o755)
        env = {"PATH": f"{folder}:{os.environ['PATH']}"}
        self._team = daemons.team(name, coder=CODER, local_gate_cmd="true", auto_merge=True, forge="local", env=env)
        self.gits = []
        """For each feature, the command line of each git that it started."""

    def ship(self):
        """The seconds until one more feature has merged. Its gits are counted until it has been cleared up too."""
        self._trace.write_bytes(b"")
        started = time.perf_counter()
        feature = self._team.ready(f"Feature {len(self.gits)}")
        eventually(lambda: self._team.feature(feature)["board_state"] == "done", 60, 0.01, lambda: self._team.log)
        elapsed = time.perf_counter() - started
        eventually(lambda: time.time() - self._trace.stat().st_mtime > QUIET_S)
        events = map(json.loads, self._trace.read_bytes().splitlines())
        self.gits.append([it["argv"] for it in events if it["event"] == "start"])
        assert self.gits[-1]
        return elapsed

    def counts(self):
        return [len(it) for it in self.gits[-ROUNDS:]]


def measure(daemons):
    old, new = TracedTeam(daemons, "old"), TracedTeam(daemons, "new")
    for _ in range(HISTORY):
        old.ship()
    late, early = medians(ROUNDS, old.ship, new.ship)
    most, first = max(len(it) for team in (old, new) for it in team.gits[1:]), len(new.gits[0])
    figure = f"at most {most}; {first} with the team's clone (at most {MOST_GITS})"
    yield report("git processes a feature", figure, most <= MOST_GITS)
    after, before = statistics.median(old.counts()), statistics.median(new.counts())
    yield report(
        f"  after {HISTORY} features", f"{after:g}, against {before:g} in a new team (no more)", after <= before
    )
    yield report_ratio(f"feature after {HISTORY} others", late, early, 1.25)


if __name__ == "__main__":
    run(measure)
