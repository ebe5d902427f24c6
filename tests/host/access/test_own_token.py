"""The token that `up` makes, and where commands send it."""

import json
import os
import re
import socket
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from protoagent.basics.errors import ConfigError, PeerError, StorageError
from protoagent.config.cascade import load_config
from protoagent.instance.client import Client
from protoagent.instance.paths import make_private
from protoagent.instance.tokens import RunningToken, ensure_token, sharing_token
from tests.support.daemons import PROTOAGENT, run_cli
from tests.support.files import files_holding
from tests.support.repos import make_repo
from tests.support.servers import Answer
from tests.support.waiting import eventually

LINK = r"(http://\S+)/#sign-in=(\w+)"


def as_a_stranger(url):
    return httpx.get(f"{url}/api/tools", trust_env=False).status_code


def signs_in(url, code):
    return httpx.post(f"{url}/console/sign-in", json={"code": code}, trust_env=False).is_success


def printed(daemon, *args):
    done = run_cli(*args, env=daemon.env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOAGENT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_up_makes_a_lasting_token_that_commands_find_and_that_no_output_holds(daemons, tmp_path):
    pm = daemons.start("pm", command=("up", make_repo(tmp_path / "api")))
    assert as_a_stranger(pm.url) == 401
    token = printed(pm, "token").strip()
    assert token == pm.token and (mode(pm.home), mode(pm.home / "token")) == (0o700, 0o600)
    by_name = f"localhost:{pm.port}/"
    for command in (["rollup"], ["status", "--url", by_name], ["mcp", "--url", by_name], ["up"]):
        assert token not in printed(pm, *command)
    assert re.match(LINK, printed(pm, "console", "--url", by_name))[1] == pm.url
    findings = json.loads(run_cli("doctor", "--json", "--url", by_name, env=pm.env).stdout)["findings"]
    assert [it["status"] for it in findings if it["check"] == "daemon"] == ["ok"]
    link = eventually(lambda: re.search(LINK, pm.log)).groups()
    assert (signs_in(*link), signs_in(*link)) == (True, False)

    pm.stop()
    pm.command = ("up", "--open")
    assert as_a_stranger(pm.start().url) == 200
    eventually(lambda: "every user and program on this machine" in pm.log)
    assert "every user and program on this machine" in printed(pm, "up")
    assert "open mode" in run_cli("token", env=pm.env).stderr

    pm.stop()
    pm.command = ("serve",)
    assert as_a_stranger(pm.start().url) == 401
    assert printed(pm, "token").strip() == token and token not in pm.log


def test_up_puts_no_link_in_the_journal_and_open_does_not_undo_a_token_that_is_set(daemons, tmp_path):
    pm = daemons.new(
        "pm", {"auth": {"token": "from-the-config"}}, command=("up", make_repo(tmp_path / "api"), "--open")
    )
    (journal := pm.home / "test.log").touch()
    pm.env["JOURNAL_STREAM"] = f"{journal.stat().st_dev}:{journal.stat().st_ino}"
    assert as_a_stranger(pm.start().url) == 401
    eventually(lambda: "Ctrl-C" in pm.log)
    assert "#sign-in" not in pm.log and "`protoagent console`" in pm.log and "--open has no effect" in pm.log


def test_the_demo_has_a_token_and_its_link_and_hints_work(tmp_path):
    env = {**os.environ, "TMPDIR": str(tmp_path), "A2A_AUTH_TOKEN": "for-another-daemon"}
    env["PATH"] = f"{Path(PROTOAGENT[0]).parent}:{env['PATH']}"
    with subprocess.Popen([*PROTOAGENT, "demo", "--port", "0"], env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            url, code = re.search(LINK, next(line for line in demo.stdout if "still running" in line)).groups()
            assert as_a_stranger(url) == 401 and signs_in(url, code)
            hint = next(line for line in demo.stdout if " rollup " in line)
            assert "api" in subprocess.check_output(hint, shell=True, env=env, text=True)
        finally:
            demo.terminate()
            demo.communicate()


def test_a_token_in_the_config_is_found_and_one_in_the_environment_is_not_stored(daemons):
    configured = daemons.start("configured", {"auth": {"token": "from-the-config"}})
    assert "schedule_task" in printed(configured, "call", "--url", configured.url)
    assert printed(configured, "token") == "from-the-config\n"
    given = daemons.start("given", token="from-the-environment")
    assert not files_holding("from-the-environment", given.home)


def test_serve_says_so_when_it_opens_a_fleet_that_has_no_stored_token(daemons):
    pm = daemons.new("pm", process=True)
    (pm.home / "members.json").write_text('{"version": 1, "members": []}')
    assert as_a_stranger(pm.start().url) == 200
    eventually(lambda: "This fleet has no token" in pm.log)


def test_whoever_takes_the_port_of_a_killed_daemon_gets_no_token(daemons):
    pm = daemons.start("pm", {"auth": {"token": "from-the-config"}}, process=True)
    pm.kill()
    with socket.create_server(("127.0.0.1", pm.port)) as taken, ThreadPoolExecutor() as pool:
        assert "No daemon is running" in run_cli("call", env=pm.env | {"A2A_AUTH_TOKEN": "exported"}).stderr
        taken.settimeout(60)
        pool.submit(run_cli, "call", "--url", pm.url, env=pm.env)
        with taken.accept()[0] as connection:
            received = connection.recv(65536)
    assert received.startswith(b"GET /api/tools") and b"authorization" not in received.lower()


def test_the_token_goes_only_to_the_daemon_and_only_while_it_listens(home, server):
    own, other = (server(lambda _: Answer({})) for _ in range(2))
    port = httpx.URL(own.url).port
    with sharing_token(home, "own-token", "127.0.0.1", [("127.0.0.1", port)]):
        kept = Client(f"LocalHost:{port}")
        for client in (kept, Client(other.url), Client(own.url, "given"), Client(own.url, "")):
            client.request("GET", "/")
    kept.url = own.url
    kept.request("GET", "/")
    assert [it.headers.get("authorization") for it in own.requests] == ["Bearer own-token", "Bearer given", None, None]
    assert "authorization" not in other.requests[0].headers


def test_nothing_is_sent_if_the_daemon_stops_while_a_command_connects(home, server):
    own = server(lambda _: Answer({}))
    sharing = sharing_token(home, "own-token", "127.0.0.1", [("127.0.0.1", httpx.URL(own.url).port)])
    sharing.__enter__()
    client = Client(own.url)
    client.http.event_hooks["request"].append(lambda _: sharing.__exit__(None, None, None))
    with pytest.raises(PeerError, match="just stopped"):
        client.request("GET", "/")
    assert own.requests == []


def test_each_spelling_of_the_daemons_address_counts_and_no_other_does():
    shared = RunningToken("own-token", "127.0.0.1", [("127.0.0.1", 7870)])
    same = ["127.0.0.1", "localhost", "LOCALHOST.", "127.1", "0x7f.1", "2130706433", "::ffff:127.0.0.1", "0.0.0.0"]
    assert {shared.address_for(host, 7870) for host in same} == {"127.0.0.1"}
    assert {shared.address_for(host, 7870) for host in ("::1", "127.0.0.2", "localhost.invalid", "192.0.2.1")} == {None}
    assert shared.address_for("127.0.0.1", 7871) is None


def test_starts_that_race_get_one_token(home):
    together = threading.Barrier(8)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: (together.wait(), ensure_token(home))[1], range(8)))) == 1


