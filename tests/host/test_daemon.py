import logging
import signal
import socket
import sys
from dataclasses import replace

import pytest

from protoagent import sdk
from protoagent.basics.errors import ConfigError
from protoagent.basics.redaction import remember_secret
from protoagent.config.cascade import Config, Layer
from protoagent.config.settings import Settings
from protoagent.host.loading import load_order
from protoagent.instance.logs import ReadableFormatter, open_log
from protoagent.plugins.manifest import bundled_manifests
from protoagent.server.auth import check_bind
from tests.support.daemons import run_cli


def refused_start(home, *flags):
    done = run_cli("serve", *(flags or ("--port", 0)), env={"PROTOAGENT_HOME": str(home)})
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def enabled(daemon):
    return {row["id"] for row in daemon.ok("GET", "/api/plugins")["plugins"] if row["enabled"]}


@pytest.mark.processes
def test_one_daemon_holds_a_root_until_it_dies(daemons):
    first = daemons.start("solo")
    assert f"pid {first.process.pid}, at {first.url}" in refused_start(first.home)
    assert sdk.running_daemon(first.home).url == first.url
    first.kill()
    assert sdk.running_daemon(first.home) is None
    assert first.start().ok("GET", "/healthz")["name"] == "solo"


@pytest.mark.processes
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_cleanly(daemons, number):
    daemon = daemons.start("solo", token="a-long-token")
    assert daemon.stop(number) == 0
    assert not (daemon.home / "daemon.json").exists()
    started, stopping = daemon.log.splitlines()
    assert f"solo is listening on {daemon.url} (token required" in started and stopping.endswith("solo is stopping")
    assert "a-long-token" not in daemon.log


def test_plugins_are_off_until_enabled_and_bring_their_requirements(daemons):
    bare, team = daemons.new("bare").launch(), daemons.team()
    assert enabled(bare.wait()) == set()
    assert bare.refusal("portfolio_boards")["code"] == "unknown_tool"
    assert bare.request("GET", "/api/plugins/project_board/features").json()["code"] == "no_route"
    assert enabled(team) == {"project_board", "delegates", "forges"}


def test_requirements_load_first_and_a_circle_or_a_misspelling_is_named():
    config, manifests = Config([Layer("a.yaml", {})]), bundled_manifests()
    order = load_order(config, manifests, ["Project_Board", "delegates"])
    assert [it.id for it in order] == ["delegates", "forges", "project_board"]
    with pytest.raises(ConfigError, match="did you mean delegates"):
        load_order(config, manifests, ["delegate"])
    manifests["forges"] = replace(manifests["forges"], requires=("project_board",))
    with pytest.raises(ConfigError, match="forges requires project_board requires forges"):
        load_order(config, manifests, ["forges"])


def test_a_misspelt_section_stops_the_start(tmp_path):
    (tmp_path / "config.yaml").write_text("project_bord: {}")
    assert f"{tmp_path}/config.yaml: project_bord is not a known key (did you" in refused_start(tmp_path)


def test_a_taken_port_or_an_open_bind_stops_the_start(tmp_path):
    # The port is held, so that no daemon could listen widely even if the check failed.
    with socket.create_server(("127.0.0.1", 0)) as held:
        port = held.getsockname()[1]
        assert "address already in use" in refused_start(tmp_path, "--port", port)
        assert "needs a token" in refused_start(tmp_path, "--port", port, "--host", "0.0.0.0")


@pytest.mark.parametrize("bind", ["0.0.0.0", "0", "::", "192.0.2.1", "box.invalid"])
def test_binding_beyond_loopback_needs_a_token(bind):
    check_bind(Settings(network={"bind": bind}, auth={"token": "a-long-token"}))
    with pytest.raises(ConfigError, match="needs a token"):
        check_bind(Settings(network={"bind": bind}, auth={"token": "  "}))


def test_every_name_in_the_sdk_resolves():
    assert {"Registry", "JsonFile"} <= set(dir(sdk))
    assert [name for name in dir(sdk) if getattr(sdk, name) is None] == []
    assert not hasattr(sdk, "no_such_name")


def test_a_log_event_is_one_line_with_no_secret_or_escape():
    secret = remember_secret("logged-secret")
    record = logging.LogRecord("protoagent_plugins.portfolio.plan", logging.INFO, "", 0, "%s", (), None)
    record.args = (f"a\nb \x1b[2J {secret}",)
    assert ReadableFormatter().format(record)[20:] == r"INFO    portfolio: a\nb \x1b[2J [redacted]"
    try:
        raise ValueError(secret)
    except ValueError:
        record.exc_info = sys.exc_info()
    assert ReadableFormatter().format(record).endswith("\nValueError: [redacted]")


def test_a_log_that_cannot_be_written_drops_its_line_without_a_traceback(tmp_path, capsys):
    log = open_log(tmp_path / "gone" / "daemon.log")
    log.handle(logging.LogRecord("protoagent.x", logging.INFO, "", 0, "lost", (), None))
    (tmp_path / "gone").mkdir()
    log.handle(logging.LogRecord("protoagent.x", logging.INFO, "", 0, "kept", (), None))
    log.close()
    assert capsys.readouterr().err == ""
    assert (tmp_path / "gone" / "daemon.log").read_text().endswith(": kept\n")
