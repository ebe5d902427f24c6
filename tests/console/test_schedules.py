import re

from playwright.sync_api import expect

from tests.support.console import fits, key_in, key_press, look_away, tab_to
from tests.support.gateway import says
from tests.support.phone import confirmations, needs_you, row_of, tick, type_into, visit
from tests.support.waiting import eventually


def jobs(pm):
    return {it["id"]: it for it in pm.call("list_schedules")["jobs"]}


def test_boards_are_watched_and_a_job_is_added_and_cancelled_while_the_list_changes(page, daemons):
    api, web = daemons.team("api"), daemons.team("web")
    pm, asked = daemons.pm(api, web, token="owner"), confirmations(page)
    visit(page, pm, "schedules")
    key_in(page, "Watch the boards", "Watch", interval_min="5")
    expect(row_of(page, "Watch the boards")).to_contain_text("*/5 * * * *")
    assert jobs(pm)["watch"]["tool"] == "portfolio_diff"

    web.stop()
    expect(page.locator(".toast")).to_have_count(0)
    key_press(page, "Watch the boards")
    dialog = page.get_by_role("dialog")
    tick(page, dialog.get_by_label("web"))
    key_press(dialog, "Watch")
    expect(page.locator(".toast")).to_have_class(["toast failed"])

    key_press(page, "Add a schedule")
    assert not [it for it in dialog.locator("option").all_inner_texts() if re.search(r"[_`]|\(needs", it)]
    tab_to(page, dialog.get_by_label("What it does"))
    page.keyboard.type("Send held")
    type_into(page, dialog.locator("[name=when]"), "whenever")
    key_press(dialog, "Schedule")
    expect(dialog.get_by_role("alert")).to_contain_text("whenever")
    type_into(page, dialog.locator("[name=when]"), "every 90m")
    key_press(dialog, "Schedule")
    cancel = row_of(page, "Send held work that is due").get_by_role("button", name="Cancel")

    tab_to(page, cancel)
    pm.call("cancel_schedule", job_id="watch")
    expect(page.locator("#jobs [data-gone]")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(cancel).to_be_disabled()
    look_away(page)
    expect(page.locator("#jobs li")).to_contain_text(["Boards: web"])
    assert asked[0].startswith("Cancel “Send held work that is due”") and fits(page)


def test_what_a_job_needs_is_asked_for_in_fields(page, daemons):
    pm = daemons.pm(daemons.team("api"), token="owner")
    visit(page, pm, "schedules")
    key_press(page, "Add a schedule")
    dialog = page.get_by_role("dialog")
    for tool in dialog.locator("optgroup option").evaluate_all("all => all.map(it => it.value)"):
        assert pm.request("GET", f"/console/schedules/fields?tool={tool}").status_code == 200, tool
    tab_to(page, dialog.get_by_label("What it does"))
    page.keyboard.type("List one")
    expect(state := dialog.locator("[name*=state]")).to_be_attached()
    type_into(page, dialog.locator("#job-fields [required]"), "api")
    tab_to(page, dialog.get_by_text("Its options"))
    page.keyboard.press("Enter")
    type_into(page, dialog.get_by_label("Limit", exact=True), "5")
    tab_to(page, state)
    page.keyboard.type("Blocked")
    type_into(page, dialog.locator("[name=when]"), "every 90m")
    assert fits(page)
    key_press(dialog, "Schedule")
    expect(page.locator("#jobs li")).to_contain_text(["Board: api"])
    assert [it["arguments"] for it in jobs(pm).values()] == [{"board": "api", "limit": 5, "state": "blocked"}]
    expect(page.locator("#job-fields *")).to_have_count(0)


def test_a_job_of_portfolio_watch_reports_changes_and_wakes_the_model_only_for_them(daemons, gateway):
    api = daemons.team("api")
    pm = daemons.pm(api, config=gateway.config)
    gateway.script(says("One is new."))
    pm.call("schedule_task", tool="portfolio_watch", arguments={"interval_min": 5}, when="every 1s", job_id="w")
    eventually(lambda: jobs(pm)["w"]["fires"] >= 2)
    assert gateway.requests == []
    api.call("board_create_feature", title="Fresh work")
    eventually(lambda: "One is new." in pm.request("GET", "/console/activity?kind=report").text)
    assert len(gateway.requests) == 1 and "Fresh work" in str(gateway.requests)


def test_a_failing_job_needs_a_person_until_it_is_cancelled(daemons):
    pm = daemons.pm()
    pm.call("schedule_task", tool="portfolio_board_read", arguments={"board": "gone"}, when="every 1s", job_id="j")
    eventually(lambda: "No board is named gone; there are none yet; add one." in needs_you(pm))
    pm.call("cancel_schedule", job_id="j")
    assert "No board is named" not in needs_you(pm)
