"""Campaigns, steered by a person who is signed in on a phone and has only a keyboard."""

import pytest
from playwright.sync_api import expect

from tests.support.campaigns import CampaignAt, make_remote, on, subjects
from tests.support.console import fits, key_in, key_press, look_away, tab_to
from tests.support.phone import confirmations, needs_you, row_of, type_into, visit
from tests.support.repos import commit, git, make_repo
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def pm(shared_daemons):
    return shared_daemons.pm(process=True, token="the-operators-token")


def confirm(place, opener, submit, *says):
    """Open a dialog, see that it says these things, and send it."""
    page = getattr(place, "page", place)
    key_press(place, opener)
    dialog = page.get_by_role("dialog")
    for text in says:
        expect(dialog).to_contain_text(text)
    assert fits(page)
    key_press(dialog, submit)


def test_a_campaign_goes_from_its_preview_through_merges_to_a_revert(page, pm, tmp_path):
    api, web = (make_remote(tmp_path, it) for it in ("api", "web"))
    make_remote(tmp_path, "cli", {"version": "2\n"})
    step = on("api", "web", "cli", merge="manual", title="<b>Bump</b>")
    campaign = CampaignAt(pm, tmp_path, "journey").write(step | {"run": "sed -i s/1/3/ version"})
    visit(page, pm, "campaigns")
    key_in(page, "Preview a campaign", "Preview", file="campaign.yaml")
    expect(page.get_by_role("alert")).to_contain_text("give its full path")
    type_into(page, page.locator("[name=file]"), str(campaign.file))
    page.keyboard.press("Enter")
    changed = page.locator(".outcome", has_text="Would change 2 repos")
    expect(changed).to_contain_text("api, web")
    expect(changed).to_contain_text("+3")
    expect(page.locator(".outcome", has_text="Nothing to do")).to_contain_text("cli")
    expect(page.locator("#step-bump h2")).to_contain_text("<b>Bump</b>")

    campaign.write(step)
    confirm(page, "Apply", "Apply", "Adds: 3 items", "main on the remote", "waits for you")
    expect(page.get_by_role("alert")).to_contain_text("has changed since that preview")
    assert pm.refusal("portfolio_campaign_status", name="journey")["code"] == "unknown_campaign"
    page.keyboard.press("Escape")
    key_press(page, "Preview again")
    expect(changed).to_contain_text("+2")
    confirm(page, "Apply", "Apply")
    expect(page.locator("#state")).to_have_text("Needs you")
    assert "2 offers to merge." in needs_you(pm) and fits(page)

    key_press(page, "Merge 2 offers")
    dialog, offers = page.get_by_role("dialog"), campaign.items()
    expect(dialog).to_contain_text(f"web {offers['bump web']['commit'][:10]}")
    push_to_offer(web, tmp_path, offers["bump web"]["commit"])
    key_press(dialog, "Merge")
    expect(page.locator(".toast.failed")).to_be_visible()
    assert [len(subjects(it)) for it in (api, web)] == [1, 0]

    pushed = eventually(lambda: (it := campaign.items()["bump web"]["commit"]) != offers["bump web"]["commit"] and it)
    campaign.rests("waiting")
    key_press(page.locator("#grid"), "web, offered", "link")
    key_press(page, "Feature", "link")
    expect(page.locator("#diff")).to_contain_text("notes")
    page.go_back()
    confirm(page, "Merge", "Merge", f"web {pushed[:10]}")
    expect(page.locator(".head .state")).to_have_text("Done")
    key_press(page, "Feature", "link")
    expect(page.locator("#archived")).to_be_visible()
    expect(page.locator("#state")).to_have_text("Merged")
    expect(page.locator("#facts")).to_contain_text(git(web, "rev-parse", "main")[:10])
    expect(page.locator("#diff")).to_contain_text("Unseen.")
    assert fits(page)
    page.go_back()
    key_press(page, "journey", "link")
    expect(page.locator("#state")).to_have_text("Done")
    expect(page.locator("figcaption")).to_contain_text("3 of 3 items done")
    assert "journey" not in needs_you(pm)

    confirm(page, "Revert", "Revert", "undoes the merges of 2 items in 2 repos", "api, web", "wait for you")
    expect(page.locator("#state")).to_have_text("Needs you")
    expect(page.locator("h1")).to_have_text("Revert of journey")
    expect(page.locator("#item-rows .item-state")).to_have_text(["Revert offered", "Revert offered", "Unchanged"])
    expect(page.locator("#step-bump")).to_contain_text("2 reverts offered")
    assert "2 reverts to merge." in needs_you(pm)
    assert "is being reverted" in pm.refusal("portfolio_campaign_preview", file=str(campaign.file))["detail"]
    confirm(page, "Merge 2 reverts", "Merge", "This undoes “<b>Bump</b>”")
    expect(page.locator("#state")).to_have_text("Reverted")
    expect(page.locator("figcaption")).to_contain_text("2 of 2 items undone")
    assert [git(it, "show", "main:version") for it in (api, web)] == ["1", "1"]


