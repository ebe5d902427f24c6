"""At the PM, only a merge is called one, and only work that needs no merge releases."""

import pytest

from protoagent_plugins.portfolio.reports.diff import compare, snapshot_of
from protoagent_plugins.portfolio.work.graph import Graph
from protoagent_plugins.portfolio.work.records import Change, Link, Node
from protoagent_plugins.portfolio.work.views import make_plan
from protoagent_plugins.project_board.api import Brief
from tests.support.beads import close, issue, seed
from tests.support.portfolio import hold, start_fleet
from tests.support.waiting import eventually


def done(ending):
    return {"a": Brief("a", "A", "done", ending=ending)}


@pytest.mark.parametrize(
    ("was", "now", "reported"),
    [
        (None, "merged", []),
        (None, "closed", []),
        (None, "closed_unmerged", []),
        (None, "reverted", ["reverted"]),
        ("closed", None, []),
        ("closed", "merged", ["merged"]),
        ("closed_unmerged", "closed", ["closed"]),
        ("reverted", "merged", ["merged"]),
        ("reverted", "reverted", []),
    ],
)
def test_a_snapshot_or_team_that_knows_no_endings_makes_no_news(was, now, reported):
    assert list(compare(snapshot_of(done(was)), done(now)).model_dump()) == reported


def test_an_old_close_that_turns_out_to_be_a_cancel_is_no_news():
    given_up = {"a": Brief("a", "A", "cancelled", reason="Closed by hand: wontfix")}
    assert not compare(snapshot_of(done(None)), given_up)
    assert compare({"a": ("ready", False, "A")}, given_up).cancelled


@pytest.mark.parametrize(
    ("ending", "live", "archived"),
    [
        (None, "satisfied", "satisfied"),
        ("closed", "satisfied", "satisfied"),
        ("closed_unmerged", "blocking", "dangling"),
        ("reverted", "dangling", "dangling"),
    ],
)
def test_which_endings_satisfy_a_link(ending, live, archived):
    links = Change(links=[Link(id="l", from_board="web", from_feature="w", to_board="api", to_feature="a")])
    assert make_plan(Graph(links), {"api": done(ending)}).links[0].status == live
    assert make_plan(Graph(links, {Node("api", "a"): done(ending)["a"]}), {}).links[0].status == archived


def feed(daemon, feature_id):
    return [it["kind"] for it in daemon.ok("GET", "/api/activity")["events"] if it["data"].get("id") == feature_id]


def test_work_closed_while_unmerged_holds_until_a_person_says_that_it_is_done(daemons):
    fleet = start_fleet(daemons, follow=True)
    pm, api, web = fleet.pm, fleet.api, fleet.web
    seed(api, issue("a", labels=["attempt:1"]))
    hold(pm, "page", "a")
    pm.call("portfolio_diff")

    close(api, "a")
    [link] = pm.call("portfolio_plan")["links"]
    assert (link["status"], link["to_state"]) == ("blocking", "closed_unmerged")
    assert "`protoagent done team-api a`" in link["reason"]
    assert "`protoagent done team-api a`" in pm.call("portfolio_rollup")["warnings"][0]
    assert pm.call("portfolio_autodispatch")["dispatched"] == web.features() == []
    assert list(pm.call("portfolio_diff")["changes"]["team-api"]) == ["closed_unmerged"]
    eventually(lambda: "closed_unmerged" in feed(pm, "a") and "closed_unmerged" in feed(api, "a"))

    job = {"prompt": "Finish it.", "when": "every 1h", "tool": "portfolio_mark_done"}
    assert "person" in pm.refusal("schedule_task", **job, arguments={"board": "team-api", "feature_id": "a"})["detail"]
    assert pm.cli("done", "team-api", "a", "--reason", "It was there already.").stdout == "team-api:a is done.\n"
    [sent] = eventually(web.features)
    assert "closed without a merge" in sent["spec"] and "It was there already." in sent["spec"]
    assert "had merged" not in sent["spec"]
    assert list(pm.call("portfolio_diff")["changes"]["team-api"]) == ["closed"]
    eventually(lambda: feed(pm, "a")[-2:] == feed(api, "a") == ["closed_unmerged", "closed"])


def test_a_revert_holds_what_is_left_and_flags_what_is_out(daemons):
    fleet = start_fleet(daemons, follow=True)
    pm, api = fleet.pm, fleet.api
    seed(api, issue("a"))
    hold(pm, "early", "a")
    close(api, "a", "merged: commit abc1234")
    out = eventually(lambda: pm.call("portfolio_plan")["links"][0]["dispatched_feature"])
    pm.call("portfolio_diff")

    close(api, "a", "merged: commit abc1234 (reverted by def5678)")
    assert list(pm.call("portfolio_diff")["changes"]["team-api"]) == ["reverted"]
    hold(pm, "late", "a")
    assert pm.call("portfolio_autodispatch")["dispatched"] == []
    plan = pm.call("portfolio_plan")
    assert [(it["status"], it["to_state"]) for it in plan["links"]] == [("dangling", "reverted")] * 2
    assert plan["at_risk"] == [{"board": "team-web", "feature": out, "blocker": "team-api:a"}]
    assert f"team-web:{out} on team-api:a" in pm.call("portfolio_rollup")["warnings"][0]
    assert [it["id"] for it in pm.call("portfolio_report", since="2000-01-01")["reverted"]] == ["a"]
    eventually(lambda: "at_risk" in feed(pm, out) and "reverted" in feed(pm, "a") and "reverted" in feed(api, "a"))
    assert "Its merge was reverted by def5678" in pm.request("GET", "/console/overview").text
