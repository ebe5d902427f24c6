"""A PM's local teams in their team host, through real processes."""

import asyncio
import gc
import json
import logging
import os
import signal
import socket
import stat
import subprocess
import sys
import weakref
from pathlib import Path

import httpx
import psutil
import pytest

from protoagent.basics.errors import Conflict
from protoagent.daemon import hosted_team, team_host
from protoagent.daemon.hosted_team import HostedTeam
from protoagent.daemon.lifecycle import TeamSpec
from protoagent.fleet.host_process import find_team_host
from protoagent.instance.current import acting_as
from protoagent.instance.logs import route_logs
from protoagent.sdk import Fleet, NewMember, Shared, Slots, Wakeup, replace_file, run_command, running_daemon
from tests.support.daemons import is_running
from tests.support.repos import make_repo
from tests.support.waiting import eventually, stays

PROBE = '''
import os, sys

from protoagent.sdk import Model, NoArguments, environment

class Seen(Model):
    code: str
    variables: dict[str, str]

async def probe(_: NoArguments) -> Seen:
    """Say which code this is, and what it sees."""
    return Seen(code=CODE, variables={**os.environ, **environment()})

async def leave():
    sys.exit("This service gives up.")

def register(registry):
    registry.register_tool(probe)
    if CODE == "exits":
        registry.register_service("The leaver", leave)
'''


def probe_plugin(folder, code):
    """The config of a team that loads a plugin with the id `probe`."""
    (folder / code).mkdir(exist_ok=True)
    (folder / code / "protoagent.plugin.yaml").write_text("id: probe")
    (folder / code / "plugin.py").write_text(f"CODE = {code!r}\n{PROBE}")
    return {"plugins": {"dir": str(folder / code), "enabled": ["probe"]}}


def pm_of(daemons, *members, **options):
    pm = daemons.new("pm", process=True, **options)
    asyncio.run(Fleet(pm.home).add_members(members))
    return pm


def rows(pm):
    return {row["name"]: row for row in pm.ok("GET", "/api/fleet")["agents"][1:]}


def up(pm, *names, other_than=None):
    """The pid of the team host, once these teams are up in it."""

    def all_up():
        pids = {rows(pm)[name]["pid"] for name in names}
        return len(pids) == 1 and not pids & {None, other_than} and pids.pop()

    return eventually(all_up, explain=lambda: pm.log)


def token(pm, name):
    return next(
        it["token"] for it in json.loads((pm.home / "members.json").read_text())["members"] if it["name"] == name
    )


def ask(pm, name, method, path, as_team=None):
    url = running_daemon(pm.home / "members" / name).url
    headers = {"Authorization": f"Bearer {token(pm, as_team or name)}"}
    return httpx.request(method, url + path, headers=headers, trust_env=False)


def probe(pm, name):
    return ask(pm, name, "POST", "/api/tools/probe").json()


def log_of(pm, name):
    return (pm.home / "members" / name / "daemon.log").read_text()


def test_teams_outlive_a_killed_pm_come_back_with_their_host_and_stop_with_their_pm(daemons):
    pm = pm_of(daemons, *(NewMember(name, {}) for name in "abc")).start()
    host, before = up(pm, "a", "b", "c"), rows(pm)
    assert host != pm.process.pid and len({it["url"] for it in before.values()}) == 3
    assert ask(pm, "a", "GET", "/api/tools", as_team="b").status_code == 401
    assert "b is listening" in log_of(pm, "b") and "a is listening" not in log_of(pm, "b")

    pm.kill()
    assert ask(pm, "a", "GET", "/healthz").json()["name"] == "a"
    assert up(pm.start(), "a", "b", "c") == host and rows(pm) == before

    pm.ok("POST", "/api/fleet/c/stop")
    assert running_daemon(pm.home / "members" / "c") is None
    os.kill(host, signal.SIGKILL)
    host = up(pm, "a", "b", other_than=host)
    stays(lambda: not rows(pm)["c"]["running"], 0.3)
    assert pm.ok("POST", "/api/fleet/c/start")["agent"]["pid"] == host

    assert pm.stop() == 0
    assert not is_running(host) and not list(pm.home.glob("members/*/daemon.json"))


