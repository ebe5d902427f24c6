import os
import shutil

import pytest

from protoagent.jobs.budget import Budget
from protoagent.sdk import FleetLimits, Shared
from tests.support.daemons import BOARD
from tests.support.teams import RUNS_THE_SPEC, WRITES_A_FILE, Latch, blocked, lane, offered, reconfigure, runs
from tests.support.waiting import eventually, stays


def warns(team, text):
    eventually(lambda: any(text in it for it in team.call("board_status")["warnings"]), explain=lambda: team.log)


def test_a_pause_outlasts_a_restart_and_work_then_goes_by_priority_and_age(daemons, tmp_path):
    team = daemons.team(coder=f'echo "$PROTOAGENT_FEATURE_TITLE" >> {tmp_path}/order; {WRITES_A_FILE}')
    assert team.ok("POST", f"{BOARD}/pause")["paused"]
    ids = [team.ready(title, priority=priority) for title, priority in (("d", 4), ("b", 2), ("c", 2), ("a", 0))]
    team.restart()
    warns(team, "paused")
    assert {lane(team, it) for it in ids} == {"ready"}

    assert not team.ok("POST", f"{BOARD}/resume")["paused"]
    team.reaches(ids[0], "in_review")
    assert (tmp_path / "order").read_text().split() == ["a", "b", "c", "d"]


def test_builds_and_open_offers_are_capped(daemons, tmp_path):
    latch = Latch(tmp_path)
    team = daemons.team(coder=f"{latch.script}; {WRITES_A_FILE}", max_concurrent=2, max_pending_reviews=3)
    ids = [team.ready(title) for title in "abcd"]
    latch.reached(2)
    stays(lambda: len(latch.pids) == 2)

    latch.open()
    for feature_id in ids[:3]:
        team.reaches(feature_id, "in_review")
    warns(team, "max_pending_reviews is 3")
    assert lane(team, ids[3]) == "ready"
    team.call("board_merge", feature_id=ids[0])
    team.reaches(ids[3], "in_review")


def test_a_dependent_starts_from_its_blockers_merge_and_never_from_a_cancel(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    blocker, dropped = offered(team, "API", "echo api > api"), offered(team, "Dropped")
    dependent = team.ready("Web", "run: cp api web", depends_on=[blocker])
    stranded = team.ready("Stranded", depends_on=[dropped])
    team.call("board_cancel_feature", feature_id=dropped)
    stays(lambda: lane(team, dependent) == "ready", 0.4)

    team.call("board_merge", feature_id=blocker)
    team.reaches(dependent, "in_review")
    assert lane(team, stranded) == "ready"


def test_a_features_budget_outlasts_a_restart_and_an_unblock(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="[ $(wc -l < n) = 2 ]", budget={"runs_per_feature": 1})
    feature = blocked(team, "Costly", "echo run >> n")
    assert "runs_per_feature (1 of 1)" in feature["reason"]
    team.restart().call("board_unblock_feature", feature_id=feature["id"])
    team.reaches(feature["id"], "blocked")
    assert runs(team, feature["id"]) == 1

    reconfigure(team, budget={"runs_per_feature": 2})
    team.call("board_unblock_feature", feature_id=feature["id"])
    team.reaches(feature["id"], "in_review")


def test_the_days_budget_holds_builds_side_by_side_and_across_a_restart(daemons):
    team = daemons.team(coder=WRITES_A_FILE, max_concurrent=3, budget={"runs_per_day": 1})
    team.ok("POST", f"{BOARD}/pause")
    ids = [team.ready(title) for title in "abc"]
    team.ok("POST", f"{BOARD}/resume")
    eventually(lambda: "in_review" in [lane(team, it) for it in ids])
    team.restart()
    warns(team, "runs_per_day (1 of 1)")
    stays(lambda: team.call("board_status")["spent_today"]["runs"] == 1, 0.4)

    reconfigure(team, budget={"runs_per_day": 3})
    for feature_id in ids:
        team.reaches(feature_id, "in_review")


def test_a_pass_does_not_count_for_another_gate_command(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="true")
    feature_id = offered(team, "Passed once")
    reconfigure(team, local_gate_cmd="false")
    assert team.refusal("board_merge", feature_id=feature_id)["code"] == "gate_failed"


def test_an_idle_team_runs_no_git(daemons, tmp_path):
    calls, wrapper = tmp_path / "calls", tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho >> {calls}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    team = daemons.team(coder=RUNS_THE_SPEC, env={"PATH": f"{wrapper.parent}:{os.environ['PATH']}"})
    offered(team, "Waiting for a person")
    blocked(team, "Blocked", "exit 1")
    sizes = []

    def quiet_for_two_seconds():
        sizes.append(calls.stat().st_size)
        return len(sizes) > 20 and sizes[-21] == sizes[-1]

    eventually(quiet_for_two_seconds, interval=0.1)
    assert sizes[-1] > 0


@pytest.mark.processes
def test_a_second_team_of_one_name_cannot_build_from_the_same_board(daemons):
    first = daemons.team("api", coder="true")
    twin = daemons.team("twin", repo=first.repo, coder="true", config={"identity": {"name": "api"}}, start=False)
    assert twin.launch().process.wait(timeout=60) == 1
    assert "another daemon builds from" in twin.log and "identity.name" in twin.log
    daemons.team("web", repo=first.repo, coder="true")
    first.kill()
    assert twin.start().ok("GET", "/healthz")["ok"]


def test_teams_take_turns_at_the_fleets_coder_slots_and_stop_at_its_budget(daemons, tmp_path):
    latch, shared = Latch(tmp_path), Shared(budget=Budget(tmp_path / "budget.sqlite3"))
    shared.set_limits(FleetLimits(max_coders=1, runs_per_day=3))
    coder = f'echo "$PROTOAGENT_FEATURE_TITLE" >> {tmp_path}/order; {latch.script}; {WRITES_A_FILE}'
    busy, other = (daemons.team(name, coder=coder, max_concurrent=4, shared=shared) for name in ("busy", "other"))
    busy.ready("b1")
    latch.reached()
    for team, title in ((busy, "b2"), (busy, "b3"), (other, "o1")):
        feature_id = team.ready(title)
        eventually(lambda team=team, it=feature_id: "waits its turn" in team.feature(it)["reason"])
    latch.open()

    other.reaches(feature_id, "in_review")
    warns(busy, "portfolio.budget.runs_per_day")
    assert (tmp_path / "order").read_text().split() == ["b1", "b2", "o1"]
