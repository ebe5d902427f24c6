"""What a browser's session still gets once it is over."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from protoagent.server import sessions
from tests.support.a2a import agent_config, saying
from tests.support.daemons import BOARD
from tests.support.gateway import says
from tests.support.sessions import signed_in
from tests.support.waiting import eventually

STREAM = {"Accept": "text/event-stream"}


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(token="the-owners-token", env={"A2A_FEDERATION_TOKEN": "the-narrow-token"})


def sign_out(browser):
    assert browser.post("/console/sign-out").json() == {"ok": True}


@pytest.mark.parametrize("path", ["/api/activity", "/console/events"])
def test_signing_out_ends_that_sessions_stream_and_no_other(team, shared_daemons, path):
    leaving, staying = signed_in(team), signed_in(team)
    with leaving.stream("GET", path, headers=STREAM) as ended, staying.stream("GET", path, headers=STREAM) as kept:
        sign_out(leaving)
        ended.read()
        shared_daemons.loop.submit(team.host.activity.publish("note", "Later", key=path)).result()
        assert ended.status_code == 200 and any(line.startswith("data:") for line in kept.iter_lines())


def test_a_stream_ends_when_its_session_expires(team, monkeypatch):
    monkeypatch.setattr(sessions, "LIFETIME_S", 3)
    with signed_in(team).stream("GET", "/api/activity", headers=STREAM) as response:
        response.read()
    assert response.status_code == 200


def test_signing_out_ends_a_long_poll(team):
    browser = signed_in(team)
    asked = {"since": browser.get(f"{BOARD}/changes").json()["cursor"], "wait": 50}
    with ThreadPoolExecutor() as pool:
        polling = pool.submit(browser.get, f"{BOARD}/changes", params=asked)
        eventually(lambda: team.host.sessions._responses)
        sign_out(browser)
        assert polling.result().status_code == 401


def test_signing_out_ends_a_chat_stream(daemons, gateway):
    browser = signed_in(daemons.start("pm", gateway.config, token="the-owners-token"))
    gateway.script(says("Thinking", pause=(pause := threading.Event())))
    with browser.stream("POST", "/api/chat", json={"text": "Any news?"}) as response:
        sign_out(browser)
        with pytest.raises(httpx.RemoteProtocolError):
            response.read()
    pause.set()


def test_signing_out_ends_an_a2a_stream_but_not_its_task(daemons):
    agent = daemons.start("agent", agent_config(), token="the-owners-token")
    browser = signed_in(agent)
    call = {"jsonrpc": "2.0", "id": 1, "method": "SendStreamingMessage", "params": saying("hold")}
    with browser.stream("POST", "/a2a", json=call, headers={"A2A-Version": "1.0"}) as response:
        sign_out(browser)
        with suppress(httpx.RemoteProtocolError):
            response.read()
    eventually(lambda: "TASK_STATE_WORKING" in str(agent.rpc("ListTasks", {})))


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a socket to another user.")
@pytest.mark.parametrize(("uid", "status"), [(0, b"200"), (65534, b"401")])
def test_a_cookie_works_only_for_the_user_who_signed_in(team, uid, status):
    [(name, value)] = signed_in(team).cookies.items()
    request = f"GET /api/tools HTTP/1.1\r\nHost: 127.0.0.1:{team.port}\r\nCookie: {name}={value}\r\n\r\n"
    with socket.socket() as connection:
        os.fchown(connection.fileno(), uid, -1)
        connection.connect(("127.0.0.1", team.port))
        connection.sendall(request.encode())
        assert connection.recv(100).split()[1] == status


def test_only_the_owner_gets_a_link_and_it_expires(team, monkeypatch):
    for token, status in (("a-guess", 401), ("the-narrow-token", 403)):
        assert team.request("POST", "/console/link", {"Authorization": f"Bearer {token}"}).status_code == status
    monkeypatch.setattr(sessions, "CODE_LIFETIME_S", 0)
    code = team.ok("POST", "/console/link")["path"].partition("=")[2]
    assert team.request("POST", "/console/sign-in", json={"code": code}).json()["code"] == "stale_link"
