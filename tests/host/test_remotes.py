import socket

import pytest

from protoagent.api.fleet import NewRemote
from protoagent.basics.errors import BadInput
from protoagent.basics.models import validate
from protoagent.basics.urls import agent_url
from tests.support.servers import Answer

REMOTES = "/api/fleet/remotes"


@pytest.fixture(scope="module")
def shared(shared_daemons):
    return shared_daemons.start("pm")


@pytest.fixture
def pm(shared):
    yield shared
    (shared.home / "remotes.json").unlink(missing_ok=True)


@pytest.fixture
def remote(server):
    return server(lambda _: Answer({"ok": True, "version": "9"}))


def test_a_remote_is_stored_privately_and_its_token_is_never_shown(pm, remote):
    added = pm.ok("POST", REMOTES, {"name": "api", "url": remote.url, "token": "first-token"})
    changed = pm.ok("PATCH", f"{REMOTES}/API", {"name": "web", "token": "second-token"})
    refused = pm.request("PATCH", f"{REMOTES}/web", json={"token": "third-token\né"})
    fleet = pm.restart().ok("GET", "/api/fleet")

    assert (added["reachable"], added["version"], refused.status_code) == (True, "9", 400)
    assert [(it["name"], it["id"]) for it in fleet["agents"]] == [("pm", "host"), ("web", added["agent"]["id"])]
    assert "-token" not in f"{added}{changed}{refused.text}{fleet}{pm.log}"
    assert "second-token" in (pm.home / "remotes.json").read_text()
    assert (pm.home / "remotes.json").stat().st_mode & 0o777 == 0o600
    pm.ok("DELETE", f"{REMOTES}/web")
    assert pm.request("DELETE", f"{REMOTES}/web").json()["code"] == "unknown_remote"


@pytest.mark.parametrize("spelling", ["{}/", "{}/a2a", "{}/a2a/", " {} \r\n", "{}//a2a", "{}/A2A"])
def test_each_spelling_of_a_url_is_the_same_remote(pm, remote, spelling):
    added = pm.ok("POST", REMOTES, {"name": "api", "url": spelling.format(remote.url.upper())})
    assert added["agent"]["url"] == remote.url
    assert pm.request("POST", REMOTES, json={"name": "web", "url": remote.url}).json()["code"] == "url_taken"


def test_a_missing_or_wrong_token_is_told_at_once(pm, daemons):
    team = daemons.start("guarded", token="right-token")
    assert "api refused the token" in pm.cli("fleet", "add", "api", team.url).stdout
    assert pm.ok("PATCH", f"{REMOTES}/api", {"token": "wrong-token"})["warnings"]
    assert pm.ok("PATCH", f"{REMOTES}/api", {"token": "right-token"})["warnings"] == []


def test_a_token_is_asked_for_again_when_the_origin_changes(pm, remote, server):
    other = server(lambda _: Answer({"ok": True}))
    pm.ok("POST", REMOTES, {"name": "api", "url": remote.url, "token": "first-token"})
    pm.ok("PATCH", f"{REMOTES}/api", {"url": f"{remote.url}/moved"})
    assert remote.requests[-1].headers["authorization"] == "Bearer first-token"

    for address in (other.url, remote.url.replace("http:", "https:")):
        refused = pm.request("PATCH", f"{REMOTES}/api", json={"url": address, "token": None})
        assert (refused.status_code, refused.json()["code"]) == (400, "token_required")
    assert "--token-env" in pm.cli("fleet", "edit", "api", "--address", other.url).stderr
    assert other.requests == [] and pm.ok("GET", "/api/fleet")["agents"][1]["url"] == f"{remote.url}/moved"

    pm.ok("PATCH", f"{REMOTES}/api", {"url": other.url, "token": "second-token"})
    assert {it.headers.get("authorization") for it in other.requests} == {None, "Bearer second-token"}
    assert pm.cli("fleet", "edit", "api", "--address", remote.url, "--no-token").returncode == 0
    assert "authorization" not in remote.requests[-1].headers


def test_a_path_prefix_is_kept_and_a_default_port_is_not():
    assert agent_url("https://Team.invalid:443/Teams/api/a2a") == "https://team.invalid/Teams/api"


def test_a_remote_that_is_down_is_added_and_keeps_its_name(pm, dead_url, remote):
    assert pm.ok("POST", REMOTES, {"name": "api", "url": dead_url})["reachable"] is False
    assert pm.request("POST", REMOTES, json={"name": "API", "url": remote.url}).json()["code"] == "name_taken"


@pytest.mark.parametrize("name", ["", "host", "../x", "-x", "a b", "x" * 65])
def test_a_bad_name_is_refused(pm, remote, name):
    assert "name must be" in pm.request("POST", REMOTES, json={"name": name, "url": remote.url}).json()["detail"]


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("http://169.254.10.20", "link-local"),
        ("http://0xa9fe0a14", "link-local"),
        ("http://[::ffff:169.254.10.20]", "link-local"),
        ("http://[fe80::1234]", "link-local"),
        ("http://[fe80::1234%25nic9]", "link-local"),
        ("team.invalid:7870", "http://host:port"),
        ("file:///tmp", "http://host:port"),
        ("http://team.invalid:99999", "not a URL"),
        ("http://team..invalid", "not a URL"),
        ("http://me:hunter22@team.invalid", "must not hold a password"),
    ],
)
def test_a_bad_url_is_refused_by_validation_alone(monkeypatch, url, said):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("validation tried to connect"))
    with pytest.raises(BadInput, match=said) as raised:
        validate(NewRemote, {"name": "api", "url": url}, "Bad request body")
    assert "hunter22" not in raised.value.detail


def test_an_unreadable_list_is_named_and_kept(pm, remote):
    (pm.home / "remotes.json").write_text("{broken")
    response = pm.request("POST", REMOTES, json={"name": "api", "url": remote.url})
    assert response.status_code == 503 and "remotes.json" in response.json()["detail"]
    assert (pm.home / "remotes.json").read_text() == "{broken"
