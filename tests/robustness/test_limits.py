"""Each limit refuses, names itself and changes nothing, in daemons that have too little memory to take the input in."""

import http.client
import json
import os
import resource
import zlib

import psutil
import pytest

from tests.support.beads import board_file
from tests.support.daemons import BOARD
from tests.support.flows import reaches, trigger
from tests.support.repos import git, make_repo
from tests.support.servers import Answer

pytestmark = [
    pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit"),
    pytest.mark.processes,
]

MIB = 2**20
HEADROOM = 300 * MIB
WORK = {"title": "Title", "spec": "Spec"}
ENDS = {"from_board": "team", "from_feature": "label", "to_board": "team", "to_feature": "bd-1"}


def capped(daemon):
    most = psutil.Process(daemon.process.pid).memory_info().data + HEADROOM
    resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (most, most))
    return daemon


@pytest.fixture(scope="module")
def team(shared_daemons):
    started = capped(shared_daemons.team())
    started.call("board_create_feature", title="Already here")
    return started


@pytest.fixture(scope="module")
def pm(shared_daemons, team):
    return capped(shared_daemons.pm(team, config={"plugins": {"enabled": ["portfolio", "review"]}}))


@pytest.fixture
def unchanged(pm, team):
    def state():
        files = [board_file(team), *pm.home.glob("*.json"), *pm.home.glob("members/*")]
        return {path: path.is_file() and path.read_bytes() for path in files}

    before = state()
    yield
    assert state() == before


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize("path", ["/api/tools/board_create_feature", f"{BOARD}/features", "/a2a", "/mcp"])
def test_a_body_past_1_mib_is_refused_before_it_is_sent(team, unchanged, path):
    connection = http.client.HTTPConnection("127.0.0.1", team.port, timeout=60)
    connection.request("POST", path, headers={"Content-Length": str(2**40), "Content-Type": "application/json"})
    response = connection.getresponse()
    assert response.status == 413 and b"limit of 1 MiB" in response.read()
    connection.close()


def test_a_body_of_1_mib_is_read_and_one_byte_more_is_not_however_it_is_sent(team, unchanged):
    path = "/api/tools/board_list"
    assert team.request("POST", path, content=b"{}".ljust(MIB)).status_code == 200
    for content in (b"{}".ljust(MIB + 1), iter([b"{}", b" " * (MIB - 1)])):
        assert "limit of 1 MiB" in team.request("POST", path, content=content).text


def test_a_small_body_that_unpacks_past_the_cap_is_refused(team, unchanged):
    packer = zlib.compressobj(1, wbits=31)
    block = packer.compress(b" " * 8 * MIB) + packer.flush(zlib.Z_FULL_FLUSH)
    again = packer.compress(b" " * 8 * MIB) + packer.flush(zlib.Z_FULL_FLUSH)
    content = iter([block, *[again] * 60])
    response = team.request("POST", "/api/tools/board_list", content=content, headers={"Content-Encoding": "gzip"})
    assert "limit of 1 MiB" in response.text
    team.call("board_list")


@pytest.mark.parametrize("depth", [65, 400_000])
def test_json_and_yaml_past_64_levels_are_refused(pm, team, unchanged, tmp_path, depth):
    for path in ("/api/tools/portfolio_link", "/a2a", "/mcp"):
        headers = {"Content-Type": "application/json"}
        assert "limit of 64" in pm.request("POST", path, content=nested(depth), headers=headers).text
    assert "limit of 64" not in pm.request("POST", "/api/tools/portfolio_link", content=nested(64)).text
    (template := tmp_path / "team.yaml").write_text("a: " + nested(depth - 1))
    arguments = {"name": "deep", "repo": str(team.repo), "coder": "true", "template": str(template)}
    assert "limit of 64" in pm.refusal("portfolio_spinup_team", **arguments)["detail"]


@pytest.mark.parametrize(
    ("past", "limit"), [({"title": "é" * 250 + "x"}, "500 bytes"), ({"spec": "é" * 51_200 + "x"}, "100 KB")]
)
def test_a_long_title_or_spec_is_refused_on_every_way_in(pm, team, unchanged, past, limit):
    work, feature = WORK | past, team.features()[0]["id"]
    data = {"skill": "create_feature", "key": "key", **work}
    answers = [
        pm.refusal("portfolio_dispatch", board="team", **work),
        pm.refusal("portfolio_link", **ENDS, **work),
        team.refusal("board_create_feature", **work),
        team.refusal("board_update_feature", feature_id=feature, **work),
        team.request("POST", f"{BOARD}/features", json=work).json(),
        team.request("POST", f"{BOARD}/features/batch", json={"plan": [WORK, work]}).json(),
        team.rpc("SendMessage", {"message": {"role": "ROLE_USER", "messageId": "m", "parts": [{"data": data}]}}),
    ]
    assert [it for it in answers if f"limit of {limit}" not in str(it)] == []


@pytest.mark.parametrize("size", [512 * MIB + 1, 2**40])
def test_a_board_file_past_512_mb_is_not_read_or_replaced(team, unchanged, size):
    path = board_file(team)
    before = path.stat().st_size
    os.truncate(path, size)
    try:
        assert "limit of 512 MB" in team.refusal("board_create_feature", **WORK)["detail"]
        assert path.stat().st_size == size
    finally:
        os.truncate(path, before)
    assert [it["title"] for it in team.features()] == ["Already here"]


def test_the_1001st_board_is_refused(daemons, server, tmp_path):
    url, pm = server(lambda _: Answer({"ok": True})).url, capped(daemons.pm())
    remotes = [{"id": f"id-{n}", "name": f"team{n}", "url": f"{url}/{n}"} for n in range(999)]
    (path := pm.home / "remotes.json").write_text(json.dumps({"version": 1, "remotes": remotes}))
    pm.ok("POST", "/api/fleet/remotes", {"name": "last", "url": url})
    before = path.read_bytes()
    assert "limit of 1,000" in pm.request("POST", "/api/fleet/remotes", json={"name": "more", "url": f"{url}/x"}).text
    refusal = pm.refusal("portfolio_spinup_team", name="more", repo=str(make_repo(tmp_path / "repo")), coder="true")
    assert "limit of 1,000" in refusal["detail"]
    assert path.read_bytes() == before and pm.call("portfolio_teams")["teams"] == []


def test_the_50001st_link_is_refused(daemons, team):
    pm, ends = capped(daemons.pm(team)), ENDS | {"to_feature": team.features()[0]["id"]}
    links = [ends | {"id": f"link-{n}", "from_feature": f"label-{n}"} for n in range(49_999)]
    (path := pm.home / "portfolio_links.json").write_text(json.dumps({"version": 1, "links": links}))
    pm.call("portfolio_link", **ends, **WORK)
    before = path.read_bytes()
    assert "50,000 links, the limit" in pm.refusal("portfolio_link", **ends | {"from_feature": "x"}, **WORK)["detail"]
    assert path.read_bytes() == before


def test_an_sbom_past_100_mb_is_named_and_not_read(pm, unchanged, tmp_path):
    repo = make_repo(tmp_path / "repo", {"package.json": "{}", "sbom.cdx.json": "{}"})
    os.truncate(repo / "sbom.cdx.json", 100_000_001)
    git(repo, "-c", "core.compression=1", "commit", "-qam", "Grow")
    ended = reaches(pm, trigger(pm, "release-security-audit", target_repo_path=str(repo), osv="off"))
    assert ended["state"] == "SUCCEEDED" and ended["result"]["verdict"] != "pass"
    assert "limit of 100 MB" in ended["result"]["unchecked"][0]
