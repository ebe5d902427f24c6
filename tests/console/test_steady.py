"""Rows hold still while they are aimed at."""

import pytest
from playwright.sync_api import expect

from tests.support.console import look_away, tab_to
from tests.support.teams import RUNS_THE_SPEC, blocked, offered


@pytest.fixture(scope="module")
def api(shared_daemons):
    return shared_daemons.team("api", coder=RUNS_THE_SPEC)


@pytest.fixture(scope="module")
def pm(shared_daemons, api):
    return shared_daemons.pm(api, follow=True)


@pytest.mark.parametrize("hand", ["pointer", "keyboard"])
def test_a_press_hits_the_row_that_was_aimed_at_whatever_came_and_went(page, pm, api, hand):
    first, aimed, last = (offered(api, f"{hand} {n}") for n in range(3))
    page.goto(f"{pm.url}/console/overview?needs=all")
    page.evaluate("() => { window.confirm = () => true; }")  # The browser's own question takes the pointer away.
    rows = page.locator("#needs li")
    button = rows.filter(has_text=aimed).get_by_role("button", name="Merge")
    button.hover() if hand == "pointer" else tab_to(page, button)
    place = button.bounding_box()

    api.call("board_cancel_feature", feature_id=first)
    urgent = blocked(api, f"{hand} urgent", "exit 1")["id"]
    expect(rows.last).to_contain_text(urgent)
    expect(rows.filter(has_text=first).get_by_role("button", name="Merge")).to_be_disabled()
    assert button.bounding_box() == pytest.approx(place, abs=1)

    def hit():
        page.mouse.click(place["x"] + 9, place["y"] + 9) if hand == "pointer" else page.keyboard.press("Enter")

    hit()
    expect(button).to_be_disabled()
    hit()
    look_away(page)
    expect(rows.filter(has_text=aimed)).to_have_count(0)
    expect(rows.last).not_to_contain_text(urgent)
    assert [api.feature(it)["state"] for it in (aimed, last)] == ["done", "in_review"]
