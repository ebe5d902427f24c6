import pytest
from playwright.sync_api import expect

from protoagent.approvals.questions import Asker, Question
from tests.support.console import fits, key_press, look_away, tab_to
from tests.support.phone import confirmations, tick, type_into, visit

ROWS = [{"id": name, "title": f"Mend {name}"} for name in ("api", "web", "cli")]
KEPT = {"type": "object", "properties": {"id": {"enum": [it["id"] for it in ROWS]}, "note": {"type": "string"}}}
SCHEMA = {"type": "object", "properties": {"keep": {"type": "array", "items": KEPT}}}


@pytest.fixture
def solo(daemons):
    return daemons.start("solo", token="owner")


@pytest.fixture
def ask(daemons, solo):
    def ask(review):
        asker = Asker(name=f"Review of {review}", page=f"/console/review?id={review}")
        question = Question(title="Which follow-ups?", input_schema=SCHEMA, items=ROWS, timeout_s=3600, asker=asker)
        return daemons.loop.submit(solo.host.approvals.open(review, question)).result().id

    return ask


def card_of(page, review):
    return page.locator("#questions > li", has_text=f"Review of {review}")


def test_a_filter_keeps_what_was_ticked_and_enter_in_a_note_sends_nothing(page, solo, ask):
    _, shop = ask("bank"), ask("shop")
    visit(page, solo, "approvals")
    card = card_of(page, "shop")
    expect(card.get_by_role("link", name="Review of shop")).to_have_attribute("href", "/console/review?id=shop")
    type_into(page, card.get_by_placeholder("Note").first, "Soon")
    page.keyboard.press("Enter")

    type_into(page, page.get_by_role("searchbox"), "SHOP cli")
    expect(card_of(page, "bank")).to_be_hidden()
    expect(card.locator(".item:visible b")).to_have_text(["Mend api", "Mend cli"])
    assert solo.call("get_approval", id=shop)["state"] == "open" and fits(page)
    key_press(card, "Select those shown")
    key_press(card, "Send answer")
    expect(page.locator("#toasts")).to_contain_text("Answered.")
    assert solo.call("get_approval", id=shop)["answer"] == {"keep": [{"id": "api", "note": "Soon"}, {"id": "cli"}]}
    look_away(page)
    expect(page.get_by_text("No question matches")).to_be_visible()


def test_a_decline_is_confirmed_and_hits_the_card_that_was_aimed_at(page, solo, ask):
    bank, shop, mill = map(ask, ("bank", "shop", "mill"))
    asked = confirmations(page)
    visit(page, solo, "approvals")
    tick(page, card_of(page, "shop").get_by_label("Mend web"))
    decline = card_of(page, "shop").get_by_role("button", name="Decline")
    tab_to(page, decline)
    place = decline.bounding_box()
    solo.call("answer_approval", id=bank, decline=True)
    expect(card_of(page, "bank").get_by_role("button", name="Decline")).to_be_disabled()
    assert decline.bounding_box() == pytest.approx(place, abs=1)
    expect(card_of(page, "shop").get_by_label("Mend web")).to_be_checked()

    page.keyboard.press("Enter")
    expect(decline).to_be_disabled()
    look_away(page)
    expect(page.locator("#questions > li")).to_contain_text(["Review of mill"])
    assert [solo.call("get_approval", id=it)["state"] for it in (shop, mill)] == ["declined", "open"]
    assert asked[0].startswith("Decline “Which follow-ups?”, asked by Review of shop?")
