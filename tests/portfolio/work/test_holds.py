"""A plain link holds a feature that is on its board."""

import pytest

from tests.portfolio.test_mixed_fleets import TextTeam
from tests.support.beads import close, close_as_merged, issue, seed
from tests.support.portfolio import hold
from tests.support.teams import WRITES_A_FILE, Latch, lane, runs
from tests.support.waiting import eventually, stays


def link(pm, waiter, blocker="bd-1", **more):
    return pm.call("portfolio_link", from_board="web", from_feature=waiter, blockers=f"api:{blocker}", **more)


@pytest.fixture
def api(daemons):
    seed(team := daemons.team("api"), issue("bd-1"))
    return team


@pytest.mark.parametrize("follow", [False, True])
def test_it_does_not_start_until_the_pm_has_seen_its_blocker_merge(daemons, api, follow):
    web = daemons.team("web", coder=WRITES_A_FILE, auto_merge=True)
    pm = daemons.pm(api, web, follow=follow)
    pm.call("portfolio_pause")
    waiter, advised = web.ready("Waits"), web.ready("Advised")
    link(pm, waiter)
    assert link(pm, advised, advisory=True)["link"]["advisory"]
    pm.call("portfolio_resume")
    web.reaches(advised, "done")
    assert "api:bd-1" in web.feature(waiter)["reason"]

    pm.stop()
    close_as_merged(api, "bd-1")
    web.restart()
    api.stop()
    stays(lambda: runs(web, waiter) == 0)
    pm.start()
    stays(lambda: runs(web, waiter) == 0)
    api.start()
    assert web.reaches(waiter, "done")["reason"] == ""


def test_a_feature_that_is_being_built_is_offered_and_does_not_merge(daemons, api, tmp_path):
    latch = Latch(tmp_path)
    web = daemons.team("web", coder=f"{latch.script}; {WRITES_A_FILE}", auto_merge=True)
    pm, waiter = daemons.pm(api, web), web.ready("Waits")
    latch.reached()
    made = link(pm, waiter)["link"]
    latch.open()
    web.reaches(waiter, "in_review")
    assert "api:bd-1" in pm.refusal("portfolio_merge_feature", board="web", feature_id=waiter)["detail"]
    stays(lambda: lane(web, waiter) == "in_review")
    pm.call("portfolio_link", remove=made["id"])
    web.reaches(waiter, "done")


def test_a_blocker_that_is_added_to_a_label_after_its_release_holds_the_feature(daemons, api, tmp_path):
    latch = Latch(tmp_path)
    web = daemons.team("web", coder=f"{latch.script}; {WRITES_A_FILE}", auto_merge=True)
    pm = daemons.pm(api, web, follow=True)
    seed(api, issue("bd-2"))
    hold(pm, "page", "bd-1", board="web", on="api")
    close_as_merged(api, "bd-1")
    latch.reached()
    [waiter] = [it["id"] for it in web.features()]
    link(pm, "page", "bd-2")
    latch.open()

    web.reaches(waiter, "in_review")
    stays(lambda: lane(web, waiter) == "in_review")
    assert "api:bd-2" in web.feature(waiter)["reason"]
    close_as_merged(api, "bd-2")
    web.reaches(waiter, "done")


def test_a_revert_holds_it_again_and_a_person_can_let_it_go(daemons, api):
    web = daemons.team("web")
    pm, waiter = daemons.pm(api, web), web.ready("Waits")
    close_as_merged(api, "bd-1")
    link(pm, waiter)
    assert web.feature(waiter)["reason"] == ""
    close(api, "bd-1", f"merged: commit {'c' * 40} (reverted)")
    assert api.feature("bd-1")["ending"] == "reverted"
    eventually(lambda: web.feature(waiter)["reason"])
    assert pm.call("portfolio_release", board="web", feature_id=waiter)["feature"]["reason"] == ""
    stays(lambda: not web.feature(waiter)["reason"])


def test_a_hold_outlasts_the_loss_of_the_links_until_a_person_lifts_it(daemons, api):
    web = daemons.team("web")
    pm, other, waiter = daemons.pm(api, web, follow=True), daemons.pm(api, web, name="other"), web.ready("Waits")
    link(pm, waiter)
    other.call("portfolio_link", remove=link(other, waiter)["link"]["id"])
    (pm.home / "portfolio_links.json").unlink()
    pm.restart()
    stays(lambda: web.feature(waiter)["reason"])
    assert pm.call("portfolio_release", board="web", feature_id=waiter)["feature"]["reason"] == ""


def test_a_link_that_cannot_hold_is_refused_or_shown_as_advice(daemons, api, server):
    web, upstream = daemons.team("web"), TextTeam()
    pm, waiter = daemons.pm(api, web), web.ready("Waits")
    web.stop()
    refused = pm.refusal("portfolio_link", from_board="web", from_feature=waiter, blockers="api:bd-1")
    assert "--advisory" in refused["detail"] and pm.call("portfolio_plan")["links"] == []

    pm.ok("POST", "/api/fleet/remotes", {"name": "old", "url": server(upstream).url})
    made = pm.call("portfolio_link", from_board="old", from_feature=upstream.add("Theirs"), blockers="api:bd-1")
    assert made["link"]["advisory"] and "only advice" in made["warnings"][0]
