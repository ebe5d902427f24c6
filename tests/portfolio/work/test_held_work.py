"""Held work by its label, through a real PM."""

import json

from tests.support.beads import close, close_as_merged, issue, seed
from tests.support.portfolio import hold, start_fleet, titles
from tests.support.servers import forward
from tests.support.waiting import eventually, stays


def said(pm, *args, **options):
    done = pm.cli(*args, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_held_work_is_read_edited_relinked_released_and_dropped(fleet):
    pm, web = fleet.pm, fleet.web
    seed(fleet.api, issue("bd-1"), issue("bd-2"), issue("bd-3"))
    said(pm, "link", "team-web:page", "team-api:bd-1", "team-api:bd-2", "--title", "Page", "--spec", "One.")
    joined = said(pm, "link", "team-web:page", "team-api:bd-3", "--title", "Page", "--spec", "Two.", "--priority", "3")
    assert "at priority 3" in joined and "  One.\n" in joined and "  Two." in joined
    said(pm, "edit", "team-web", "page", "--spec", "Edited.")
    said(pm, "link", "team-web:page", "team-api:bd-2", "--replace")
    shown = said(pm, "feature", "team-web", "page")
    assert "page (held): Page" in shown and "Edited." in shown and "bd-2 (blocking)" in shown and "bd-1" not in shown

    [link] = pm.call("portfolio_plan")["links"]
    assert "It has no blocker" in said(pm, "link", "--remove", link["id"])
    assert pm.call("portfolio_autodispatch")["dispatched"] == []
    assert [(it["label"], it["spec"], it["blockers"]) for it in pm.call("portfolio_plan")["held"]] == [
        ("page", "Edited.", [])
    ]
    assert pm.refusal("portfolio_retry_feature", board="team-web", feature_id="page")["code"] == "held"

    hold(pm, "other", "bd-1")
    hold(pm, "third", "bd-1")
    assert "is ready" in said(pm, "release", "team-web", "page", "other")
    assert [(it["spec"], it["priority"], it["reason"]) for it in web.features()] == [
        ("Spec of other", 2, ""),
        ("Edited.", 3, ""),
    ]
    assert said(pm, "cancel", "--state", "held") == "team-web:third is cancelled.\n"
    assert pm.call("portfolio_plan")["held"] == [] and len(web.features()) == 2


def test_a_file_goes_in_whole_or_not_at_all(fleet, tmp_path):
    pm, file = fleet.pm, tmp_path / "plan.yaml"
    lines = [
        "items:",
        "  - {board: team-web, label: b, title: B, spec: S, blockers: [team-api:a]}",
        "  - {board: team-api, label: a, title: A, spec: S, blockers: [team-web:b]}",
    ]
    file.write_text("\n".join(lines))
    refused = pm.cli("link", "--file", file)
    assert refused.returncode == 1 and "cycle" in refused.stderr and pm.call("portfolio_plan")["held"] == []

    file.write_bytes("\r\n".join(lines).replace("[team-web:b]", "[TEAM-API:bd-1]").encode("utf-8-sig"))
    assert "Held: 2. Linked: 2." in said(pm, "link", "--file", file)
    assert [it["to_board"] for it in pm.call("portfolio_plan")["links"]] == ["team-api", "team-api"]


def test_under_follow_links_added_one_by_one_release_nothing_early(daemons):
    fleet = start_fleet(daemons, follow=True)
    pm, api, web = fleet.pm, fleet.api, fleet.web
    seed(api, issue("bd-1", status="closed"), issue("bd-2"))
    hold(pm, "page", "bd-1")
    hold(pm, "alone", "bd-1")
    stays(lambda: not web.features())
    hold(pm, "page", "bd-2")
    close(api, "bd-2")
    eventually(web.features)
    assert [it["id"] for it in pm.call("portfolio_report")["stranded"]] == ["alone"] and titles(web) == ["Work page"]
    assert [it["title"] for it in pm.call("portfolio_autodispatch")["dispatched"]] == ["Work alone"]


def test_a_shipped_label_with_a_new_spec_is_a_new_feature(fleet):
    pm, web = fleet.pm, fleet.web
    seed(fleet.api, issue("bd-1", status="closed"))
    for spec in ("One.", "Two."):
        assert not hold(pm, "bump", "bd-1", spec=spec)["dispatched"]
        [sent] = pm.call("portfolio_autodispatch")["dispatched"]
        close_as_merged(web, sent["feature"])
        assert hold(pm, "bump", "bd-1", spec=spec)["dispatched_feature"] == sent["feature"]
    assert sorted(it["spec"][:4] for it in web.features()) == ["One.", "Two."]


def test_a_change_to_work_whose_reply_was_lost_reaches_its_feature(fleet, via_proxy):
    pm, web = fleet.pm, fleet.web
    seed(fleet.api, issue("bd-1", status="closed"), issue("bd-2"))
    for label in ("edited", "dropped", "relinked"):
        hold(pm, label, "bd-1")
    proxy = via_proxy(pm, web)
    proxy.answer = lambda request: ((answer := forward(request, web.url)) and request.path != "/a2a" and answer) or None
    assert len(pm.call("portfolio_autodispatch")["errors"]) == len(web.features()) == 3
    refused = pm.refusal("portfolio_cancel_feature", board="team-web", feature_id="dropped")
    assert "may be on its board already" in refused["detail"]

    proxy.answer = lambda request: forward(request, web.url)
    pm.call("portfolio_update_feature", board="team-web", feature_id="edited", spec="New.")
    pm.call("portfolio_cancel_feature", board="team-web", feature_id="dropped")
    hold(pm, "relinked", "bd-2")
    now = {it["title"]: it for it in web.features()}
    assert (len(now), now["Work edited"]["spec"], now["Work dropped"]["state"]) == (3, "New.", "cancelled")
    assert "team-api:bd-2" in now["Work relinked"]["reason"]


def test_work_for_a_team_that_is_down_can_be_edited_and_dropped(fleet):
    pm = fleet.pm
    seed(fleet.api, issue("bd-1", status="closed"))
    hold(pm, "page", "bd-1")
    pm.call("portfolio_boards")
    fleet.web.stop()
    assert pm.call("portfolio_autodispatch")["errors"]
    assert (
        pm.call("portfolio_update_feature", board="team-web", feature_id="page", priority=0)["feature"]["priority"] == 0
    )
    assert "Work is held for it, which cannot be sent: team-web:page." in said(pm, "fleet", "remove", "team-web")
    assert pm.call("portfolio_cancel_feature", board="team-web", feature_id="page")["feature"]["spec"] == "Spec of page"
    assert json.loads(said(pm, "plan", "--json"))["held"] == []
