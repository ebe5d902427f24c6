"""Starting, reading and delivering reviews, with the keyboard alone at phone width."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.console import fits, key_press, tab_to
from tests.support.estates import commit_on
from tests.support.flows import question, reaches
from tests.support.phone import confirmations, needs_you, row_of, tick, type_into, visit

BROKEN_LINKS = "".join(f"Read [part {n}](missing-{n}.md).\n" for n in range(7))
LOOSE_WORKFLOW = "on: push\njobs:\n  test:\n    runs-on: x\n    steps:\n      - uses: someone/action@main\n"


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team("web")


@pytest.fixture(scope="module")
def pm(shared_daemons, team):
    config = {"plugins": {"enabled": ["portfolio", "review"]}}
    return shared_daemons.pm(team, token="owner", follow=True, config=config)


def estate(folder, *names):
    files = {f"{name}/requirements.txt": "" for name in names}
    return commit_on(folder, "2026-06-01", files | {f"{name}/README.md": BROKEN_LINKS for name in names})


def go(page, name):
    with page.expect_navigation():
        key_press(page, name, "link")
    assert fits(page)


def unfold(page, title):
    tab_to(page, page.locator("summary", has_text=title))
    page.keyboard.press("Enter")


def choose(page, field, words):
    tab_to(page, field)
    page.keyboard.type(words)


def start(page):
    with page.expect_navigation():
        key_press(page, "Start")
    return page.url.rpartition("=")[2]


def keep(pm, review, how_many):
    asked = question(pm, review)
    kept = [it["id"] for it in asked["items"][:how_many]]
    answer = {"approved": kept, "notes": dict.fromkeys(kept, "Before the release")}
    pm.ok("POST", f"/api/approvals/{asked['id']}", {"answer": answer})
    return reaches(pm, review)["result"]


def test_a_review_is_started_with_caps_and_filing_read_and_run_again(page, pm, team, tmp_path):
    repo = estate(tmp_path / "capped", "apps/<i>alpha", "apps/beta", "other/gamma")
    visit(page, pm, "reviews")
    go(page, "Start a review")
    type_into(page, page.get_by_role("textbox", name="Repository The"), str(repo / "nowhere"))
    tick(page, page.get_by_label("Code health"))
    unfold(page, "Which folders")
    type_into(page, page.get_by_label("Start at this folder"), "apps")
    unfold(page, "Caps")
    type_into(page, page.get_by_label("Most projects"), "1")
    unfold(page, "Filing and publishing")
    tick(page, page.get_by_label("File the follow-ups"))
    choose(page, page.get_by_label("File in"), "The board web")
    key_press(page, "Start")
    expect(page.get_by_role("alert")).to_contain_text("is not a URL, nor the absolute path of a folder")
    assert fits(page)
    type_into(page, page.get_by_role("textbox", name="Repository The"), str(repo))
    review = start(page)

    go(page, "Answer its question")
    expect(page.get_by_role("link", name=f"Review of capped ({review[:6]})")).to_be_visible()
    result = keep(pm, review, 1)
    [feature] = [it for it in team.features() if it["id"] == result["follow_ups"][0]["filed_issue"]["key"]]
    visit(page, pm, f"review?id={review}")
    expect(page.locator("#state .state.good")).to_have_text("Finished")
    expect(page.locator("#delivered")).to_contain_text("Filed 1 on board web")
    expect(page.locator("#project-rows .state")).to_have_text(["With findings", "Not reviewed"])
    expect(page.locator("#left-out li")).to_have_text(
        [
            "The cap of 1 project left these unreviewed: apps/beta",
            "A project gets at most 5 follow-ups, so some findings have none, in: apps/<i>alpha (2)",
        ]
    )
    with page.context.expect_page() as opened:
        key_press(page, "Read the report", "link")
    expect(opened.value.locator("body")).to_contain_text("<i>alpha")
    assert opened.value.evaluate("window.origin") == "null"
    opened.value.close()

    go(page, "apps/<i>alpha")
    expect(page.locator("#finding-rows li")).to_have_count(7)
    go(page, result["follow_ups"][0]["title"])
    expect(page.locator("#finding")).to_contain_text(result["follow_ups"][0]["evidence"])
    expect(page.locator("#finding")).to_contain_text(f"Filed as {feature['id']}")
    expect(page.locator("#finding")).to_contain_text("Note: Before the release")

    commit_on(repo, "2026-06-02", {"apps/<i>alpha/README.md": "Read [this](requirements.txt).\n"})
    commit_on(repo, "2026-06-02", {"apps/beta/README.md": "Read [this](requirements.txt).\n"})
    go(page, "capped")
    go(page, "Review again")
    expect(page.get_by_label("Start at this folder")).to_have_value("apps")
    again = reaches(pm, start(page))
    assert (again["payload"]["max_projects"], again["payload"]["lenses"]) == (1, ["docs-currency-review"])
    expect(page.locator("#standing")).to_contain_text("0 new, 0 persisting, 7 resolved")


def test_a_failed_delivery_needs_a_person_until_it_is_mended_or_dismissed(page, pm, team, tmp_path):
    steps = {"follow_up_filing": {"enabled": True, "tracker": "board:wbe"}, "report_publication": {"enabled": True}}
    repo = estate(tmp_path / "mistyped", "api")
    review = pm.call("start_review", repository=str(repo), git_clone_config=steps)["execution_id"]
    keep(pm, review, 2)
    for told in (needs_you(pm), pm.cli("flows", "show", review).stdout):
        assert "2 of 2 approved follow-ups were not filed: the PM has no board named wbe." in told
    visit(page, pm, "reviews")
    expect(page.locator("tr", has_text="mistyped").locator(".state.bad")).to_have_text("Not delivered")
    go(page, "mistyped")
    expect(page.locator("#trouble")).to_contain_text("not published: the reviewed folder has no origin")

    before, dialog = len(team.features()), page.get_by_role("dialog")
    key_press(page, "Try again")
    tick(page, dialog.get_by_label("Publish the report"))
    choose(page, dialog.get_by_label("File in"), "The board web")
    type_into(page, dialog.get_by_label("Most to file"), "1")
    key_press(dialog, "Send")
    expect(dialog.get_by_role("alert")).to_contain_text("1 of 2 approved follow-ups was not filed: the limit")
    key_press(dialog, "Send")
    expect(page.locator("#state .state.bad")).to_have_text("Not published")
    result = pm.call("get_execution", execution_id=review)["result"]
    assert (len(team.features()) - before, result["rollup"]["issues_filed"]) == (2, 2)
    assert pm.refusal("deliver_review", execution_id=review) and len(team.features()) - before == 2
    assert "mistyped" in needs_you(pm) and "not filed" not in needs_you(pm)

    asked = confirmations(page)
    key_press(page, "Dismiss")
    expect(page.locator("#trouble")).to_contain_text("This was dismissed.")
    expect(page.locator("#state .state.bad")).to_have_text("Not published")
    assert "Review of mistyped" in asked[0] and "mistyped" not in needs_you(pm)


def test_filing_is_set_up_once_and_a_renamed_or_deleted_variant_keeps_its_reviews(page, pm, tmp_path):
    files = {f"{name}/Dockerfile": "FROM node:14\n" for name in ("alpha", "beta", "gamma")}
    repo, dialog = commit_on(tmp_path / "ended", "2026-06-01", files), page.get_by_role("dialog")
    visit(page, pm, "reviews")
    key_press(row_of(page, "Full Review"), "Set up")
    type_into(page, dialog.get_by_label("Save as"), "weekly")
    type_into(page, dialog.get_by_role("textbox", name="Repository Reviewed"), str(repo))
    tick(page, dialog.get_by_label("File the follow-ups"))
    choose(page, dialog.get_by_label("File in"), "The board web")
    key_press(dialog, "Save")
    expect(page.locator("#set-ups")).to_contain_text("Files on the board web.")

    go(page, "Start a review")
    go(page, "weekly")
    review = start(page)
    assert keep(pm, review, 1)["follow_up_filing"]["outcome"] == "filed"
    expect(page.locator("#ranked")).to_contain_text("Move off Node.js 14")
    go(page, "Follow-ups")
    expect(page.locator("#approved")).to_contain_text("likewise in 2 more projects")

    pm.call("change_flow", flow="weekly", slug="monthly")
    assert [it["id"] for it in pm.call("list_executions", flow="monthly")["executions"]] == [review]
    assert review in pm.request("GET", "/console/reviews").text
    pm.call("delete_flow", flow="monthly")
    go(page, "Progress")
    visit(page, pm, "reviews")
    go(page, "ended")
    go(page, "Review again")
    assert keep(pm, start(page), 1)["follow_up_filing"]["already_filed"] == 1


def test_follow_ups_on_the_wrong_board_are_warned_of_and_then_filed_on_the_right_one(page, daemons, tmp_path):
    pm = daemons.start("pm", {"plugins": {"enabled": ["portfolio", "review"]}}, token="owner")
    shop, dialog = estate(tmp_path / "shop", "api"), page.get_by_role("dialog")
    commit_on(shop, "2026-06-02", {".github/workflows/ci.yml": LOOSE_WORKFLOW})
    pm.call("portfolio_up", repos=[str(shop), str(estate(tmp_path / "blog", "api"))])
    warning = f"The board blog builds {tmp_path / 'blog'}, not {shop}"
    visit(page, pm, "reviews")
    key_press(row_of(page, "Portfolio Review"), "Set up")
    type_into(page, dialog.get_by_label("Save as"), "weekly")
    type_into(page, dialog.get_by_role("textbox", name="Repository Reviewed"), str(shop))
    tick(page, dialog.get_by_label("File the follow-ups"))
    choose(page, dialog.get_by_label("File in"), "The board blog")
    key_press(dialog, "Save")
    expect(page.locator(".toast.warn")).to_contain_text(warning)
    expect(page.locator("#set-ups")).to_contain_text(warning)
    visit(page, pm, "start-review?flow=weekly")
    expect(page.locator(".notice.warn")).to_contain_text(warning)
    tick(page, page.get_by_label("Release security"))
    type_into(page, page.get_by_label("Advisories"), "off")
    review = start(page)
    expect(page.locator(".toast.warn")).to_contain_text(warning)
    result = keep(pm, review, 2)

    visit(page, pm, f"review?id={review}&tab=follow-ups")
    key_press(page, "File or publish")
    tick(page, dialog.get_by_label("File the follow-ups"))
    key_press(dialog, "Send")
    expect(dialog.get_by_role("alert")).to_contain_text(warning)
    tick(page, dialog.get_by_label("Allow a board that builds another repository"))
    key_press(dialog, "Send")
    expect(page.locator(".toast")).to_have_text(["Nothing new was filed on board blog; 2 filed before."])
    key_press(page, "File or publish")
    tick(page, dialog.get_by_label("File the follow-ups"))
    choose(page, dialog.get_by_label("File in"), "The board shop")
    key_press(dialog, "Send")
    expect(page.locator(".toast:not(.warn)")).to_have_text("Filed 2 on board shop.")
    expect(page.locator("#approved li").first).to_contain_text(re.compile("on the board blog, and .* board shop"))
    go(page, pm.call("portfolio_board_read", board="shop")["features"][0]["id"])
    expect(page.locator("main")).to_contain_text("A portfolio review of")

    visit(page, pm, f"review?id={review}&tab=findings")
    found = page.locator("#finding-rows li").count()
    assert found > sum(result["rollup"]["by_severity"].values())
    go(page, "Projects")
    assert sum(map(int, page.locator("#project-rows .num:not(:nth-child(6))").all_text_contents())) == found
    visit(page, pm, "reviews")
    expect(page.locator("#review-rows td").nth(4)).to_have_text(str(found))


def test_a_review_whose_lenses_ran_out_of_time_needs_a_person(pm, tmp_path):
    repo, payload = estate(tmp_path / "slow", "api"), {"child_timeout_seconds": 0.001}
    review = reaches(pm, pm.call("start_review", repository=str(repo), payload=payload)["execution_id"])
    assert review["state"] == "SUCCEEDED" and "1 of 1 lens run failed or ran out of time." in needs_you(pm)
    shown = pm.request("GET", f"/console/review?id={review['id']}").text
    assert "Incomplete" in shown and "stopped at their time limit" in shown and "Try again" not in shown
    (pm.home / "flows/executions" / review["id"] / "evidence/findings.json").unlink()
    shown = pm.request("GET", f"/console/review?id={review['id']}").text
    assert "findings.json is no longer in" in shown and ">Dismiss<" in shown


def test_a_review_is_cancelled(page, pm, tmp_path):
    review = pm.call("start_review", repository=str(estate(tmp_path / "unwanted", "a", "b", "c")))["execution_id"]
    question(pm, review)
    visit(page, pm, f"review?id={review}")
    key_press(page, "Cancel review")
    expect(page.locator("#state .state")).to_have_text("Cancelled")
    assert "unwanted" not in needs_you(pm)
