"""What docs/operations.md relies on: a private CA, and a team restored from an older backup."""

import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.daemons import BOARD
from tests.support.spawned import BUILDS
from tests.support.waiting import eventually, stays


@pytest.fixture
def tls_server(tmp_path):
    """The URL of a server that answers 501 to everything, and its certificate."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=team -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as listener:
        listener.socket = context.wrap_socket(listener.socket, server_side=True)
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        yield f"https://127.0.0.1:{listener.server_port}", certificate
        listener.shutdown()


@pytest.mark.processes
def test_a_private_certificate_is_refused_with_the_mend_and_the_mend_works(daemons, tls_server):
    (url, certificate), pm = tls_server, daemons.pm()
    pm.ok("POST", "/api/fleet/remotes", {"name": "team", "url": url})
    assert "SSL_CERT_FILE" in pm.call("portfolio_boards")["boards"][0]["error"]
    pm.env["SSL_CERT_FILE"] = str(certificate)
    assert "answered 501" in pm.restart().call("portfolio_boards")["boards"][0]["error"]


def offered_and_backed_up(daemons, backup):
    team = daemons.team(coder=BUILDS)
    feature = team.reaches(team.ready("One"), "in_review")["id"]
    team.stop()
    shutil.copytree(team.home, backup)
    return team, feature


def workspaces(team, feature):
    return [it for it in team.home.glob(f"boards/*/*/{feature}") if (it / ".git").exists()]


def test_a_restored_workspace_whose_work_has_since_merged_keeps_its_edits_and_is_named(daemons, tmp_path):
    team, feature = offered_and_backed_up(daemons, tmp_path / "backup")
    (workspace,) = workspaces(team, feature)
    team.start().call("board_merge", feature_id=feature)
    eventually(lambda: not workspace.exists())
    team.stop()
    shutil.rmtree(team.home)
    (tmp_path / "backup").rename(team.home)
    (workspace / "notes.txt").write_text("Not merged.")
    team.start()
    progress = f"{BOARD}/features/{feature}/progress"
    eventually(lambda: "did not merge" in team.request("GET", progress).text, explain=lambda: team.log)
    assert team.feature(feature)["board_state"] == "done" and "ERROR" not in team.log
    assert (workspace / "notes.txt").exists()


def test_a_clear_up_that_keeps_failing_is_logged_once(daemons):
    team = daemons.team(coder=BUILDS)
    feature = team.reaches(team.ready("One"), "in_review")["id"]
    (workspace,) = workspaces(team, feature)
    (workspace.parents[1] / "indexes" / feature / "index").write_text("broken")
    team.request("POST", f"{BOARD}/features/{feature}/merge")
    eventually(lambda: "git ls-files failed" in team.log, explain=lambda: team.log)
    stays(lambda: team.log.count("git ls-files failed") == 1, 1.5)
    assert workspace.exists()