def test_a_broken_team_stops_no_other_and_is_tried_again_with_no_pm(daemons, tmp_path):
    board = {"plugins": {"enabled": ["project_board"]}, "project_board": {"repo": str(make_repo(tmp_path / "repo"))}}
    members = (
        NewMember("good", board),
        NewMember("bad", {"identiy": {}}),
        NewMember("exits", probe_plugin(tmp_path, "exits")),
    )
    pm = pm_of(daemons, *members).start()
    host = up(pm, "good", "exits")
    refusal = pm.request("POST", "/api/fleet/bad/start").json()
    assert refusal["code"] == "not_started" and "identiy is not a known key" in refusal["detail"]
    assert "identiy is not a known key" in log_of(pm, "bad").splitlines()[-1]
    eventually(lambda: "This service gives up." in log_of(pm, "exits"))
    assert "ERROR" not in log_of(pm, "good")
    assert list(asyncio.run(status_of(pm.home)).problems) == ["bad"]

    pm.kill()
    (pm.home / "members" / "bad" / "config.yaml").write_text("")
    assert eventually(lambda: running_daemon(pm.home / "members" / "bad")).pid == host


async def status_of(root):
    return await Fleet(root).members.host_status()


def test_each_team_has_its_own_key_and_a_host_with_an_old_environment_is_replaced(daemons, tmp_path):
    config = probe_plugin(tmp_path, "same")
    variables = {"heir": "OPENAI_API_KEY", "own": "OWN_KEY", "none": ""}
    members = [NewMember(name, config, key_variable=variable) for name, variable in variables.items()]
    keys = {"OPENAI_API_KEY": "key-of-the-pm", "OWN_KEY": "key-of-one-team"}
    pm = pm_of(daemons, *members, token="token-of-the-pm", env=keys).start()
    host = up(pm, *variables)
    secrets = {*keys.values(), pm.token, *(token(pm, name) for name in variables)}
    for name, variable in variables.items():
        seen = probe(pm, name)["variables"]
        assert seen.get("OPENAI_API_KEY") == keys.get(variable)
        assert secrets & set(seen.values()) == {token(pm, name), keys.get(variable)} - {None}
    outside = str(psutil.Process(host).cmdline())
    assert not [it for it in {*secrets, find_team_host(pm.home).secret} if it in outside]

    pm.kill()
    pm.env["SHLVL"] = "7"  # Another terminal is no reason to interrupt the builds.
    assert up(pm.start(), *variables) == host
    pm.kill()
    pm.env["OWN_KEY"] = "another-key"
    up(pm.start(), *variables, other_than=host)
    assert not is_running(host) and probe(pm, "own")["variables"]["OPENAI_API_KEY"] == "another-key"


def test_the_host_obeys_only_the_holder_of_its_secret(daemons):
    pm = pm_of(daemons, NewMember("a", {})).start()
    up(pm, "a")
    address = find_team_host(pm.home)
    assert stat.S_IMODE((pm.home / "team-host" / "host.json").stat().st_mode) == 0o600

    def first_line_after(secret):
        with socket.create_connection(("127.0.0.1", address.port), 30) as connection:
            connection.sendall(f"{secret}\n".encode())
            return connection.makefile().readline()

    assert first_line_after("x" * len(address.secret)) == ""
    assert json.loads(first_line_after(address.secret))["team"] == "a"


def test_teams_never_get_each_others_code_and_a_plugin_that_needs_a_process_says_so(daemons, tmp_path):
    flows = NewMember("flows", {"plugins": {"enabled": ["flows"]}})
    pm = pm_of(daemons, NewMember("a", probe_plugin(tmp_path, "one")), NewMember("b", {}), flows).start()
    up(pm, "a", "b", "flows")
    assert "The plugin flows did not load: It needs a process of its own" in log_of(pm, "flows")

    def restart_b():
        pm.ok("POST", "/api/fleet/b/stop")
        pm.ok("POST", "/api/fleet/b/start")

    Fleet(pm.home).members.write_config("b", probe_plugin(tmp_path, "two"))
    restart_b()
    assert probe(pm, "a")["code"] == "one" and probe(pm, "b")["code"] == "unknown_tool"
    assert "runs other code under the id probe" in log_of(pm, "b")
    pm.ok("POST", "/api/fleet/a/stop")
    restart_b()
    assert probe(pm, "b")["code"] == "two"


