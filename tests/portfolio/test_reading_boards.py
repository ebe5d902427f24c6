import json

import pytest

from tests.support.beads import close_as_merged, issue, rewrite, seed
from tests.support.portfolio import hold
from tests.support.servers import Answer, forward


def ids(items):
    return [item["id"] for item in items]


def test_each_broken_board_has_its_own_error_and_the_rest_return(daemons, server):
    good, locked = daemons.team("good"), daemons.team("locked", token="the-right-token")
    pm = daemons.pm(good, read_timeout_s=1.5)
    seed(good, issue("bd-1"))
    hanging = server(lambda request: None if request.path == "/healthz" else hanging.closing.wait(30) and None)
    urls = {
        "did not answer within 1.5 s": hanging.url,
        "text/html that is not valid JSON": server(
            lambda _: Answer(b"<html>", headers={"Content-Type": "text/html"})
        ).url,
        "JSON of an unexpected shape": server(lambda _: Answer({"hello": 1})).url,
        "broke off": server(lambda _: Answer(b'{"cursor": "x", "fea', headers={"Content-Length": 999})).url,
        "refused the token (401)": locked.url,
        "answered 404": daemons.start("boardless").url,
    }
    for number, url in enumerate(urls.values()):
        pm.ok("POST", "/api/fleet/remotes", {"name": f"bad{number}", "url": url})
    hold(pm, "later", "bd-1", board="good", on="bad0")

    [first, *rest] = pm.call("portfolio_rollup")["boards"]
    assert first["counts"] == {"backlog": 1}
    assert [(set(row), cause in row["error"]) for row, cause in zip(rest, urls, strict=True)] == [
        ({"board", "error"}, True)
    ] * 6
    diff = pm.call("portfolio_diff")
    assert (diff["baselined"], len(diff["errors"])) == (["good"], 6)
    assert [it["reachable"] for it in pm.call("portfolio_boards")["boards"]] == [True] + [False] * 6
    assert pm.call("portfolio_plan")["links"][0]["status"] == "unknown"
    assert "401" in pm.refusal("portfolio_board_read", board="bad4")["detail"]


def test_the_token_follows_neither_a_redirect_nor_a_card(daemons, server):
    elsewhere = server(lambda _: Answer({}))
    card = {"name": "x", "supportedInterfaces": [{"url": f"{elsewhere.url}/a2a", "protocolVersion": "1.0"}]}
    remote = server(
        lambda request: (
            Answer(card)
            if "agent-card" in request.path
            else Answer(status=307, headers={"Location": elsewhere.url + request.path})
        )
    )
    pm = daemons.pm()
    pm.ok("POST", "/api/fleet/remotes", {"name": "moved", "url": remote.url, "token": "team-secret"})
    assert "redirect" in pm.refusal("portfolio_dispatch", board="moved", title="T", spec="S")["detail"]
    assert "redirect" in pm.call("portfolio_rollup")["boards"][0]["error"]
    assert any(it.headers.get("authorization") == "Bearer team-secret" for it in remote.requests)
    assert elsewhere.requests == []


@pytest.mark.parametrize("suffix", ["/", "/a2a", "/a2a/"])
def test_a_url_typed_with_a_suffix_is_the_same_board(daemons, suffix):
    team, pm = daemons.team(), daemons.pm()
    pm.add(team, url=team.url + suffix)
    made = pm.call("portfolio_dispatch", board="team", title="T", spec="S")["feature"]
    assert ids(pm.call("portfolio_board_read", board="team")["features"]) == [made["id"]]


def test_no_feature_of_a_big_board_is_dropped(fleet):
    pm = fleet.pm
    seed(fleet.web, *(issue(f"w-{n}") for n in range(51)))
    seed(fleet.api, *(issue(f"a-{n}", priority=n % 5, status="closed" if n % 2 else "open") for n in range(5001)))
    assert pm.call("portfolio_rollup")["totals"] == {"backlog": 2552, "done": 2500}
    assert len(pm.ok("GET", "/api/plugins/portfolio/board/team-api")["features"]) == 5001
    assert len(pm.call("portfolio_board_read", board="team-web")["features"]) == 51

    seen, cursor = [], None
    while not seen or cursor:
        page = pm.call("portfolio_board_read", board="team-api", limit=2000, cursor=cursor)
        seen, cursor = seen + ids(page["features"]), page["next_cursor"]
    assert (page["total"], len(seen), len(set(seen))) == (5001, 5001, 5001)
    assert pm.call("portfolio_board_read", board="team-api", state="Done")["total"] == 2500
    assert "cursor" in pm.refusal("portfolio_board_read", board="team-api", cursor="é?")["detail"]


