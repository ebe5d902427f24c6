import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import filelock
import pytest
import yaml

from protoagent.basics.concurrency import Signal
from protoagent.fleet import members
from protoagent.instance.lock import is_held
from tests.support.servers import Answer
from tests.support.spawned import answers, drain, edit_record, kept, listens, row, send, spin_up, workspace
from tests.support.waiting import eventually


def kill_when(pm, moment, tool, **arguments):
    with ThreadPoolExecutor() as pool:
        pool.submit(pm.call, tool, **arguments)
        eventually(moment, interval=0.0005)
        pm.kill()


def hosted(pm):
    return {it["team"]: it["state"] for it in pm.call("portfolio_status")["teams"]}


@pytest.mark.processes
@pytest.mark.parametrize("host_dies", [False, True])
def test_a_killed_pm_finds_its_teams_and_restarts_the_dead(daemons, repo, host_dies):
    pm = daemons.pm()
    for name in ("idle", "busy"):
        spin_up(pm, name, repo)
    feature, host = send(pm, "busy"), row(pm, "busy")["pid"]
    pm.kill()
    if host_dies:
        os.kill(host, signal.SIGKILL)
    pm.start()
    assert feature in kept(pm)["busy"]
    eventually(lambda: answers(pm, "busy") and answers(pm, "idle"))
    assert (row(pm, "idle")["pid"] != host) == host_dies
    assert [it["id"] for it in pm.call("portfolio_board_read", board="busy")["features"]] == [feature]
    url = row(pm, "idle")["url"]
    pm.call("portfolio_teardown_team", name="idle")
    assert not listens(url) and answers(pm, "busy")


def test_a_crashed_team_comes_back_with_its_board(pm, name, repo):
    spin_up(pm, name, repo)
    feature = send(pm, name)
    for _ in range(2):
        pid = row(pm, name)["pid"]
        os.kill(pid, signal.SIGKILL)
        eventually(lambda pid=pid: row(pm, name)["pid"] not in (None, pid) and answers(pm, name))
    assert feature in kept(pm)[name]


@pytest.mark.parametrize("lock_is_held", [False, True])
async def test_a_reused_pid_is_never_signalled(tmp_path, lock_is_held):
    fleet = members.Members(tmp_path, Signal())
    await fleet.add([members.NewMember("team", {})])
    lock = filelock.FileLock(fleet.workspace("team") / ("daemon.lock" if lock_is_held else "other.lock"))
    with lock, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (fleet.workspace("team") / "daemon.json").write_text(json.dumps({"pid": bystander.pid, "url": ""}))
        await fleet.stop("team")
    assert bystander.returncode == 0


@pytest.mark.processes
@pytest.mark.parametrize("step", ["portfolio_teams.json", "members/t/config.yaml", "members/t/daemon.log"])
def test_a_spin_up_that_is_cut_short_is_finished_or_rolled_back(daemons, repo, step):
    pm = daemons.pm()
    kill_when(pm, (pm.home / step).exists, "portfolio_spinup_team", name="t", repo=str(repo))
    pm.start()
    whole = bool(pm.call("portfolio_teams")["teams"])
    assert answers(pm, "t") == workspace(pm, "t").exists() == whole
    assert spin_up(pm, "t", repo)["created"] != whole
    assert hosted(pm) == {"t": "running"}


@pytest.mark.processes
@pytest.mark.parametrize("step", ["intent", "*/issues.jsonl", "*/board.json", "*/workspace"])
def test_a_disposal_that_is_cut_short_is_finished(daemons, repo, step):
    pm = daemons.pm()
    spin_up(pm, "t", repo)
    drain(pm, "t")
    if step == "intent":
        pm.kill()
        edit_record(pm, disposal="if_drained")
    else:
        kill_when(pm, lambda: list(pm.home.glob(f"portfolio_archive/{step}")), "portfolio_autodispose")
    pm.start()
    assert pm.call("portfolio_teams")["teams"] == pm.call("portfolio_boards")["boards"] == []
    (archive,) = (pm.home / "portfolio_archive").iterdir()
    assert {it.name for it in archive.iterdir()} >= {"board.json", "issues.jsonl", "workspace"}
    assert not workspace(pm, "t").exists() and not is_held(archive / "workspace")


@pytest.mark.processes
def test_a_disposal_is_called_off_by_a_feature_that_came_after_the_decision(daemons, repo):
    pm = daemons.pm()
    spin_up(pm, "t", repo)
    feature = send(pm, "t")
    pm.kill()
    edit_record(pm, disposal="if_drained")
    pm.start()
    assert answers(pm, "t") and feature in kept(pm)["t"]


def test_a_team_follows_its_pm_to_a_new_gateway(daemons, repo, server, tmp_path):
    old, new = (server(lambda _: Answer({"data": []})) for _ in range(2))
    before = {"api_base": old.url, "name": "a", "headers": {"api-key": "for-the-old"}, "query": {"v": "1"}}
    after = {"api_base": new.url, "name": "b", "headers_env": {"x-key": "NEW_KEY"}}
    own = {"extra_body": {"seed": 1}, "max_steps": 3}
    (tmp_path / "t.yaml").write_text(yaml.safe_dump({"model": own}))
    pm = daemons.pm(config={"model": before | {"extra_body": {"top_k": 3}}})

    def model():
        return yaml.safe_load((workspace(pm, "t") / "config.yaml").read_text())["model"]

    spin_up(pm, "t", repo, template=str(tmp_path / "t.yaml"))
    assert model() == before | own
    assert (old.requests[0].path, old.requests[0].headers["api-key"]) == ("/models?v=1", "for-the-old")
    pm.config["model"] = after
    pm.configure(pm.config)
    pm.restart()
    assert model() == after | own


def test_a_broken_record_is_named_and_left_alone(daemons, repo):
    pm = daemons.pm()
    (pm.home / "portfolio_teams.json").write_text("{broken")
    pm.restart()
    assert "portfolio_teams.json" in pm.refusal("portfolio_spinup_team", name="t", repo=str(repo))["detail"]
    assert (pm.home / "portfolio_teams.json").read_text() == "{broken"
