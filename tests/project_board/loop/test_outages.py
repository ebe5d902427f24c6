"""A provider's trouble is not the feature's."""

from datetime import UTC, datetime, timedelta

import pytest

from protoagent.jobs.budget import Budget
from protoagent.jobs.limits import FleetLimits
from protoagent.jobs.outages import Outages
from protoagent.sdk import Shared
from tests.support.acp_agent import acp_coder
from tests.support.repos import commit
from tests.support.servers import Answer
from tests.support.teams import WRITES_A_FILE, events, lane, progress, runs, warnings
from tests.support.waiting import eventually

LIMITED = {"error": "Slow down.", "data": {"errorKind": "rate_limit"}}
BROKE = {
    "update": {"sessionUpdate": "session_info_update", "_meta": {"codex": {"threadStatus": {"type": "systemError"}}}}
}


@pytest.fixture
def outage(tmp_path):
    """It lasts while this file exists."""
    (file := tmp_path / "outage").touch()
    return file


def limited_coder(outage, *trouble, then=WRITES_A_FILE, **settings):
    return acp_coder({"given": str(outage), "then": trouble or [LIMITED]}, {"sh": then}, **settings)


def waits(team):
    return eventually(lambda: "Work goes on" in warnings(team) and warnings(team), explain=lambda: team.log)


def test_every_team_on_the_login_waits_says_so_once_and_goes_on_by_itself(daemons, outage, tmp_path):
    shared = Shared(budget=Budget(tmp_path / "budget.sqlite3"))
    shared.set_limits(FleetLimits(runs_per_day=6))
    coder = limited_coder(outage, retry_after_s=0.05)
    settings = {"shared": shared, "auto_merge": True, "local_gate_max": 0, "budget": {"runs_per_feature": 1}}
    first, second = (daemons.team(name, coder=coder, **settings) for name in ("first", "second"))
    other = daemons.team("other", coder=acp_coder({"sh": WRITES_A_FILE}), **settings)
    queued = [(first, first.ready(f"Feature {number}")) for number in range(4)]
    eventually(lambda: events(*queued[0]).count("coder_ended") >= 3)
    queued.append((second, second.ready("Feature")))

    assert waits(first) == waits(second) and "coder is rate limited (Slow down." in waits(first)
    other.reaches(other.ready("Unaffected"), "done")
    assert [lane(*it) for it in queued[:4]] == ["in_progress", "ready", "ready", "ready"]
    outage.unlink()
    for team, feature_id in queued:
        assert team.reaches(feature_id, "done")["attempts"] == [1] and runs(team, feature_id) == 1
    assert (first.log + second.log).count("is rate limited (") == 1 and "limited" not in warnings(first) + warnings(
        second
    )


def test_nothing_is_tried_before_the_reset_unless_a_person_asks(daemons, outage):
    resets = datetime.now(UTC) + timedelta(hours=3)
    quota = {"pools": [{"meters": [{"resetsAt": resets.isoformat()}]}]}
    coder = limited_coder(outage, {"notify": "quota/status_update", "params": quota}, LIMITED, retry_after_s=0.01)
    shared = Shared()
    first, second = (daemons.team(name, coder=coder, shared=shared) for name in ("first", "second"))
    begun = first.ready("Begun")
    assert "usage limit" in waits(first) and f"{resets:%H:%M} UTC" in waits(first)
    queued = second.ready("Queued")
    waits(second)
    assert (events(first, begun).count("coder_started"), lane(second, queued)) == (1, "ready")
    outage.unlink()
    first.call("board_resume")
    first.reaches(begun, "in_review"), second.reaches(queued, "in_review")


def test_work_that_was_begun_outlasts_a_restart_and_is_never_offered_in_part(daemons, outage):
    half = [{"sh": "echo one > first.txt"}, BROKE, {"stop": "end_turn"}]
    team = daemons.team(coder=limited_coder(outage, *half, then="cat > brief.txt"), auto_merge=True)
    feature_id = team.ready("Two files")
    waits(team)
    assert lane(team, feature_id) == "in_progress"
    outage.unlink()
    team.restart().reaches(feature_id, "done")
    assert (team.repo / "first.txt").exists() and "was interrupted" in (team.repo / "brief.txt").read_text()


def test_a_conflict_that_an_outage_interrupts_is_still_resolved(daemons, outage):
    outage.unlink()
    script = "if grep -qs '<<<<' a.txt; then echo both > a.txt; else echo mine > a.txt; fi"
    team = daemons.team(coder=limited_coder(outage, then=script), conflict_fix_max=1)
    feature_id = team.reaches(team.ready("Mine"), "in_review")["id"]
    outage.touch()
    commit(team.repo, {"a.txt": "theirs\n"})
    team.refusal("board_merge", feature_id=feature_id)
    waits(team)
    outage.unlink()
    team.call("board_resume")
    team.reaches(feature_id, "in_review")
    team.call("board_merge", feature_id=feature_id)
    assert (team.repo / "a.txt").read_text() == "both\n"


