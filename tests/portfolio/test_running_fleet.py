"""`up --detach`, `up` on a running fleet, `status` and `stop`, as real commands on real processes."""

import json
import os
import re
import signal
import socket

import pytest

from tests.support.daemons import is_running, run_cli
from tests.support.repos import git, make_repo
from tests.support.teams import WRITES_A_FILE
from tests.support.waiting import eventually


@pytest.fixture
def cli(tmp_path):
    def run(*args, status=0, **env):
        done = run_cli(
            *args,
            env={"PROTOAGENT_HOME": str(tmp_path / "home"), "PYTEST_CURRENT_TEST": "", **env},
            cwd=tmp_path,
            fresh="--detach" in args,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    yield run
    run("stop")


def pids(status):
    return [status[part]["pid"] for part in ("pm", "team_host")]


def test_a_detached_fleet_ships_grows_and_stops(cli, tmp_path):
    api, web = make_repo(tmp_path / "api"), make_repo(tmp_path / "web", branch="trunk")
    options = ("--coder", WRITES_A_FILE, "--gate", "true", "--auto-merge", "--max-coders", 2)
    said = cli("up", "api", *options, "--port", 0, "--detach").stdout
    assert ["api", str(api), "local", "main", "true", "automatically"] in map(str.split, said.splitlines())
    assert "/#sign-in=" in said and cli("token").stdout.strip() not in said + (tmp_path / "home/daemon.log").read_text()
    log = tmp_path / "home/daemon.log"
    eventually(lambda: "Ctrl-C" in log.read_text())
    assert "listening" in log.read_text() and "#sign-in" not in log.read_text()
    cli("dispatch", "api", "A title", "A spec")

    said = cli("up", "web", "--port", 1, GITEA_TOKEN="only-in-this-shell").stdout
    assert "Added web." in said and "--port 1 has no effect" in said
    assert "GITEA_TOKEN" in said and "only-in-this-shell" not in said
    assert ["web", str(web), "local", "trunk", "none", "by", "hand"] in map(str.split, said.splitlines())

    eventually(lambda: git(api, "rev-list", "--count", "main") == "2")
    status = eventually(
        lambda: (it := json.loads(cli("status", "--json").stdout))["teams"][0]["counts"].get("done") and it
    )
    assert [(it["team"], it["state"]) for it in status["teams"]] == [("api", "running"), ("web", "running")]
    assert status["coders"] == {"in_use": 0, "waiting": 0, "max": 2}
    assert status["today"]["runs"] == {"used": 1, "budget": None}

    assert "Stopped the PM" in cli("stop").stdout
    assert not any(map(is_running, pids(status)))
    assert "Nothing is running" in cli("stop").stdout
    assert "`protoagent up` resumes it" in cli("status", status=1).stderr


def test_status_and_stop_find_the_teams_of_a_killed_pm(cli, tmp_path):
    make_repo(tmp_path / "api")
    cli("up", "api", "--port", 0, "--detach")
    pm, host = pids(json.loads(cli("status", "--json").stdout))
    os.kill(pm, signal.SIGKILL)
    eventually(lambda: not is_running(pm))
    done = cli("status", status=1)
    assert "The PM is not running" in done.stderr
    assert f"pid {host}" in done.stdout and re.search(r"^api +running ", done.stdout, re.MULTILINE)
    assert "Stopped the team host" in cli("stop").stdout
    assert not is_running(host)


def test_a_detached_up_that_fails_gives_the_cause_and_leaves_nothing(cli, tmp_path):
    make_repo(tmp_path / "api")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        [cause] = cli("up", "api", "--port", taken.getsockname()[1], "--detach", status=1).stderr.splitlines()
    assert cause.startswith("Cannot listen")
    status = json.loads(cli("status", "--json", status=1).stdout)
    assert (status["pm"], status["team_host"], status["teams"]) == (None, None, [])
