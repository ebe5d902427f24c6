"""The plan's pages, used by someone who is signed in on a phone and has only a keyboard."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.console import fits, key_in, key_press, look_away, tab_to
from tests.support.phone import confirmations, needs_you, tick, type_into, visit
from tests.support.portfolio import hold, titles
from tests.support.teams import RUNS_THE_SPEC, offered, shipped
from tests.support.waiting import eventually

HOSTILE = """<img src=x onerror="window.ran=1"></textarea> '{{ 7*7 }}" {link.id}"""


@pytest.fixture(scope="module")
def api(shared_daemons):
    return shared_daemons.team("api", coder=RUNS_THE_SPEC)


@pytest.fixture(scope="module")
def merged(api):
    return shipped(api, "Merged already")["id"]


@pytest.fixture
def web(daemons):
    return daemons.team("web")


@pytest.fixture
def pm(daemons, api, web):
    return daemons.pm(api, web, follow=True, token="the-token")


def item(label, *blockers, **more):
    return {"board": "web", "label": label, "title": f"Work {label}", "spec": "S", "blockers": blockers} | more


def pick(page, legend, board, title):
    picker = page.get_by_role("dialog").get_by_role("group", name=legend)
    tab_to(page, picker.get_by_label("Board"))
    page.keyboard.press("Home" if board == "api" else "End")
    type_into(page, picker.get_by_label("Find by title or id"), title)
    expect(picker.locator(".choices:not([aria-busy])")).to_contain_text(title)
    tick(page, picker.locator("label", has_text=title).locator("input"))


def open_questions(pm):
    return eventually(lambda: pm.ok("GET", "/api/approvals")["approvals"])


def row(page, title):
    return page.locator(f"#waiters li:has(b:text-is('{title}'))")


def test_work_is_held_read_edited_relinked_and_followed_to_its_feature(page, pm, api, web, merged):
    asked, endpoint, styles = confirmations(page), offered(api, "The endpoint"), web.ready("The styles")
    visit(page, pm, "plan")
    key_press(page, "Hold new work")
    dialog = page.get_by_role("dialog")
    tab_to(page, dialog.get_by_label("For the board"))
    page.keyboard.press("End")
    for label, text in {"Label": "page", "Title": "The page", "Spec": HOSTILE, "Acceptance criteria": "Fast"}.items():
        type_into(page, dialog.get_by_label(label, exact=True), text)
    key_press(dialog, "Hold it")
    expect(dialog.get_by_role("alert")).to_contain_text("Tick a blocker")
    pick(page, "Blockers", "api", "The endpoint")
    pick(page, "Blockers", "web", "The styles")
    key_press(dialog, "Hold it")
    expect(page.locator("#spec")).to_contain_text(HOSTILE)
    assert fits(page) and not page.evaluate("window.ran")
    assert [it["feature"] for it in pm.call("portfolio_plan")["held"][0]["blockers"]] == [endpoint, styles]

    key_press(page, "Edit")
    type_into(page, dialog.get_by_label("Spec"), "Show the users.")
    tab_to(page, dialog.get_by_label("Acceptance criteria"))
    page.keyboard.press("Control+A")
    page.keyboard.press("Delete")
    key_press(dialog, "Save")
    expect(page.locator("#spec .padded")).to_have_text("Show the users.")

    key_press(page, "Add blockers")
    pick(page, "Blockers", "api", "Merged already")
    key_press(dialog, "Link")
    links = page.locator("#blocker-rows > li")
    expect(links).to_have_count(3)
    key_press(links.filter(has_text="The styles"), "Change")
    type_into(page, dialog.get_by_label("Note"), "Nice to have")
    tick(page, dialog.get_by_label("Only advice"))
    key_press(dialog, "Save")
    expect(links.filter(has_text="The styles").locator(".tag")).to_have_text("advice")

    key_press(links.filter(has_text="The endpoint"), "Remove")
    expect(page.locator("#sent")).to_contain_text("held as page, and has been sent to web")
    assert len(asked) == 1 and asked[0].endswith("so the work is sent to web at once.")
    key_press(page, "Open the feature", role="link")
    expect(page).to_have_url(re.compile("team/feature"))
    expect(page.locator("main")).to_contain_text("Show the users.")