def test_the_stored_token_fills_in_for_an_empty_one_and_never_fails_open(home):
    token = ensure_token(home)
    (home / "token").write_text(f"\ufeff{token}\r\n\r\n")
    for auth, expected in (("{token: ''}", token), ("{pm_token: narrow}", token), ("{token: mine}", "mine")):
        (home / "config.yaml").write_text(f"auth: {auth}")
        assert load_config(home).settings.auth.token == expected
    (home / "config.yaml").unlink()
    (home / "token").write_text("\n")
    with pytest.raises(ConfigError, match="token is empty"):
        load_config(home)


def test_a_daemon_closes_a_root_that_others_could_read(daemons):
    daemon = daemons.new("old")
    daemon.home.chmod(0o755)
    assert mode(daemon.start().home) == 0o700


def test_the_box_and_the_root_are_private_whatever_the_umask(tmp_path):
    before = os.umask(0)
    try:
        make_private(tmp_path / "box" / "default")
    finally:
        os.umask(before)
    assert (mode(tmp_path / "box"), mode(tmp_path / "box" / "default")) == (0o700, 0o700)


def test_a_folder_like_tmp_is_refused_and_left_as_it_is(tmp_path):
    (shared := tmp_path / "shared").mkdir()
    shared.chmod(0o1777)
    with pytest.raises(StorageError, match="shared by all users"):
        make_private(shared)
    assert mode(shared) == 0o1777
