import json
import os
import re
import signal
import socket
import subprocess

import psutil
import pytest

from protoagent.fleet.host_process import find_team_host
from tests.support.daemons import PROTOAGENT, is_running, run_cli
from tests.support.portfolio import hold
from tests.support.repos import git, make_repo
from tests.support.waiting import eventually

CODER = 'cat > "$PROTOAGENT_FEATURE_ID.md"'


def members(pm):
    return {it["name"]: it["pid"] for it in pm.ok("GET", "/api/fleet")["agents"][1:]}


def test_up_ships_a_chain_and_resumes_with_the_options_it_had(daemons, tmp_path):
    api, web = make_repo(tmp_path / "Café API", branch="master"), make_repo(tmp_path / "web")
    options = (
        "--coder",
        CODER,
        "--gate",
        "false",
        "--gate",
        "Cafe-API=true",
        "--gate",
        "web=ls bd-*.md",
        "--auto-merge",
    )
    pm = daemons.start("pm", command=("up", api, web, *options))
    pm.call("portfolio_pause", boards="web")
    first = pm.call("portfolio_dispatch", board="Cafe-API", title="First", spec="S")["feature"]["id"]
    hold(pm, "second", first, board="web", on="Cafe-API")
    eventually(lambda: pm.call("portfolio_rollup")["totals"] == {"ready": 1, "done": 1}, explain=lambda: pm.log)
    pids = members(pm)
    assert pm.stop(signal.SIGINT) == 0
    assert not any(map(is_running, pids.values()))

    pm.command = ("up",)
    pm.start().call("portfolio_resume")
    eventually(lambda: pm.call("portfolio_rollup")["totals"] == {"done": 2}, explain=lambda: pm.log)
    assert list(members(pm)) == ["Cafe-API", "web"]
    [brief] = web.glob("bd-*.md")
    assert f"merge commit {git(api, 'rev-parse', 'master')}" in brief.read_text()


def test_teams_outlive_a_killed_pm_and_are_found_again(daemons, tmp_path):
    pm = daemons.start("pm", command=("up", make_repo(tmp_path / "a" / "app"), make_repo(tmp_path / "b" / "app")))
    pids = members(pm)
    assert list(pids) == ["app", "app-2"]
    pm.kill()
    assert members(pm.start()) == pids
    pm.stop()
    assert not any(map(is_running, pids.values()))


def test_up_names_what_is_wrong_and_starts_nothing(tmp_path):
    repo = make_repo(tmp_path / "repo", {"src/a.py": ""})
    (tmp_path / "plain").mkdir()
    (tmp_path / "empty").mkdir()
    git(tmp_path / "empty", "init", "-q")
    for args, cause in (
        ((tmp_path / "plain",), "git init"),
        ((tmp_path / "empty",), "no commit"),
        ((), "name a repo"),
        ((repo / "src",), "inside the repository"),
        ((repo, "--gate", "rpeo=true"), "rpeo is not one of these teams (repo)"),
        ((repo, "--coder", "no-such-coder --fast"), "no-such-coder"),
    ):
        done = run_cli("up", *args, "--port", 0, env={"PROTOAGENT_HOME": str(tmp_path / "home")})
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1) and cause in done.stderr
        assert not list(tmp_path.glob("home/members/*")) and not find_team_host(tmp_path / "home")
    assert json.loads((tmp_path / "home" / "members.json").read_text())["members"] == []


def test_an_up_that_fails_forgets_the_teams_that_it_added(daemons, tmp_path):
    first, second = make_repo(tmp_path / "first"), make_repo(tmp_path / "second")
    pm = daemons.new("pm", command=("up", second))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert run_cli("up", first, "--port", taken.getsockname()[1], env=pm.env).returncode == 1
    assert list(members(pm.start())) == ["second"]


def test_up_warns_of_a_coder_or_gate_that_a_checkout_will_lack(daemons, tmp_path):
    bad, good = make_repo(tmp_path / "bad"), make_repo(tmp_path / "good", {"build.sh": ""})
    options = ("--coder", "./build.sh", "--gate", "bad=pytset -q", "--gate", "good=cd . && true")
    pm = daemons.start("pm", command=("up", bad, good, *options))
    eventually(lambda: "Ctrl-C" in pm.log)
    pm.stop()
    assert re.findall(r"Warning: the (\w+) of (\w+)", pm.log) == [("coder", "bad"), ("gate", "bad")]


def test_the_demo_merges_both_features_and_leaves_nothing(tmp_path):
    done = run_cli("demo", "--exit", "--port", 0, env={"TMPDIR": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    assert "coder is a script" in done.stdout
    assert re.findall(r"^(\w+) +merged ", done.stdout, re.MULTILINE) == ["api", "web"]
    pids = [int(pid) for pid in re.findall(r"127\.0\.0\.1:\d+ +(\d+)", done.stdout)]
    assert len(pids) == 3 and len(set(pids)) == 2 and not any(map(is_running, pids))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("moment", "status"), [("Claimed", 130), ("still running", 0)])
def test_ctrl_c_leaves_no_process_behind(tmp_path, moment, status):
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    argv = [*PROTOAGENT, "demo", "--port", "0"]
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True) as demo:
        assert any(moment in line for line in demo.stdout)
        started = [child.pid for child in psutil.Process(demo.pid).children(recursive=True)]
        os.killpg(demo.pid, signal.SIGINT)
        assert demo.wait(60) == status
    assert len(started) >= 2 and not any(map(is_running, started))
    assert list(tmp_path.iterdir()) == []


def test_the_demo_waits_out_a_restart_and_ends_at_a_stop(tmp_path):
    def ask(tool):
        [home] = tmp_path.glob("protoagent-demo-*/pm")
        assert run_cli("call", tool, env={"PROTOAGENT_HOME": str(home)}).returncode == 0

    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([*PROTOAGENT, "demo", "--port", "0"], env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            assert any("Claimed" in line for line in demo.stdout)
            ask("restart_daemon")
            assert any("still running" in line for line in demo.stdout)
            ask("stop_daemon")
            assert demo.wait(60) == 0
        finally:
            demo.terminate()
    assert list(tmp_path.iterdir()) == []