def test_a_feature_is_put_on_hold_and_released_and_a_declined_wait_is_asked_again(page, pm, api, web):
    asked, waiter = confirmations(page), web.ready("The form")
    offered(api, "The schema")
    visit(page, pm, "plan")
    key_press(page, "Add a link")
    pick(page, "What waits", "web", "The form")
    pick(page, "Blockers", "api", "The schema")
    key_press(page.get_by_role("dialog"), "Link")
    expect(row(page, "The form")).to_contain_text("on hold")
    key_press(row(page, "The form"), "The form", role="link")
    expect(page.locator("h1")).to_have_text("The form")
    assert "Its PM holds it" in web.feature(waiter)["reason"]

    key_press(page, "Add blockers")
    dialog = page.get_by_role("dialog")
    tab_to(page, dialog.locator("summary"))
    page.keyboard.press("Enter")
    type_into(page, dialog.get_by_label("Until a person says yes to"), "Is it deployed?")
    tick(page, dialog.get_by_label("Remove its other links"))
    key_press(dialog, "Link")
    expect(page.locator("#blocker-rows > li")).to_have_text([re.compile("Is it deployed.*answer it", re.DOTALL)])
    (question,) = open_questions(pm)
    pm.call("answer_approval", id=question["id"], answer={"approved": False})
    expect(page.locator("#state")).to_have_text("Stranded")
    key_press(page, "Ask again")
    expect(page.get_by_role("link", name="answer it")).to_be_visible()
    assert [it["title"] for it in open_questions(pm)] == ["Is it deployed?"]

    key_press(page, "Release")
    expect(page.locator("#blocker-rows .tag")).to_have_text("advice")
    assert "will not wait for approval" in asked[0]
    eventually(lambda: "Its PM holds it" not in web.feature(waiter)["reason"])


def test_a_plan_file_says_what_it_will_do_and_ticked_work_is_released_or_cancelled(page, pm, api, web, merged):
    asked, blocker = confirmations(page), f"api:{api.call('board_create_feature', title='Some day')['id']}"
    items = [item("old", blocker), item("after", "web:old"), item("goes", blocker, f"api:{merged}")]
    first_of_goes = pm.call("portfolio_edit_plan", items=items)["links"][2]
    visit(page, pm, "plan")
    key_in(page, "Apply a plan file", "Check", text="items: [")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("alert")).to_contain_text("not valid YAML at line 1")
    new = [f"- {{board: web, label: {it}, title: Work {it}, spec: S, blockers: ['{blocker}']}}" for it in "abc"]
    text = "\n".join(["items:", *new, "drop: ['web:old']", f"remove: [{first_of_goes}]"])
    dialog.get_by_label("Or choose a file").set_input_files(
        {"name": "plan.yaml", "mimeType": "text/yaml", "buffer": text.encode()}
    )
    expect(dialog.get_by_label("Paste the YAML")).to_have_value(text)
    key_press(dialog, "Check")
    for effect in ("specs deleted (1): web:old", "Sent at once (1): web:goes", "web:after waits for web:old"):
        expect(dialog.get_by_role("status")).to_contain_text(effect)
    assert sorted(it["label"] for it in pm.call("portfolio_plan")["held"]) == ["after", "goes", "old"]
    key_press(dialog, "Apply")
    expect(row(page, "Work goes")).to_contain_text("Ready")
    expect(page.locator("#waiters li").first).to_contain_text("Stranded")

    for label in "ab":
        tick(page, page.get_by_label(f"Tick Work {label}", exact=True))
    key_press(page, "Release ticked")
    expect(page.locator("#toasts")).to_contain_text("Released 2.")
    assert titles(web) == ["Work a", "Work b", "Work goes"] and "(web:a)" in asked[0] and "(web:b)" in asked[0]
    tick(page, page.get_by_label("Tick Work c"))
    key_press(page, "Cancel ticked")
    expect(row(page, "Work c")).to_have_count(0)

    key_press(row(page, "Work after"), "Work after", role="link")
    key_press(page, "Cancel work")
    expect(page.locator("h1")).to_have_text("Plan")
    assert pm.call("portfolio_plan")["held"] == [] and "cannot be brought back" in asked[-1]
    assert "may have been cancelled" in pm.request("GET", "/console/plan/held?board=web&id=c").text


