import asyncio
import json
from pathlib import Path

import pytest

from protoagent.sdk import Fleet, NewMember
from tests.support.daemons import run_cli
from tests.support.github import GitHubRepo
from tests.support.servers import Answer
from tests.support.spawned import spin_up


def examine(daemon, **env):
    done = run_cli("doctor", "--json", env={**daemon.env, **env})
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1) and "Traceback" not in done.stderr
    failed = {it["check"]: it["detail"] for it in report["findings"] if it["status"] == "failed"}
    assert report["ok"] == (not failed)
    return {it["check"] for it in report["findings"] if it["status"] == "ok"}, failed


def test_a_sound_set_up_passes_with_no_daemon_and_nothing_is_run_or_written(daemons, server, tmp_path):
    gateway = server(lambda _: Answer({"data": []}))
    ran = f"touch {tmp_path}/ran"
    team = daemons.team(coder=ran, local_gate_cmd=ran, config={"model": {"api_base": gateway.url}}, start=False)
    before = set(tmp_path.rglob("*"))
    passed, failed = examine(team, OPENAI_API_KEY="sk-a-key")
    assert passed >= {"git", "instance root", "config", "gateway", "repo", "board file", "coder", "gate"}
    assert not failed and set(tmp_path.rglob("*")) == before
    assert gateway.requests[0].headers["authorization"] == "Bearer sk-a-key"


def test_every_failure_is_reported_in_one_run(daemons, server, tmp_path):
    gateway = server(lambda _: Answer({}, 401))
    (tmp_path / "plain/.beads").mkdir(parents=True)
    (tmp_path / "plain/.beads/issues.jsonl").write_text("<<<<<<< HEAD\n")
    team = daemons.team(
        repo=tmp_path / "plain",
        coder={"type": "command", "command": "no-such-coder"},
        local_gate_cmd="no-such-gate --all",
        config={"model": {"api_base": gateway.url}},
        start=False,
    )
    _, failed = examine(team, OPENAI_API_KEY="sk-a-key")
    mends = {
        "gateway": "set OPENAI_API_KEY",
        "board file": "Line 1",
        "coder": "install it",
        "repo": "git init",
        "gate": "no-such-gate is not on PATH",
    }
    assert failed.keys() == mends.keys()
    assert all(mend in failed[check] for check, mend in mends.items()), failed


@pytest.mark.parametrize(
    ("config", "check"),
    [
        ({"plugin": {}}, "config"),
        ({"network": {"bind": "0.0.0.0"}}, "config"),
        ({"plugins": {"enabled": ["portfolio"]}, "portfolio": {"team_template": "gone.yaml"}}, "team template"),
        ({"plugins": {"enabled": ["project_board"]}, "project_board": {"local_gate_cmd": "echo '"}}, "gate"),
        ({"plugins": {"enabled": ["delegates"]}, "delegates": [{"name": "coder"}]}, "delegates"),
        ({"plugins": {"enabled": ["flows"]}, "flows": {"bogus": 1}}, "flows"),
        ({"plugins": {"enabled": ["forges"]}, "forges": {"bogus": 1}}, "forges"),
    ],
)
def test_a_mistake_in_the_config_fails_its_check(daemons, config, check):
    assert list(examine(daemons.new("it", config))[1]) == [check]


def test_a_section_that_no_check_reads_is_not_passed_in_silence(daemons):
    config = {"plugins": {"dir": str(Path(__file__).parents[2] / "examples"), "enabled": ["hello"]}, "hello": {"x": 1}}
    report = json.loads(run_cli("doctor", "--json", env=daemons.new("it", config).env).stdout)
    assert [it["status"] for it in report["findings"] if "hello section was not checked" in it["detail"]] == ["note"]


def test_a_dollar_budget_that_nothing_measures_fails(daemons):
    team = daemons.team(coder="true", budget={"usd_per_day": 5}, start=False)
    assert "coder reports no cost, so project_board.budget.usd_per_day" in examine(team)[1]["budget"]


def test_a_hosted_forge_needs_a_token_that_it_takes(daemons, server, tmp_path):
    hosted = GitHubRepo(server, tmp_path / "hosted")
    team = daemons.team(repo=hosted.checkout, config={"forges": hosted.settings()}, start=False)
    assert "set GITHUB_TOKEN" in examine(team)[1]["forge"]
    assert "401" in examine(team, GITHUB_TOKEN="a-wrong-token")[1]["forge"]
    assert "forge" in examine(team, **hosted.env)[0]


def test_an_old_git_and_an_unusable_root_fail(daemons, tmp_path):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.20.1\n")
    (tmp_path / "git").chmod(0o755)
    _, failed = examine(daemons.new("it"), PATH=str(tmp_path), PROTOAGENT_HOME=str(tmp_path / "git/home"))
    assert list(failed) == ["git", "instance root"] and "2.38" in failed["git"]


def test_a_running_pms_boards_and_teams_are_checked(daemons):
    remote = daemons.team("remote")
    pm = daemons.pm(remote, token="the-pms-token")
    spin_up(pm, "local", remote.repo)
    passed, failed = examine(pm)
    assert passed >= {"daemon", "board remote", "team local", "local: repo"} and not failed
    remote.stop()
    pm.ok("POST", "/api/fleet/local/stop")
    assert examine(pm)[1].keys() == {"board remote", "board local", "team local"}
    assert list(examine(pm, A2A_AUTH_TOKEN="another")[1]) == ["daemon"]


def test_a_large_fleets_report_counts_what_passed_and_groups_what_did_not(daemons):
    pm = daemons.new("pm")
    configs = [{}] * 200 + [{"identiti": {}}]
    asyncio.run(Fleet(pm.home).add_members([NewMember(f"t{n}", config) for n, config in enumerate(configs)]))
    done = run_cli("doctor", env=pm.env)
    assert done.returncode == 1 and len(done.stdout.splitlines()) < 6
    assert "t200: config" in done.stdout and "203 checks passed" in done.stdout


def test_anyones_plugin_can_add_checks(daemons, tmp_path):
    (tmp_path / "own/lamp").mkdir(parents=True)
    (tmp_path / "own/lamp/protoagent.plugin.yaml").write_text("id: lamp\nchecks: 'care:checks'\n")
    (tmp_path / "own/lamp/care.py").write_text(
        "from protoagent.sdk import Finding\n"
        "async def checks(subject):\n    yield Finding('bulb', 'ok', 'It is lit.')\n    1 / 0\n"
    )
    passed, failed = examine(daemons.new("it", {"plugins": {"dir": str(tmp_path / "own"), "enabled": ["lamp"]}}))
    assert "bulb" in passed and "ZeroDivisionError" in failed["lamp"]
