"""Dispatch, diff, link, plan and autodispatch, as a user meets them."""

import json

import pytest

from tests.support.beads import close, issue, seed
from tests.support.daemons import BOARD
from tests.support.portfolio import hold, start_fleet, titles
from tests.support.waiting import eventually, stays


@pytest.mark.parametrize("token", ["", "a-long-secret"], ids=["open", "tokens"])
def test_held_work_goes_out_once_its_blocker_is_done(daemons, token):
    fleet = start_fleet(daemons, token)
    pm, api, web = fleet.pm, fleet.api, fleet.web
    assert pm.call("portfolio_diff") == {"changes": {}, "baselined": ["team-api", "team-web"], "errors": {}}

    sent = pm.call("portfolio_dispatch", board="team-api", title="Add /v2/users", spec="Serve it.")
    blocker = sent["feature"]["id"]
    assert sent == {
        "board": "team-api",
        "feature": {"id": blocker, "title": "Add /v2/users", "state": "ready"},
        "created": True,
    }
    link = hold(pm, "render-v2", blocker, title="Render users from /v2", spec="Wire the web users page to /v2/users")
    plan = pm.call("portfolio_plan")
    assert [(it["status"], it["to_state"], it["planned"]) for it in plan["links"]] == [("blocking", "ready", True)]
    assert [it["feature"] for it in plan["blocked"]] == ["render-v2"]
    assert pm.call("portfolio_autodispatch") == {"dispatched": [], "would_dispatch": [], "errors": []}

    close(api, blocker, f"merged: https://forge.example/a/b/pull/7 commit {'c' * 40}")
    assert pm.call("portfolio_plan")["ready_to_dispatch"] == [{"board": "team-web", "feature": "render-v2"}]
    due = {"link": link["id"], "board": "team-web", "title": "Render users from /v2"}
    assert pm.call("portfolio_autodispatch", dry_run=True)["would_dispatch"] == [due]
    assert web.features() == []

    [released] = pm.call("portfolio_autodispatch")["dispatched"]
    [made] = web.features()
    assert released == due | {"feature": made["id"]}
    assert made["board_state"] == "ready"
    assert made["spec"].startswith("Wire the web users page to /v2/users\n")
    assert made["spec"].endswith(f"- team-api: Add /v2/users ({blocker}, merge commit {'c' * 40})")
    assert pm.call("portfolio_autodispatch")["dispatched"] == []
    plan = pm.call("portfolio_plan")
    assert (plan["links"][0]["dispatched_feature"], plan["ready_to_dispatch"], plan["blocked"]) == (made["id"], [], [])

    changes = pm.call("portfolio_diff")["changes"]
    assert {
        board: {kind: [it["id"] for it in items] for kind, items in found.items()} for board, found in changes.items()
    } == {
        "team-api": {"merged": [blocker]},
        "team-web": {"new": [made["id"]]},
    }
    assert pm.call("portfolio_diff")["changes"] == {}
    if token:
        assert token not in pm.log + api.log + json.dumps(pm.ok("GET", "/api/fleet"))


def test_a_plain_link_is_advice_with_the_usual_id(fleet):
    seed(fleet.web, issue("bd-aaa"))
    seed(fleet.api, issue("bd-bbb"))
    ends = {"from_board": "team-web", "from_feature": "bd-aaa", "to_board": "team-api", "to_feature": "bd-bbb"}
    link = fleet.pm.call("portfolio_link", **ends, note="needs the /v2 endpoint")["link"]
    assert link["id"] == "lnk-24a81cb8"
    assert fleet.pm.call("portfolio_link", **ends)["link"] == link
    [blocked] = fleet.pm.ok("GET", "/api/plugins/portfolio/plan")["blocked"]
    assert [(it["feature"], it["status"]) for it in blocked["blockers"]] == [("bd-bbb", "blocking")]
    [api, _] = fleet.pm.ok("GET", "/api/plugins/portfolio/overview")["boards"]
    assert [it["id"] for it in api["critical_path"]] == ["bd-bbb"]

    close(fleet.api, "bd-bbb")
    assert fleet.pm.call("portfolio_plan")["ready_to_dispatch"] == [{"board": "team-web", "feature": "bd-aaa"}]
    assert fleet.pm.call("portfolio_autodispatch")["dispatched"] == []
    assert fleet.pm.call("portfolio_link", remove=link["id"]) == {"removed": link["id"]}
    assert fleet.pm.call("portfolio_plan")["links"] == []


