"""A daemon that is asked to restart or stop itself."""

import signal

import pytest

from tests.support.repos import make_repo
from tests.support.restarts import restarting
from tests.support.sessions import signed_in
from tests.support.waiting import eventually

# Its stop hook holds the daemon between the request to restart and the restart.
SLOW_TO_STOP = """
import asyncio

def register(registry):
    async def linger():
        (registry.host.root / "lingering").touch()
        while not (registry.host.root / "go").exists():
            await asyncio.sleep(0.02)
        await asyncio.sleep(0.1)

    registry.stop_hooks.append(linger)
"""


def start(daemons, config=None, **options):
    return daemons.start("pm", config, process=True, forked=False, **options)


def restart(daemon):
    with restarting(daemon):
        assert daemon.call("restart_daemon")["restarts"] is True


def test_a_restart_keeps_the_process_the_port_and_the_config_file_and_reads_that_anew(daemons, tmp_path):
    (file := tmp_path / "other.yaml").write_text("identity: {name: before}")
    daemon = daemons.new("pm", command=("serve", "--config", file))
    daemon.port = 0
    daemon.start()
    url = daemon.url
    file.write_text("identity: {name: after}")
    restart(daemon)
    assert (daemon.url, daemon.ok("GET", "/healthz")["name"]) == (url, "after")
    (config,) = (it for it in daemon.call("check_setup")["findings"] if it["check"] == "config")
    assert config["detail"].endswith(str(file))
    assert daemon.call("stop_daemon") == {"name": "after", "restarts": False}
    assert daemon.process.wait(timeout=60) == 0


def test_sessions_outlast_a_restart_but_not_a_stop_or_a_new_token(daemons):
    daemon = start(daemons, {"auth": {"token": "first"}})
    browser, gone = signed_in(daemon), signed_in(daemon)
    cookies = dict(gone.cookies)
    gone.post("/console/sign-out")
    restart(daemon)
    assert browser.post("/api/tools/list_schedules", json={}).status_code == 200
    assert browser.post("/api/tools/list_schedules", json={}, headers={"X-Console-Key": "x"}).status_code == 403
    gone.cookies.update(cookies)
    assert gone.get("/api/tools").status_code == 401

    daemon.restart()
    assert browser.get("/api/tools").status_code == 401

    browser = signed_in(daemon)
    daemon.configure(daemon.config | {"auth": {"token": "second"}})
    restart(daemon)
    assert browser.get("/api/tools").status_code == 401


def test_a_restart_is_refused_while_the_config_would_stop_the_start(daemons):
    good = {"plugins": {"enabled": ["portfolio"]}}
    daemon = start(daemons, good)
    mistakes = {
        "portfolio.folow": {"portfolio": {"folow": True}},
        "netwrok": {"netwrok": {}},
        "no such plugin": {"plugins": {"enabled": ["portfoleo"]}},
        "needs a token": {"network": {"bind": "192.0.2.1"}},
    }
    for named, mistake in mistakes.items():
        daemon.configure(good | mistake)
        refusal = daemon.refusal("restart_daemon")["detail"]
        assert refusal.startswith("It was left running") and named in refusal


def test_a_stop_signal_calls_off_a_restart(daemons, tmp_path):
    (folder := tmp_path / "plugins" / "slow").mkdir(parents=True)
    (folder / "protoagent.plugin.yaml").write_text("id: slow\nversion: 1.0.0\n")
    (folder / "plugin.py").write_text(SLOW_TO_STOP)
    daemon = start(daemons, {"plugins": {"dir": str(folder.parent), "enabled": ["slow"]}})
    daemon.call("restart_daemon")
    eventually((daemon.home / "lingering").exists)
    daemon.process.send_signal(signal.SIGTERM)
    (daemon.home / "go").touch()
    assert daemon.process.wait(timeout=60) == 0


def test_a_restart_of_up_resumes_the_fleet_and_does_not_give_its_options_again(daemons, tmp_path):
    repos = [make_repo(tmp_path / name) for name in ("api", "web")]
    pm = daemons.start("pm", command=("up", *repos, "--coder", "echo done > DONE", "--gate", "false", "--auto-merge"))
    pm.call("portfolio_up", gate=["true"])
    pm.ok("DELETE", "/api/fleet/web")
    restart(pm)
    assert [it["board"] for it in pm.call("portfolio_boards")["boards"]] == ["api"]
    feature = pm.call("portfolio_dispatch", board="api", title="Finish", spec="Do it.")["feature"]["id"]
    asked = {"board": "api", "feature_id": feature}
    eventually(lambda: pm.call("portfolio_feature", **asked)["feature"]["board_state"] == "done", 60)

    pm.ok("DELETE", "/api/fleet/api")
    assert "There is no team to resume" in pm.refusal("restart_daemon")["detail"]


@pytest.mark.parametrize("tool", ["restart_daemon", "stop_daemon"])
def test_a_local_team_is_left_to_its_pm(daemons, tool):
    team = daemons.team()
    assert "from its PM's fleet" in team.refusal(tool)["detail"]
    assert not team.host.stopping and team.host.tools.get(tool).for_people
