"""Starting, reading and delivering reviews."""

import pytest
from playwright.sync_api import expect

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