def test_diff_reports_each_kind_of_change_once_to_each_reader(fleet, via_proxy):
    pm, api = fleet.pm, fleet.api
    seed(api, *(issue(name) for name in ("merges", "blocks", "cancels", "goes")), issue("frees", labels=["blocked"]))
    pm.ok("DELETE", "/api/fleet/remotes/team-web")
    pm.call("portfolio_diff")
    pm.call("portfolio_diff", reader="../other")

    seed(fleet.web, issue("old"))
    pm.add(fleet.web)
    close_as_merged(api, "merges")
    rewrite(api, lambda issues: [it for it in issues if it["id"] != "goes"])
    api.call("board_block_feature", feature_id="blocks", reason="Needs a decision")
    api.call("board_unblock_feature", feature_id="frees")
    api.call("board_cancel_feature", feature_id="cancels")
    added, quick = api.ready("Added"), api.ready("Quick")
    close_as_merged(api, quick)

    proxy = via_proxy(pm, api)
    proxy.answer = lambda _: None
    down = pm.call("portfolio_diff")
    assert (down["changes"], down["baselined"], list(down["errors"])) == ({}, ["team-web"], ["team-api"])

    proxy.answer = lambda request: forward(request, api.url)
    pm.restart()
    for reader in ("default", "../other"):
        changes = pm.call("portfolio_diff", boards="team-api", reader=reader)["changes"]["team-api"]
        assert {kind: set(ids(items)) for kind, items in changes.items()} == {
            "merged": {"merges", quick},
            "newly_blocked": {"blocks"},
            "unblocked": {"frees"},
            "new": {added},
            "cancelled": {"cancels"},
            "removed": {"goes"},
        }
        assert changes["newly_blocked"][0]["reason"] == "Needs a decision"
    snapshots = {path: path.stat().st_ino for path in (pm.home / "portfolio_snapshots").rglob("*.json")}
    assert pm.restart().call("portfolio_diff")["changes"] == {}
    assert len(snapshots) == 4 and snapshots == {path: path.stat().st_ino for path in snapshots}


@pytest.mark.processes
def test_links_and_baselines_follow_a_rename(fleet):
    pm = fleet.pm
    seed(fleet.api, issue("bd-1"))
    link = hold(pm, "a", "bd-1")
    pm.call("portfolio_diff")
    for old, new in (("team-api", "spare"), ("team-web", "team-api"), ("spare", "backend")):
        pm.ok("PATCH", f"/api/fleet/remotes/{old}", {"name": new})
    close_as_merged(fleet.api, "bd-1")
    pm.kill()
    pm.start()

    [row] = pm.call("portfolio_plan")["links"]
    assert (row["id"], row["from_board"], row["to_board"], row["status"]) == (
        link["id"],
        "team-api",
        "backend",
        "satisfied",
    )
    diff = pm.call("portfolio_diff")
    assert (diff["baselined"], ids(diff["changes"]["backend"]["merged"])) == ([], ["bd-1"])
    assert len(pm.call("portfolio_autodispatch")["dispatched"]) == len(fleet.web.features()) == 1


def test_a_blocker_that_was_archived_long_ago_is_satisfied(fleet):
    seed(fleet.api, issue("bd-old", status="closed", closed_at="2020-01-01T00:00:00Z", labels=["archived"]))
    hold(fleet.pm, "a", "bd-old")
    assert len(fleet.pm.call("portfolio_autodispatch")["dispatched"]) == 1


def test_a_bare_array_of_links_opens(fleet):
    seed(fleet.api, issue("bd-1", status="closed"), issue("bd-2", status="closed"))
    work = {"from_board": "team-web", "to_board": "team-api", "note": "", "spec": "S", "files_to_modify": "a.py,b.py"}
    stored = [
        work | {"id": "lnk-1", "from_feature": "x", "to_feature": "bd-1", "title": "Due", "dispatched": False},
        work | {"id": "lnk-2", "from_feature": "y", "to_feature": "bd-1", "title": "Sent", "dispatched": True},
        work | {"id": "lnk-3", "from_feature": "y", "to_feature": "bd-2", "title": "Sent", "dispatched": False},
    ]
    (fleet.pm.home / "portfolio_links.json").write_bytes(json.dumps(stored).encode("utf-8-sig"))
    assert [it["link"] for it in fleet.pm.call("portfolio_autodispatch")["dispatched"]] == ["lnk-1"]
    assert [it["files_to_modify"] for it in fleet.web.features()] == [["a.py", "b.py"]]
    assert json.loads((fleet.pm.home / "portfolio_links.json").read_text())["version"] == 2


def test_a_state_file_that_does_not_parse_is_named_and_left_alone(fleet):
    pm = fleet.pm
    pm.call("portfolio_diff")
    [snapshot] = (pm.home / "portfolio_snapshots").rglob("team-api*")
    broken = [pm.home / "portfolio_links.json", snapshot]
    for path in broken:
        path.write_text('{"version": 1, "lin')
    pm.restart()

    ends = {"from_board": "team-web", "from_feature": "a", "to_board": "team-api", "to_feature": "b"}
    for tool, arguments in (("portfolio_plan", {}), ("portfolio_autodispatch", {}), ("portfolio_link", ends)):
        assert "portfolio_links.json" in pm.refusal(tool, **arguments)["detail"]
    assert snapshot.name in pm.call("portfolio_diff")["errors"]["team-api"]
    assert "portfolio_links.json" in pm.call("portfolio_rollup")["warnings"][0]
    assert [path.read_text() for path in broken] == ['{"version": 1, "lin'] * 2