def test_an_unexplained_error_that_keeps_costing_tokens_runs_out_of_runs(daemons, outage):
    coder = limited_coder(outage, {"tokens": 500}, BROKE, {"stop": "end_turn"}, retry_after_s=0.01)
    team = daemons.team(coder=coder, budget={"runs_per_feature": 2})
    assert "runs_per_feature (2 of 2)" in team.reaches(team.ready("Poison"), "blocked")["reason"]


def test_the_fallback_takes_over_the_begun_work_and_hands_back(daemons, outage):
    first = limited_coder(outage, {"sh": "echo begun > begun.txt"}, LIMITED, then="echo first > second.txt")
    delegates = [{"name": "coder", **first}, {"name": "spare", **acp_coder({"sh": "cp begun.txt spare.txt"})}]
    team = daemons.team(config={"delegates": delegates}, fallback_coder="spare", auto_merge=True)
    team.reaches(team.ready("One"), "done")
    assert (team.repo / "spare.txt").read_text() == "begun\n"
    outage.unlink()
    team.call("board_resume")
    team.reaches(team.ready("Two"), "done")
    assert (team.repo / "second.txt").read_text() == "first\n"


def test_a_reviewers_outage_neither_blocks_nor_approves(daemons, server, outage):
    verdict = {"choices": [{"message": {"content": "VERDICT: APPROVE"}, "finish_reason": "stop"}]}
    model = server(lambda _: Answer({"error": {"message": "No."}}, 402) if outage.exists() else Answer(verdict))
    delegates = [
        {"name": "coder", **acp_coder({"sh": WRITES_A_FILE})},
        {"name": "reader", "type": "openai", "url": model.url, "model": "m", "retry_after_s": 0.05},
    ]
    team = daemons.team(config={"delegates": delegates}, reviewer="reader")
    feature_id = team.ready("Read")
    eventually(lambda: "reader has no credit left" in team.feature(feature_id)["reason"])
    assert lane(team, feature_id) == "in_progress"
    outage.unlink()
    team.reaches(feature_id, "in_review")


def test_a_cancelled_runs_spend_is_recorded(daemons, tmp_path):
    team = daemons.team(
        coder=acp_coder({"cost": 0.5}, {"tokens": 70}, {"sh": f"touch {tmp_path}/began"}, {"sleep": 60})
    )
    feature_id = team.ready("Long")
    eventually((tmp_path / "began").exists)
    team.call("board_cancel_feature", feature_id=feature_id, reason="No.")
    [run] = eventually(lambda: [it for it in progress(team, feature_id)["gens"] if it["ended"]])
    assert (run["failure"], run["tokens"], run["cost_usd"]) == ("was stopped", 70, 0.5)


@pytest.mark.parametrize(("coder", "mend"), [("true", "usd_per_run"), (acp_coder(preset="codex"), "prices")])
def test_a_dollar_budget_that_nothing_can_measure_stops_the_start(daemons, coder, mend):
    with pytest.raises(Exception, match=f"usd_per_day cannot be kept.*{mend}"):
        daemons.team(coder=coder, budget={"usd_per_day": 5})


@pytest.mark.parametrize(
    ("settings", "notice"),
    [
        ({}, "usd_per_day cannot be kept"),
        ({"prices": {"input": 2, "output": 9}}, "usd_per_day (2 of 1)"),
        ({"usd_per_run": 3}, "usd_per_day (3 of 1)"),
    ],
)
def test_an_agent_that_reports_no_dollars_cannot_run_past_a_dollar_budget(daemons, settings, notice):
    coder = acp_coder({"tokens": 1_000_000}, {"sh": WRITES_A_FILE}, **settings)
    team = daemons.team(coder=coder, budget={"usd_per_day": 1})
    team.reaches(team.ready("First"), "in_review")
    second = team.ready("Second")
    eventually(lambda: notice in warnings(team), explain=lambda: warnings(team))
    assert lane(team, second) == "ready"


async def test_the_wait_doubles_once_for_each_try_and_ignores_a_reset_that_cannot_be(monkeypatch):
    now, outages = [datetime(2030, 1, 1, tzinfo=UTC)], Outages()
    monkeypatch.setattr("protoagent.jobs.outages.utc_now", lambda: now[0])
    waited = []
    for resets in (None, now[0] - timedelta(1), now[0] + timedelta(999), None, None, None, None):
        began = now[0]
        for _ in range(4):
            outages.report("login", "It is limited.", 30, resets)
        outages.ended("login")
        while outages.must_wait("login"):
            now[0] += timedelta(seconds=10)
        waited.append((now[0] - began).seconds)
    assert waited == [30, 60, 120, 240, 480, 900, 900]