def test_a_preview_says_how_far_it_is(page, daemons, tmp_path):
    pm = daemons.pm(process=True, token="the-operators-token")
    make_remote(tmp_path, "quick")
    make_remote(tmp_path, "slow", {"slow": ""})
    step = on("quick", "slow") | {"run": "while [ -e slow ]; do sleep 0.1; done; touch new"}
    visit(page, pm, "campaigns")
    key_in(page, "Preview a campaign", "Preview", file=str(CampaignAt(pm, tmp_path, "long").write(step).file))
    expect(page.get_by_text("It is being tried.")).to_be_visible()
    key_press(page.get_by_role("dialog"), "Close")
    expect(page.locator("main")).to_contain_text("Previewing long: 1 of 2 repos tried.")


def test_a_merge_that_partly_fails_says_what_merged_and_archived_teams_count_today(page, daemons, tmp_path):
    pm = daemons.pm(process=True, token="the-operators-token")
    _, dirty = (make_repo(tmp_path / it, {"version": "1\n"}) for it in ("clean", "dirty"))
    campaign = CampaignAt(pm, tmp_path, "partly")
    campaign.apply(on(repos=["clean", "dirty"], merge="manual"))
    campaign.rests("waiting")
    assert needs_you(pm).count("<li") == 1
    (dirty / "version").write_text("mine\n")
    visit(page, pm, "campaign?name=partly")
    confirm(page, "Merge 2 offers", "Merge")
    expect(page.locator(".toast.failed")).to_contain_text("uncommitted edits")
    expect(page.locator(".toast.warn")).to_have_text("Merged 1 of 2: bump clean.")
    campaign.rests("waiting")
    expect(page.locator("#item-rows li", has_text="dirty")).to_contain_text("uncommitted edits to version")
    assert "uncommitted edits to version" in needs_you(pm)

    git(dirty, "checkout", "version")
    confirm(page, "Merge 1 offer", "Merge")
    expect(page.locator("#state")).to_have_text("Done")
    assert [it["reason"] for it in campaign.rests("done")["items"]] == ["", ""]
    visit(page, pm, "overview")
    expect(page.locator("#boards")).to_contain_text("No boards yet")
    expect(page.locator("#merged-today")).to_have_text("2")
    assert "released" not in page.locator("#last-look").inner_text() and pm.call("portfolio_report")["released"] == []


def test_a_merge_that_should_be_automatic_needs_a_person_while_it_is_stuck(pm, tmp_path):
    repo = make_repo(tmp_path / "my own app", {"version": "1\n"})
    (repo / "version").write_text("mine\n")
    campaign = CampaignAt(pm, tmp_path, "stuck")
    campaign.apply(on(repos=[repo.name]))
    [reason] = campaign.rests("waiting")["reasons"]
    assert reason.endswith("uncommitted edits to version; commit or stash them.") and reason in needs_you(pm)
    git(repo, "checkout", "version")
    eventually(lambda: campaign.do("status")["state"] == "done", 90)
    assert "campaign?name=stuck" not in needs_you(pm)


def push_to_offer(remote, folder, offered):
    branch, clone = git(remote, "branch", "--format=%(refname:short)", "--points-at", offered), folder / "theirs"
    git(folder, "clone", "-q", "--branch", branch, str(remote), str(clone))
    commit(clone, {"notes": "Unseen.\n"})
    git(clone, "push", "-q")