def test_a_removed_link_says_so_while_the_pointer_holds_its_row(page, pm, api):
    first, second = (offered(api, it) for it in ("Kept blocker", "Needless blocker"))
    pm.call("portfolio_edit_plan", items=[item("two", f"api:{first}", f"api:{second}")])
    confirmations(page)
    visit(page, pm, "plan/held?board=web&id=two")
    link = page.locator("#blocker-rows > li", has=page.get_by_role("link", name="Needless blocker"))
    link.get_by_role("button", name="Remove").click()
    expect(link.get_by_text("Removed", exact=True)).to_be_visible()
    expect(link.get_by_text("Blocking", exact=True)).to_be_hidden()
    look_away(page)
    expect(link).to_have_count(0)


def test_a_press_removes_the_link_that_was_aimed_at_while_rows_come_and_go(page, pm, api):
    blocker = offered(api, "Awaited")
    pm.call("portfolio_edit_plan", items=[item(it, f"api:{blocker}") for it in "abc"])
    visit(page, pm, "plan")
    button = row(page, "Work b").get_by_role("button", name="Remove")
    tab_to(page, button)
    place = button.bounding_box()
    pm.call("portfolio_edit_plan", items=[item("lost", "api:bd-nope")], drop=["web:a"])
    expect(page.locator("#waiters li").last).to_contain_text("Work lost")
    assert button.bounding_box() == pytest.approx(place, abs=1)
    page.keyboard.press("Enter")
    expect(row(page, "Work b")).to_contain_text("No blocker")
    assert [it["from_feature"] for it in pm.call("portfolio_plan")["links"]] == ["c", "lost"]
    assert "Work lost" in needs_you(pm)

    look_away(page)
    box = page.locator("#graph .box", has_text="Work c")
    expect(box).to_contain_text("Held")
    api.call("board_merge", feature_id=blocker)
    expect(box).to_have_count(0)
    expect(page.locator("#waiters li").last).to_contain_text(re.compile("Work c.*Ready", re.DOTALL))


def test_a_large_plan_is_paged_and_searched_and_any_of_its_work_can_be_picked(page, pm, api):
    root = f"api:{api.call('board_create_feature', title='The root')['id']}"
    items = [item(f"n{n:03}", f"web:n{n - 1:03}" if n % 6 else root) for n in range(600)]
    pm.call("portfolio_edit_plan", items=items)
    visit(page, pm, "plan")
    expect(page.locator("#graph .steps li")).to_have_count(7)
    expect(page.locator("#waiters li b")).to_have_text([f"Work n{n:03}" for n in range(0, 600, 6)])
    assert "Work n599" in pm.request("GET", "/console/plan?page=6").text
    page.keyboard.press("/")
    page.keyboard.insert_text("N59")
    expect(page.locator("#waiters li")).to_have_count(10)
    expect(page.locator("#graph .graph .arrow")).to_have_count(10)
    assert fits(page)

    visit(page, pm, "plan/held?board=web&id=n000")
    key_press(page, "Add blockers")
    tab_to(page, page.get_by_role("dialog").get_by_label("Board"))
    page.keyboard.press("End")
    expect(page.locator(".choices")).to_contain_text("These are 30 of 599.")
    expect(page.locator(".choices")).not_to_contain_text("The root")
    pick(page, "Blockers", "web", "Work n599")
    key_press(page.get_by_role("dialog"), "Link")
    expect(page.locator("#blocker-rows")).to_contain_text("Work n599")
    assert "flowchart LR" in pm.request("GET", "/console/plan/mermaid").text


def test_autodispatch_is_previewed_and_a_send_that_fails_is_shown_until_it_works(page, daemons, api, web):
    pm, blocker = daemons.pm(api, web, token="the-token"), offered(api, "Soon merged")
    hold(pm, "due", blocker, "web", "api")
    api.call("board_merge", feature_id=blocker)
    eventually(lambda: "1 held feature can be sent" in needs_you(pm))
    visit(page, pm, "plan")
    web.stop()
    key_press(page, "Preview autodispatch")
    expect(page.locator("#preview")).to_contain_text("Work due")
    key_press(page, "Run autodispatch")
    expect(page.locator("#toasts .failed")).to_contain_text("web cannot be reached")
    expect(row(page, "Work due")).to_contain_text("Not sent")
    assert "Not sent" in needs_you(pm)

    web.start()
    key_press(page, "Preview autodispatch")
    key_press(page, "Run autodispatch")
    expect(page.locator("#toasts")).to_contain_text("Dispatched 1 ")
    assert titles(web) == ["Work due"] and "Work due" not in needs_you(pm)
