"""Each real agent, in the sandbox, with a scripted model."""

import psutil
import pytest

from tests.coders.agents import SANDBOXED, ends, log_of
from tests.coders.models import READ, WRITTEN
from tests.support.files import files_under
from tests.support.sandboxes import need_kind
from tests.support.teams import progress
from tests.support.waiting import eventually

GREETS = [("write", "hello.txt", "Hello\n"), ("run", "cp hello.txt copy.txt")]
PRICES = {"input": 1, "output": 10}


@pytest.mark.parametrize("kind", ["bubblewrap", "landlock"])
def test_a_feature_ships_with_its_cost_and_a_log_of_what_was_done(agent, daemons, kind):
    outside = agent.home / "outside.txt"
    agent.model.script = [*GREETS, ("write", str(outside), "Escaped\n")]
    options = {**SANDBOXED, "config": {"sandbox": {"kind": need_kind(kind)}}, "budget": {"usd_per_day": 5}}
    team = daemons.team(coder=agent.coder(prices=PRICES), auto_merge=True, **options)
    feature = ends(team, team.ready("Greet", "Write a greeting."))

    log = log_of(team)
    assert feature["board_state"] == "done", (feature, log)
    assert (team.repo / "hello.txt").read_text() == (team.repo / "copy.txt").read_text() == "Hello\n"
    assert not outside.exists()
    assert any(b"Write a greeting." in it.body for it in agent.server.requests)
    assert "hello.txt" in log and "cp hello.txt copy.txt" in log, log
    assert not any(it in log + team.log for it in ("Terminal", "Preparing file", "Traceback", *agent.model.keys)), log
    spend, requests = progress(team, feature["id"])["spend"], len(agent.model.keys)
    at_our_prices = requests * (READ * PRICES["input"] + WRITTEN * PRICES["output"]) / 1e6
    assert spend["cost_usd"] > 0 if agent.name == "claude" else spend["cost_usd"] == pytest.approx(at_our_prices)


def test_deny_holds_whatever_the_agents_own_settings_allow(agent, daemons):
    agent.allow_everything()
    agent.model.script = [("write", "hello.txt", "Hello\n"), ("run", "touch ran.txt")]
    team = daemons.team(coder=agent.coder(permissions="deny"), auto_merge=True, **SANDBOXED)
    feature = ends(team, team.ready("Greet"))
    assert feature["board_state"] == "blocked" and "changed nothing" in feature["reason"], (feature, log_of(team))
    assert "[denied]" in log_of(team)
    assert not [it for it in files_under(team.home) if it.name in ("hello.txt", "ran.txt")]


def test_ask_holds_and_a_refusal_does_not_end_the_work(agent, daemons):
    agent.allow_everything()
    agent.model.script = [("write", f"{name}.txt", "Text\n") for name in ("first", "refused", "last")]
    team = daemons.team(coder=agent.coder(permissions="ask"), auto_merge=True, **SANDBOXED)
    feature_id = team.ready("Greet")
    for name in ("first", "refused", "last"):
        (asked,) = eventually(lambda: team.ok("GET", "/api/approvals")["approvals"], 90, explain=lambda: log_of(team))
        assert f"{name}.txt" in asked["title"] and not list(team.home.glob(f"**/{name}.txt"))
        team.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {"allow": name != "refused"}})
    assert ends(team, feature_id)["board_state"] == "done", log_of(team)
    assert sorted(it.name for it in team.repo.glob("*.txt")) == ["first.txt", "last.txt"]


@pytest.mark.processes
def test_a_cancel_leaves_nothing_running_and_records_the_spend(agent, daemons):
    agent.model.script = [GREETS[0], ("run", "touch began; tail -f /dev/null")]
    team = daemons.team(coder=agent.coder(prices=PRICES), **SANDBOXED)
    feature_id = team.ready("Greet")
    eventually(lambda: list(team.home.glob("boards/*/workspaces/*/began")), 90, explain=lambda: log_of(team))
    daemon = psutil.Process(team.process.pid)

    def tails():
        return {it for it in psutil.process_iter(["name"]) if it.info["name"] == "tail"}

    eventually(lambda: tails() & set(daemon.children(recursive=True)))
    running = daemon.children(recursive=True)

    team.call("board_cancel_feature", feature_id=feature_id, reason="Not wanted.")
    assert eventually(lambda: progress(team, feature_id)["spend"]["cost_usd"]) > 0
    eventually(lambda: not any(it.is_running() and it.status() != psutil.STATUS_ZOMBIE for it in running))
    eventually(lambda: not [*team.home.glob("sandbox/jobs/*"), *team.home.glob("boards/*/workspaces/*")])
