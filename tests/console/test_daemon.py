"""The daemon's own page, and the page that calls any tool."""

import json
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.console import fits, key_press, look_away
from tests.support.daemons import BUNDLED
from tests.support.phone import confirmations, needs_you, restart_on_screen, row_of, type_into, visit
from tests.support.repos import make_repo


def test_a_fleet_is_checked_mended_restarted_and_stopped(page, daemons, tmp_path):
    pm = daemons.start("pm", command=("up", make_repo(tmp_path / "api"), "--gate", "no-such-gate"))
    asked = confirmations(page)
    visit(page, pm, "daemon")
    key_press(page, "Check the set-up")
    expect(page.locator("#toasts .failed")).to_contain_text("These failed the check: api: gate.", timeout=90_000)
    expect(row_of(page, "api: gate")).to_contain_text("no-such-gate")
    expect(row_of(page, "git").locator(".state")).to_have_text("Passed")
    expect(page.locator("#findings")).not_to_contain_text("--")
    assert "api: gate" in needs_you(pm) and fits(page)

    pm.call("portfolio_up", gate=["true"])
    key_press(page, "Check the set-up")
    expect(page.locator("#toasts")).to_contain_text("No check failed.", timeout=90_000)
    assert "Check failed" not in needs_you(pm)

    restart_on_screen(page, pm)
    look_away(page)
    expect(page.locator("#set-up")).to_contain_text("Not checked since the daemon started")  # With no new sign-in.
    expect(page.locator("#offline")).to_be_hidden()
    key_press(page, "Stop")
    assert pm.process.wait(timeout=60) == 0
    expect(page.locator("#offline")).to_be_visible()
    assert [it.partition("?")[0] for it in asked] == ["Restart pm and its 1 local team", "Stop pm and its 1 local team"]


def test_checks_that_are_asked_for_together_run_once(daemons):
    team = daemons.team(token="owner")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: team.call("check_setup"), range(2))
    assert first == second and first["ok"]
    assert team.call("check_setup")["checked_at"] > first["checked_at"]


def test_any_tool_is_called_from_its_page(page, daemons):
    team, asked = daemons.team(token="owner"), confirmations(page)
    visit(page, team, "tools")
    type_into(page, page.get_by_role("searchbox"), "Create FEATURE")
    expect(row_of(page, "list_plugins")).to_have_count(0)
    key_press(page, "board_create_feature", role="link")
    type_into(page, page.get_by_role("textbox", name="Title"), "<b>Bold</b>")
    type_into(page, page.get_by_role("textbox", name="Spec"), "One.\nTwo.")
    type_into(page, page.get_by_label("Priority"), "99")
    key_press(page, "Call")
    expect(page.get_by_role("alert")).to_contain_text("Priority")
    type_into(page, page.get_by_label("Priority"), "1")
    team.call("board_create_feature", title="Another", spec="It redraws the page.")
    key_press(page, "Call")
    result = page.get_by_role("region", name="The result")
    expect(result).to_contain_text("<b>Bold</b>")
    made = team.feature(json.loads(result.inner_text())["id"])
    assert (made["spec"], made["priority"]) == ("One.\nTwo.", 1) and fits(page)
    assert "Call board_create_feature?\nTitle: <b>Bold</b>\n" in asked[-1]

    visit(page, team, "tool?name=list_plugins")
    key_press(page, "Call")
    expect(result).to_contain_text("project_board")
    assert len(asked) == 2  # A tool that only reads asks nothing.


def test_a_token_is_not_shown_in_the_question(page, daemons):
    pm, team, asked = daemons.pm(token="owner"), daemons.team(token="the-teams-token"), confirmations(page)
    visit(page, pm, "tool?name=fleet_add_remote")
    for label, value in {"Name": "api", "Url": team.url, "Token": team.token}.items():
        type_into(page, page.locator("main").get_by_label(label), value)
    key_press(page, "Call")
    expect(page.get_by_role("region", name="The result")).to_contain_text(team.url)
    assert "Token: (hidden)" in asked[0] and team.token not in page.content()


def test_every_bundled_tool_has_a_page(daemons):
    daemon = daemons.start("all", {"plugins": {"enabled": BUNDLED}})
    names = [it["name"] for it in daemon.ok("GET", "/api/tools")["tools"]]
    assert len(names) > 50
    assert [it for it in names if daemon.request("GET", f"/console/tool?name={it}").status_code != 200] == []
    assert daemon.request("GET", "/console/tool?name=nothing").status_code == 404