def test_a_member_that_runs_in_a_process_of_its_own_is_taken_over(daemons):
    pm = pm_of(daemons, NewMember("a", {}))
    workspace = pm.home / "members" / "a"
    env = {**os.environ, "PROTOAGENT_HOME": str(workspace)}
    with subprocess.Popen([sys.executable, "-P", "-m", "protoagent", "serve", "--port", "0"], env=env) as old:
        try:
            eventually(lambda: running_daemon(workspace), timeout=60)
            assert up(pm.start(), "a") != old.pid
            assert old.wait(timeout=30) == 0
        finally:
            old.kill()


async def test_a_host_that_is_given_no_team_exits(tmp_path, monkeypatch):
    monkeypatch.setattr(team_host, "UNUSED_S", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        await asyncio.wait_for(team_host.TeamHost(tmp_path, "secret").run(listener), 30)
        assert listener.fileno() == -1


async def test_a_team_that_keeps_failing_waits_longer_each_time(tmp_path, monkeypatch):
    waits = []

    class Impatient(Wakeup):
        async def wait(self, seconds=None):
            waits.append(seconds)
            await super().wait(0 if len(waits) < 7 else None)

    monkeypatch.setattr(hosted_team, "Wakeup", Impatient)
    (tmp_path / "config.yaml").write_text("identiy: {}")
    spec = TeamSpec(os.environ, 0, tmp_path / "daemon.log")
    team = hosted_team.HostedTeam(spec, tmp_path, Shared(), Slots(), lambda _: None)
    await asyncio.to_thread(eventually, lambda: len(waits) == 7)
    await team.stop()
    assert waits == [2, 4, 8, 16, 32, 60, 60]


async def test_a_dead_hosts_pid_is_neither_called_nor_signalled(tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander, socket.create_server(("127.0.0.1", 0)) as port:
        stale = {"pid": bystander.pid, "port": port.getsockname()[1], "secret": "old", "set_up": ""}
        replace_file(tmp_path / "team-host" / "host.json", json.dumps(stale).encode())
        members = Fleet(tmp_path).members
        assert await members.host_status() is None and not await members.stop_all()
    assert bystander.returncode == 0


def test_a_team_that_stops_ends_its_own_jobs_and_tasks_and_no_others(daemons, tmp_path):
    async def leave_behind(team):
        """A task that nobody waits for, whose job has a child outside its process group."""
        pid_file = tmp_path / team.name
        script = f"import os, time; os.fork() or (os.setsid(), open({str(pid_file)!r}, 'w').write(str(os.getpid())))"
        with acting_as(team.host.instance):
            argv = [sys.executable, "-c", f"{script}; time.sleep(600)"]
            task = asyncio.create_task(run_command(argv, cwd=tmp_path, env={}, timeout_s=600))
        return task, int(await asyncio.to_thread(eventually, lambda: pid_file.exists() and pid_file.read_text()))

    a, b = daemons.start("a"), daemons.start("b")
    (a_task, a_pid), (b_task, b_pid) = (daemons.loop.submit(leave_behind(it)).result() for it in (a, b))
    a.restart()
    eventually(lambda: not is_running(a_pid))
    assert a_task.cancelled() and not b_task.done() and is_running(b_pid)


async def test_a_team_that_cannot_even_log_why_it_failed_is_tried_again(tmp_path):
    (tmp_path / "config.yaml").write_text("no: [yaml")
    spec = TeamSpec(dict(os.environ), 0, Path("/dev/full"))
    route_logs(logging.lastResort)
    team = HostedTeam(spec, tmp_path, Shared(), Slots(1), lambda _: None)
    try:
        async with asyncio.timeout(20):
            with pytest.raises(Conflict, match=r"config\.yaml"):
                await team.started()
            (tmp_path / "config.yaml").write_text("{}")
            assert await team.started()
    finally:
        await team.stop()


async def test_the_host_frees_teams_that_have_stopped(tmp_path, monkeypatch, request):
    monkeypatch.setattr(team_host, "FEWEST_TO_FREE", 3)
    gc.disable()
    request.addfinalizer(gc.enable)
    host, stopped = team_host.TeamHost(tmp_path, "secret"), []
    for name in "abc":
        await host._start(name, 0, dict(os.environ))
        stopped.append(weakref.ref(host._teams[name]._host))
        await host._stop(name)
    assert [it() for it in stopped[:2]] == [None, None]
