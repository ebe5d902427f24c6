"""The overview: what needs a person, and what happened since the last look."""

import time

import pytest
from playwright.sync_api import expect

from tests.support import spawned
from tests.support.console import fits, key_press, tab_to
from tests.support.phone import confirmations, needs_you, visit
from tests.support.repos import commit, git, make_repo
from tests.support.teams import RUNS_THE_SPEC, WRITES_A_FILE, blocked, offered

AN_HOUR_S = 3600


@pytest.fixture(scope="module")
def api(shared_daemons):
    return shared_daemons.team("api", coder=RUNS_THE_SPEC)


@pytest.fixture(scope="module")
def pm(shared_daemons, api):
    return shared_daemons.pm(api, follow=True, token="the-owners-token")


def test_a_visit_begins_with_what_happened_since_the_last_one(page, pm, api):
    api.call("board_merge", feature_id=offered(api, "Seen already"))
    visit(page, pm, "overview")
    news = page.locator("#last-look")
    expect(news).to_contain_text("In the last 12 hours")
    expect(news).to_contain_text("1 merged")
    page.reload()  # What it shows now is what was seen.
    page.goto(f"{pm.url}/console/activity")

    for title in ("New one", "New two"):
        api.call("board_merge", feature_id=offered(api, title))
    stuck = blocked(api, "Stuck", "exit 1")["id"]
    page.clock.set_system_time(time.time() + AN_HOUR_S)
    for _ in ("the first look", "a later look of the same visit"):
        visit(page, pm, "overview")
        expect(news).to_contain_text("Since you last looked")
        expect(news).to_contain_text("2 merged")
        expect(news).to_contain_text("1 blocked")

    key_press(news, "Report", role="link")
    expect(page.locator("#merged b")).to_have_text(["New two", "New one"])
    tab_to(page, page.locator("#blocked summary"))
    page.keyboard.press("Enter")
    expect(page.locator("#blocked").get_by_text(stuck)).to_be_visible()
    key_press(page, "A week", role="link")
    expect(page.locator("#merged b")).to_have_text(["New two", "New one", "Seen already"])
    assert fits(page)


def test_a_merge_lands_the_commit_that_was_shown_or_nothing(page, pm, api, tmp_path):
    feature_id, asked = offered(api, "Changes behind the reader"), confirmations(page)
    shown = api.feature(feature_id)["commit"]
    visit(page, pm, "overview")
    row = page.locator("#needs li", has_text=feature_id)
    expect(row).to_contain_text(shown[:10])

    page.route("**/console/overview*", lambda route: route.abort())  # The page falls behind.
    git(api.repo, "worktree", "add", tmp_path / "by-hand", f"feat/{feature_id}")
    commit(tmp_path / "by-hand", {"unseen": "A change that nobody was shown.\n"})
    git(api.repo, "worktree", "remove", tmp_path / "by-hand")
    key_press(row, "Merge")
    expect(page.locator(".toast.failed")).to_contain_text(shown[:7])
    assert shown[:10] in asked[0] and "Changes behind the reader" in asked[0]
    assert not (api.repo / "unseen").exists()

    page.unroute("**/console/overview*")
    visit(page, pm, "overview")
    expect(row).to_contain_text(git(api.repo, "rev-parse", f"feat/{feature_id}")[:10])
    key_press(row, "Merge")
    api.reaches(feature_id, "done")
    assert (api.repo / "unseen").exists()


def test_a_blocked_feature_is_unblocked_from_its_row(page, pm, api, tmp_path):
    feature_id = blocked(api, "Fails at first", f"test -e {tmp_path}/mended && {WRITES_A_FILE}")["id"]
    (tmp_path / "mended").touch()
    visit(page, pm, "overview")
    key_press(page.locator("#needs li", has_text=feature_id), "Unblock")
    api.reaches(feature_id, "in_review")


def test_a_stopped_team_is_no_fault_and_an_archived_teams_day_still_counts(daemons, tmp_path):
    pm = daemons.pm(process=True)
    spawned.spin_up(pm, "gone", make_repo(tmp_path / "gone"), coder=spawned.BUILDS, auto_dispose=False)
    spawned.reaches(pm, "gone", feature := spawned.send(pm, "gone"), "in_review")
    pm.call("portfolio_merge_feature", board="gone", feature_id=feature)
    assert pm.request("POST", "/api/fleet/gone/stop").is_success
    overview = pm.request("GET", "/console/overview").text
    assert overview.count(">Stopped<") == 2 and "Unreachable" not in overview
    assert "Its work waits until it is started." in needs_you(pm)

    pm.call("portfolio_teardown_team", name="gone")
    overview = pm.request("GET", "/console/overview").text
    assert 'id="merged-today">1<' in overview and "1 of 1 coder run reported no cost" in overview
    assert "Stopped" not in overview
