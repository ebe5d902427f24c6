"""Questions."""

import pytest
from playwright.sync_api import expect

from tests.support.acp_agent import acp_coder
from tests.support.console import follow, press, sign_in


@pytest.fixture(scope="module")
def pm(shared_daemons):
    return shared_daemons.pm(token="owner", follow=True, config={"plugins": {"enabled": ["portfolio", "review"]}})


@pytest.fixture
def signed_in(page, pm):
    sign_in(page, pm)
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    return page


def test_a_form_gives_each_kind_of_field_its_type(signed_in, pm):
    entry = {"type": "object", "properties": {"id": {"enum": [1, 2, 3]}, "why": {"type": "string"}}}
    properties = {
        "keep": {"type": "array", "items": {"$ref": "#/$defs/entry"}},
        "count": {"type": "integer", "maximum": 5},
        "urgent": {"type": "boolean"},
        "colours": {"type": "array", "items": {"enum": ["red", "green", "blue"]}},
        "owner": {"type": "object", "properties": {"name": {"anyOf": [{"type": "null"}, {"type": "string"}]}}},
        "tags": {"type": "array", "items": {"type": "string"}},
    }
    schema = {"type": "object", "properties": properties, "required": ["urgent", "tags"], "$defs": {"entry": entry}}
    rows = [{"id": 1, "title": "First"}, {"id": 2, "title": "Second", "severity": "high", "badges": ["<b>"]}]
    asked = pm.call("ask_user", question="All kinds", items=rows, input_schema=schema, wait=False)
    page = signed_in
    follow(page, "Answer")
    page.get_by_placeholder("Why").nth(0).fill("dropped with its row")
    page.get_by_label("First").uncheck()
    page.get_by_placeholder("Why").nth(1).fill("it matters")
    for choice in ("No", "green", "blue"):
        page.get_by_label(choice, exact=True).check()
    page.get_by_label("Owner: Name").fill("ops")
    page.get_by_label("Count").fill("9")
    press(page, "Send answer")
    expect(page.get_by_role("alert")).to_contain_text("greater than the maximum")
    page.get_by_label("Count").fill("4")
    press(page, "Send answer")
    expect(page.get_by_text("No open questions")).to_be_visible()
    assert pm.call("get_answer", request_id=asked["request_id"])["answer"] == {
        "keep": [{"id": 2, "why": "it matters"}],
        "count": 4,
        "urgent": False,
        "colours": ["green", "blue"],
        "owner": {"name": "ops"},
        "tags": [],
    }


def test_a_teams_question_shows_at_its_pm_and_can_be_declined(signed_in, pm, daemons):
    asks = {"ask": {"kind": "edit", "title": "Write a file"}, "then": [{"sh": "touch new.txt"}]}
    team = daemons.team(config={"delegates": [acp_coder({"cost": 1.25}, asks, name="coder", permissions="ask")]})
    pm.add(team)
    feature_id, page = team.ready("Ask first"), signed_in
    expect(page.locator("#needs")).to_contain_text("asks for permission: Write a file")
    follow(page, "Approvals")
    press(page, "Decline")
    team.reaches(feature_id, "blocked")
    follow(page, "Overview")
    expect(page.locator("#boards")).to_contain_text("$1.25")
    team.stop()
    expect(page.locator("#needs")).to_contain_text("Unreachable")
