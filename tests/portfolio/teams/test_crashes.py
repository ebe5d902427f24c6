import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import filelock
import psutil
import pytest

from protoagent.basics.concurrency import Signal
from protoagent.fleet import members
from tests.support.daemons import is_running
from tests.support.servers import Answer
from tests.support.spawned import answers, drain, edit_record, kept, row, send, spin_up, workspace
from tests.support.waiting import eventually


def kill_when(pm, moment, tool, **arguments):
    with ThreadPoolExecutor() as pool:
        pool.submit(pm.call, tool, **arguments)
        eventually(moment, interval=0.0005)
        pm.kill()


def daemons_in(folder):
    found = psutil.process_iter(["environ"])
    return [it.pid for it in found if (it.info["environ"] or {}).get("PROTOAGENT_HOME") == str(folder)]


def test_a_killed_pm_finds_its_teams_and_restarts_the_dead(daemons, repo):
    pm = daemons.pm()
    for name in ("alive", "dead"):
        spin_up(pm, name, repo)
    feature, alive, dead = send(pm, "dead"), row(pm, "alive")["pid"], row(pm, "dead")["pid"]
    pm.kill()
    os.kill(dead, signal.SIGKILL)
    pm.start()
    assert feature in kept(pm)["dead"]
    eventually(lambda: answers(pm, "dead"))
    assert row(pm, "alive")["pid"] == alive
    assert [it["id"] for it in pm.call("portfolio_board_read", board="dead")["features"]] == [feature]
    pm.call("portfolio_teardown_team", name="alive")
    assert not is_running(alive)


async def test_a_member_that_keeps_failing_waits_longer_each_time(tmp_path, monkeypatch):
    fleet, now, starts = members.Members(tmp_path, Signal()), [0], []
    (member,) = await fleet.add([members.NewMember("broken", {})])

    async def fail(_):
        starts.append(now[0])
        fleet._lives["broken"].last_start = now[0]

    fleet._lives["broken"].wanted = True
    monkeypatch.setattr(fleet, "_ensure_running", fail)
    monkeypatch.setattr(members, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    for now[0] in range(200):
        await fleet._revive(member)
    assert starts == [0, 2, 6, 14, 30, 62, 122, 182]


def test_a_crashed_team_comes_back_with_its_board(pm, name, repo):
    spin_up(pm, name, repo)
    feature = send(pm, name)
    for _ in range(2):
        pid = row(pm, name)["pid"]
        os.kill(pid, signal.SIGKILL)
        eventually(lambda pid=pid: row(pm, name)["pid"] not in (None, pid) and answers(pm, name))
    assert feature in kept(pm)[name]


@pytest.mark.parametrize("lock_is_held", [False, True])
async def test_a_reused_pid_is_never_signalled(tmp_path, monkeypatch, lock_is_held):
    monkeypatch.setattr(members, "STOP_TIMEOUT_S", 0.1)
    fleet = members.Members(tmp_path, Signal())
    await fleet.add([members.NewMember("team", {})])
    lock = filelock.FileLock(fleet.workspace("team") / ("daemon.lock" if lock_is_held else "other.lock"))
    with lock, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (fleet.workspace("team") / "daemon.json").write_text(json.dumps({"pid": bystander.pid, "url": ""}))
        await fleet.stop("team")
    assert bystander.returncode == 0


@pytest.mark.parametrize("step", ["portfolio_teams.json", "members/t/config.yaml", "members/t/daemon.log"])
def test_a_spin_up_that_is_cut_short_is_finished_or_rolled_back(daemons, repo, step):
    pm = daemons.pm()
    kill_when(pm, (pm.home / step).exists, "portfolio_spinup_team", name="t", repo=str(repo))
    pm.start()
    whole = bool(pm.call("portfolio_teams")["teams"])
    assert answers(pm, "t") == workspace(pm, "t").exists() == whole
    assert spin_up(pm, "t", repo)["created"] != whole
    eventually(lambda: daemons_in(workspace(pm, "t")) == [row(pm, "t")["pid"]])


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
    assert not workspace(pm, "t").exists() and not daemons_in(workspace(pm, "t"))


def test_a_disposal_is_called_off_by_a_feature_that_came_after_the_decision(daemons, repo):
    pm = daemons.pm()
    spin_up(pm, "t", repo)
    feature = send(pm, "t")
    pm.kill()
    edit_record(pm, disposal="if_drained")
    pm.start()
    assert answers(pm, "t") and feature in kept(pm)["t"]


def test_a_team_follows_its_pm_to_a_new_gateway(daemons, repo, server):
    old, new = (server(lambda _: Answer({"data": []})) for _ in range(2))
    pm = daemons.pm(config={"model": {"api_base": old.url}})
    spin_up(pm, "t", repo)
    pm.configure({**pm.config, "model": {"api_base": new.url}})
    pm.restart()
    assert f"api_base: {new.url}\n" in (workspace(pm, "t") / "config.yaml").read_text()


def test_a_broken_record_is_named_and_left_alone(daemons, repo):
    pm = daemons.pm()
    (pm.home / "portfolio_teams.json").write_text("{broken")
    pm.restart()
    assert "portfolio_teams.json" in pm.refusal("portfolio_spinup_team", name="t", repo=str(repo))["detail"]
    assert (pm.home / "portfolio_teams.json").read_text() == "{broken"
