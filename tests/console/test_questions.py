"""Questions and reviews."""

import pytest
from playwright.sync_api import expect

from tests.support.acp_agent import acp_coder
from tests.support.console import follow, press, sign_in
from tests.support.estates import commit_on


@pytest.fixture(scope="module")
def pm(shared_daemons):
    return shared_daemons.pm(token="owner", follow=True, config={"plugins": {"enabled": ["portfolio", "review"]}})


@pytest.fixture
def signed_in(page, pm):
    sign_in(page, pm)
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    return page


def test_a_full_review_asks_only_which_follow_ups_to_keep(signed_in, pm, tmp_path):
    page, files = signed_in, {f"{name}/Dockerfile": "FROM node:14\n" for name in ("alpha", "beta", "gamma")}
    follow(page, "Reviews")
    press(page, "Start a full review")
    page.get_by_role("dialog").get_by_label("Repository").fill(str(commit_on(tmp_path / "estate", "2026-06-01", files)))
    press(page, "Start")
    page.get_by_role("link", name="Answer its question").click(timeout=60_000)
    expect(page.get_by_role("heading", name="Which follow-ups for")).to_be_visible()
    press(page, "Send answer")
    follow(page, "Reviews")
    follow(page, "estate")
    expect(page.locator("#ranked")).to_contain_text("Move off Node.js 14")
    expect(page.locator("#ranked")).to_contain_text("likewise in 2 more projects")


def test_a_review_is_started_both_questions_answered_and_its_report_read(signed_in, pm, tmp_path):
    page, files = signed_in, {}
    for name in ("alpha", "beta", "<i>gamma"):
        files |= {f"{name}/requirements.txt": "", f"{name}/README.md": "Read [the guide](missing.md).\n"}
    repo = commit_on(tmp_path / "estate", "2026-06-01", files)
    follow(page, "Reviews")
    press(page, "Start a review")
    page.get_by_role("dialog").get_by_label("Repository").fill(str(repo))
    press(page, "Start")
    follow(page, "Answer its question")
    page.get_by_label("<i>gamma").check()
    page.get_by_label("beta").check()
    page.get_by_label("quick").check()
    press(page, "Send answer")

    expect(page.get_by_role("heading", name="Which follow-ups for")).to_be_visible()
    page.locator(".item", has_text="beta/README.md").first.get_by_role("textbox").fill("Before the release")
    press(page, "Send answer")
    expect(page.get_by_text("No open questions")).to_be_visible()

    follow(page, "Reviews")
    follow(page, "estate")
    expect(page.locator("#kept")).to_contain_text("Note: Before the release")
    expect(page.locator("#findings")).to_contain_text("<i>gamma/README.md")
    expect(page.locator("#children")).to_contain_text("docs-currency-review")
    result = pm.call("get_execution", execution_id=page.url.rpartition("=")[2])["result"]
    assert (sorted(result["selection"]["selected"]), result["selection"]["depth"]) == (["<i>gamma", "beta"], "quick")
    kept = [(it["project"], it["note"], it["approved_by"]) for it in result["follow_ups"] if it["status"] == "approved"]
    assert kept == [("beta", "Before the release", "token")]

    with page.context.expect_page() as opened:
        follow(page, "Read the report")
    expect(opened.value.locator("body")).to_contain_text("<i>gamma")
    assert opened.value.evaluate("window.origin") == "null"
    follow(page, "Flows")
    expect(page.locator("#flow-portfolio-review")).to_contain_text("Flows this flow may start")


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