def test_failures_are_retried_and_skipped_by_cause_and_the_rest_is_paused_and_aborted(page, pm, tmp_path):
    for name, fault in {"flaky1": "no luck", "flaky2": "no luck", "broken": "no hope", "fine": ""}.items():
        make_remote(tmp_path, name, {"version": "1\n", "fault": fault})
    mended = tmp_path / "mended"
    run = f"if test -s fault && ! test -e {mended}; then cat fault; exit 1; fi; echo 2 > version"
    campaign = CampaignAt(pm, tmp_path, "mending")
    campaign.apply(on("flaky1", "flaky2", "broken", "fine", run=run, merge="manual"))
    campaign.rests("paused")
    visit(page, pm, "overview?needs=all")
    expect(page.locator("#needs li", has_text="Halted")).to_contain_text("3 of the items of bump failed.")
    key_press(page.locator("#campaigns"), "mending", "link")
    luck, hope = (page.locator("#causes > li", has_text=it) for it in ("no luck", "no hope"))
    expect(luck).to_contain_text("2 failed")
    asked = confirmations(page)
    key_press(page, "Resume")
    expect(page.locator("#state")).to_have_text("Needs you")
    assert asked[0].startswith("3 of the items of bump failed. Resume")

    mended.touch()
    skip = hope.get_by_role("button", name="Skip")
    tab_to(page, skip)
    campaign.do("retry", repo="flaky1")
    expect(luck).to_contain_text("1 failed")
    expect(skip).to_be_focused()
    confirm(hope, "Skip", "Skip", "cancels 1 item in 1 repo", "broken")
    confirm(luck, "Retry", "Retry", "starts 1 item in 1 repo again", "flaky2")
    expect(page.get_by_role("button", name="Merge 3 offers")).to_be_visible()
    assert campaign.states()["bump broken"] == "skipped"

    look_away(page)
    type_into(page, page.get_by_label("Find a repo"), "BROK")
    expect(page.locator("#item-rows li")).to_have_count(1)
    key_press(row_of(page, "broken"), "broken", "link")
    key_press(page, "Bring this repo back")
    expect(page.locator(".item-state")).to_have_text("Offered")
    key_press(page, "mending", "link")

    key_press(page, "Pause")
    expect(page.locator("#state")).to_have_text("Paused")
    expect(page.get_by_role("button", name="Merge 4 offers")).to_have_count(0)
    confirm(page, "Abort", "Abort", "cancels 4 items in 4 repos", "flaky1, flaky2, broken, fine")
    expect(page.locator("#state")).to_have_text("Aborted")
    assert set(campaign.states().values()) == {"cancelled"} and "mending" not in needs_you(pm)


def test_a_step_that_waits_for_approval_needs_a_person_until_it_has_it(page, pm, tmp_path):
    make_remote(tmp_path, "gated")
    step = on(repos=[str(tmp_path / "gated.git")], needs=[{"approval": "Is it deployed?"}])
    later = step | {"id": "later", "needs": ["bump"]}
    campaign = CampaignAt(pm, tmp_path, "asks").write(step, later)
    visit(page, pm, "campaigns")
    key_press(page, "Preview a campaign")
    type_into(page, page.locator("[name=text]"), campaign.file.read_text())
    key_press(page.get_by_role("dialog"), "Preview")
    confirm(page, "Apply", "Apply", "merge by themselves")
    expect(page.get_by_role("link", name="Answer in Approvals")).to_be_visible()
    assert "campaign?name=asks" in needs_you(pm)

    key_press(page.locator("#step-later"), "gated, waiting", "link")
    row = page.locator("main li[data-key=later]")
    confirm(row, "Skip this step", "Skip", "cancels 1 item")
    key_press(row, "Bring back")
    expect(row.locator(".item-state")).to_have_text("Waiting")
    confirm(row, "Skip this step", "Skip")
    expect(row.locator(".item-state")).to_have_text("Skipped")
    key_press(page, "asks", "link")

    def question():
        return eventually(lambda: pm.call("list_approvals")["approvals"])[0]["id"]

    pm.call("answer_approval", id=question(), decline=True)
    confirm(page, "Retry all", "Retry", "asked for again")
    expect(page.get_by_role("link", name="Answer in Approvals")).to_be_visible()
    pm.call("answer_approval", id=question(), answer={})
    expect(page.locator("#state")).to_have_text("Done")
    assert campaign.states() == {"bump gated": "merged", "later gated": "skipped"}
    assert "campaign?name=asks" not in needs_you(pm)
