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


def test_a_restored_worktree_whose_work_has_since_merged_is_kept_and_named(daemons, tmp_path):
    team, feature = offered_and_backed_up(daemons, tmp_path / "backup")
    team.start().call("board_merge", feature_id=feature)
    eventually(lambda: not list(team.home.glob("boards/*/worktrees/*")))
    team.stop()
    shutil.rmtree(team.home)
    (tmp_path / "backup").rename(team.home)
    team.start()
    eventually(lambda: "git no longer knows" in team.request("GET", f"{BOARD}/features/{feature}/progress").text)
    assert team.feature(feature)["board_state"] == "done" and "cannot be checked" not in team.log


def test_a_clear_up_that_keeps_failing_is_logged_once(daemons):
    team = daemons.team(coder=BUILDS)
    feature = team.reaches(team.ready("One"), "in_review")["id"]
    (team.repo / ".git" / "worktrees" / feature / "index").write_text("broken")
    team.request("POST", f"{BOARD}/features/{feature}/merge")
    eventually(lambda: "cannot be checked" in team.log, explain=lambda: team.log)
    stays(lambda: team.log.count("cannot be checked") == 1, 1.5)