def test_a_dispatch_is_not_repeated_by_title_or_by_key(fleet):
    def send(title, **more):
        return fleet.pm.call("portfolio_dispatch", board="TEAM-API", title=title, spec="S", **more)

    first = send("Add search", files_to_modify="a.py, b.py", priority=0, foundation=True)
    assert send("  add   SEARCH ") == first | {"created": False}
    assert send("Add search", force=True)["feature"]["id"] != first["feature"]["id"]
    made = fleet.api.feature(first["feature"]["id"])
    assert (made["files_to_modify"], made["priority"], made["foundation"]) == (["a.py", "b.py"], 0, True)

    keyed = send("Keyed", key="k-1")["feature"]["id"]
    close(fleet.api, keyed)
    again = send("Keyed, in other words", key="k-1")
    assert (again["feature"]["id"], again["feature"]["state"], again["created"]) == (keyed, "done", False)
    assert send("Keyed")["created"]


def test_cancelling_leaves_what_waits_held(fleet):
    pm = fleet.pm
    blocker = pm.call("portfolio_dispatch", board="team-api", title="T", spec="S")["feature"]["id"]
    hold(pm, "later", blocker)
    cancelled = pm.call("portfolio_cancel_feature", board="team-api", feature_id=blocker, reason="Not needed")
    assert (cancelled["board"], cancelled["feature"]["state"]) == ("team-api", "cancelled")
    [link] = pm.call("portfolio_plan")["links"]
    assert (link["status"], link["to_state"]) == ("dangling", "cancelled")
    assert pm.call("portfolio_autodispatch")["dispatched"] == []

    seed(fleet.api, issue("odd/id ?#", status="closed"))
    assert pm.refusal("portfolio_cancel_feature", board="team-api", feature_id="odd/id ?#")["code"] == "wrong_lane"
    assert pm.refusal("portfolio_cancel_feature", board="team-api", feature_id="bd-none")["code"] == "unknown_feature"
    assert "team-api, team-web" in pm.refusal("portfolio_cancel_feature", board="nope", feature_id="x")["detail"]


def test_follow_runs_a_chain_of_held_work_with_nobody_asking(daemons, via_proxy):
    fleet = start_fleet(daemons, follow=True)
    pm, api, web = fleet.pm, fleet.api, fleet.web
    seed(api, issue("bd-1"), issue("bd-2"))
    proxy = via_proxy(pm, api)
    hold(pm, "first", "bd-1")
    hold(pm, "first", "bd-2")
    hold(pm, "second", "first", board="team-api", on="team-web")
    hold(pm, "third", "second")
    assert [it["to_state"] for it in pm.call("portfolio_plan")["links"]] == ["backlog", "backlog", "held", "held"]

    close(api, "bd-1")
    cursor = api.ok("GET", f"{BOARD}/changes")["cursor"]
    eventually(lambda: any(f"since={cursor}&" in it.path and "wait=50" in it.path for it in proxy.requests))
    stays(lambda: not web.features())
    asked = len(proxy.requests)
    stays(lambda: len(proxy.requests) == asked, seconds=1.5)

    close(api, "bd-2")
    [first] = eventually(web.features)
    assert "Title of bd-1" in first["spec"] and "Title of bd-2" in first["spec"]
    close(web, first["id"])
    [second] = eventually(lambda: [it for it in api.features() if it["title"] == "Work second"])
    cursor = api.ok("GET", f"{BOARD}/changes")["cursor"]
    eventually(lambda: any(f"since={cursor}&" in it.path and "wait=50" in it.path for it in proxy.requests))
    stays(lambda: len(api.features()) == 3)  # By now the proxy has passed that request on.
    api.stop()
    eventually(lambda: "team-api broke off" in pm.log)
    close(api, second["id"])
    stays(lambda: len(web.features()) == 1)
    api.start()
    eventually(lambda: titles(web) == ["Work first", "Work third"])
    assert (pm.log.count("team-api broke off"), pm.log.count("team-api answers again")) == (1, 1)


def test_follow_retries_until_the_team_is_back(daemons):
    fleet = start_fleet(daemons, follow=True)
    seed(fleet.api, issue("bd-1"))
    fleet.web.stop()
    hold(fleet.pm, "patient", "bd-1")
    close(fleet.api, "bd-1")
    eventually(lambda: "is still held" in fleet.pm.log)
    fleet.web.start()
    eventually(lambda: titles(fleet.web) == ["Work patient"])


def test_pause_and_resume_reach_every_team(fleet):
    assert fleet.pm.cli("pause").stdout == "Paused: team-api, team-web\n"
    assert fleet.api.call("board_status")["paused"]
    fleet.web.stop()
    resumed = fleet.pm.cli("resume")
    assert (resumed.returncode, resumed.stdout) == (1, "Resumed: team-api\n")
    assert "team-web cannot be reached" in resumed.stderr
    assert not fleet.api.call("board_status")["paused"]
