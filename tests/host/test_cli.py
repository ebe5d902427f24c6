import json
import subprocess
import sys

import pytest

from tests.support.daemons import run_cli
from tests.support.servers import Answer


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    delegates = [{"name": "echo", "type": "command", "command": "cat"}]
    return shared_daemons.start("cli", {"plugins": {"enabled": "delegates"}, "delegates": delegates}, token="cli-token")


def sentence(done):
    assert done.returncode == 1 and done.stdout == "" and len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def test_call_prints_the_tools_json_with_escapes_spelt_out(daemon):
    query = "a=b, é \x1b[2J \x9b"
    printed = daemon.cli("call", "delegate_to", "target=echo", f"query={query}").stdout
    assert json.loads(printed) == {"target": "echo", "reply": query}
    assert "\x1b" not in printed and "\x9b" not in printed


def test_output_is_utf8_whatever_the_locale(daemon):
    env = {**daemon.env, "PYTHONIOENCODING": "ascii"}
    assert json.loads(run_cli("call", "delegate_to", "target=echo", "query=é", env=env).stdout)["reply"] == "é"


def test_a_client_finds_its_instances_daemon(daemon):
    assert "delegate_to" in run_cli("call", env=daemon.env).stdout


def test_a_client_of_a_stopped_instance_does_not_try_the_default_port(tmp_path, server):
    other = server(lambda _: Answer({"tools": []}))
    imports = "from protoagent.cli import main; from protoagent.instance import client"
    code = f"{imports}; client.DEFAULT_URL = {other.url!r}; main.main()"
    env = {"PROTOAGENT_BOX_ROOT": str(tmp_path), "PROTOAGENT_INSTANCE": "second"}
    done = subprocess.run([sys.executable, "-c", code, "call"], env=env, capture_output=True, text=True, check=False)
    assert f"{tmp_path}/second" in sentence(done) and other.requests == []


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["nothing"], "no tool named nothing"),
        (["delegate_to", "target"], "NAME=VALUE"),
        (["delegate_to", "target=a", "target=b"], "given twice"),
        (["delegate_to", "target=echo"], "query is required"),
        (["delegate_to", "query=\udcff"], "not valid UTF-8"),
        (["--token", "wrong"], "refused that token"),
        (["--url", "http://["], "http://host:port"),
    ],
)
def test_an_error_is_one_sentence(daemon, args, said):
    assert said in sentence(daemon.cli("call", *args))


def test_a_url_that_is_no_daemon_is_one_sentence(server, dead_url):
    assert f"No daemon answered at {dead_url}" in sentence(run_cli("call", "--url", dead_url))
    assert "check --url" in sentence(run_cli("call", "--url", server(lambda _: Answer(b"<html>")).url))


def test_fleet_adds_renames_lists_and_removes_a_remote(daemon, server):
    remote = server(lambda _: Answer({"ok": True}))
    env = {**daemon.env, "THEIRS": "their-token"}
    assert run_cli("fleet", "add", "api", remote.url, "--token-env", "THEIRS", env=env).stdout == "Added api.\n"
    assert json.loads((daemon.home / "remotes.json").read_text())["remotes"][0]["token"] == "their-token"
    assert daemon.cli("fleet", "edit", "api", "--rename", "web").stdout == f"web is at {remote.url}.\n"
    assert daemon.cli("fleet", "list").stdout.splitlines()[2].split() == ["web", "remote", remote.url]
    assert "their-token" not in sentence(daemon.cli("fleet", "edit", "web", "--token-env", "their-token"))
    assert daemon.cli("fleet", "remove", "web").stdout == "Removed web.\n"
    assert "No remote is named web" in sentence(daemon.cli("fleet", "remove", "web"))


def test_help_loads_no_server_library():
    done = run_cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "serve" in done.stdout and "typer" in loaded
    assert not loaded & {"aiohttp", "pydantic", "a2a", "httpx"}
