"""A board and its features, steered at a PM and on the team's own console."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.console import fits, key_in, key_press, look_away, tab_to
from tests.support.daemons import BOARD
from tests.support.gitea import GiteaRepo, running_gitea
from tests.support.phone import tick, type_into, visit
from tests.support.portfolio import hold
from tests.support.repos import commit, git
from tests.support.servers import Answer
from tests.support.teams import COMMIT, RUNS_THE_SPEC, WRITES_A_FILE, blocked, lane, offered

LOUD_GATE = "echo gate begins; test ! -e loud || seq 20000; echo gate ends"
KEEPS_ITS_BRIEF = 'printf "%s\\n" "$BRIEF" > "$PROTOAGENT_FEATURE_ID.txt"'


@pytest.fixture(scope="module")
def api(shared_daemons):
    return shared_daemons.team(
        "api", token="secret-of-api", coder=RUNS_THE_SPEC, local_gate_cmd=LOUD_GATE, max_pending_reviews=50
    )


@pytest.fixture(scope="module")
def pm(shared_daemons, api):
    return shared_daemons.pm(api, shared_daemons.team("web"), token="secret-of-pm", follow=True)


class Screens:
    """The pages of the board `api`, on its own console or on its PM's."""

    def __init__(self, page, daemon, own):
        self.page, self.daemon, self.own = page, daemon, own

    def open(self, name="", **query):
        query = "&".join(f"{key}={it}" for key, it in (query if self.own else {"board": "api", **query}).items())
        visit(self.page, self.daemon, f"{'board' if self.own else 'team'}{name}?{query}")


@pytest.fixture(params=["at the PM", "at the team"])
def screens(request, page, api, pm):
    own = request.param == "at the team"
    return Screens(page, api if own else pm, own)


def is_now(page, state):
    expect(page.locator("#state")).to_have_text(state)
    assert fits(page)


def test_a_feature_goes_from_the_backlog_to_its_merge(screens, page, api):
    fields = {"spec": "run: exit 1", "acceptance_criteria": "To be cleared.", "files_to_modify": ["a,b.txt"]}
    feature_id = api.call("board_create_feature", title=f"Journey {screens.own}", **fields)["id"]
    screens.open("/feature", id=feature_id)
    key_press(page, "Ready")
    is_now(page, "Blocked")

    key_press(page, "Edit")
    api.call("board_update_feature", feature_id=feature_id, title=f"Renamed meanwhile {screens.own}", priority=1)
    type_into(page, page.get_by_label("Spec"), f"run: {KEEPS_ITS_BRIEF}")
    type_into(page, page.get_by_label("Acceptance criteria"), " ")
    key_press(page, "Save")
    expect(page.locator("#spec")).to_contain_text("BRIEF")
    edited = api.feature(feature_id)
    assert (edited["title"], edited["priority"]) == (f"Renamed meanwhile {screens.own}", 1)
    assert (edited["acceptance_criteria"].strip(), edited["files_to_modify"]) == ("", ["a,b.txt"])
    key_press(page, "Unblock")
    is_now(page, "Offered")

    key_press(page, f"Comment on {feature_id}.txt")
    page.keyboard.type("Too terse.")
    page.keyboard.press("Escape")
    page.locator("#diff i", has_text=re.compile("^2$")).click()
    page.keyboard.type("Say why.")
    key_press(page, "Send it back")
    expect(page.locator("#diff")).to_contain_text(f"{feature_id}.txt:2: Say why.")
    expect(page.locator("#diff")).to_contain_text(f"{feature_id}.txt: Too terse.")
    is_now(page, "Offered")

    key_in(page, "Block", "Block it", reason="I take over.")
    expect(page.locator("#reason")).to_have_text("I take over.")
    key_in(page, "Retry", "Retry it", **{"findings" if screens.own else "comment": "Once more."})
    expect(page.locator("#diff")).to_contain_text("Once more.")
    is_now(page, "Offered")
    key_in(page, "Merge", "Merge it")
    is_now(page, "Merged")
    assert "Once more." in (api.repo / f"{feature_id}.txt").read_text()


def test_a_merge_is_refused_once_the_offer_is_not_the_one_that_was_shown(page, pm, api):
    feature_id = offered(api, "Moves", KEEPS_ITS_BRIEF)
    shown = api.feature(feature_id)["commit"][:10]
    visit(page, pm, f"team/feature?board=api&id={feature_id}")
    key_press(page, "Merge")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"Commit {shown}, which changes 1 file, goes into main")
    git(api.repo, "switch", "-q", f"feat/{feature_id}")
    unread = commit(api.repo, {"unread.txt": "Nobody has read this.\n"})
    git(api.repo, "switch", "-q", "main")
    expect(page.locator("#facts")).to_contain_text(unread[:10])
    is_now(page, "Offered")
    key_press(dialog, "Merge it")
    expect(dialog.get_by_role("alert")).to_contain_text(f"is at {unread[:10]}, not {shown}")
    assert lane(api, feature_id) == "in_review"
    [brief] = [it for it in api.ok("GET", f"{BOARD}/changes")["features"] if it["id"] == feature_id]
    assert brief["offer"] == {"commit": unread, "needs_person": True}

    page.keyboard.press("Escape")
    expect(page.locator("#merge")).to_contain_text(unread[:10])
    key_press(page, "Merge")
    api.call("board_mark_done", feature_id=feature_id, reason="It was there already.")
    is_now(page, "Closed by hand")
    key_press(dialog, "Merge it")
    expect(dialog.get_by_role("alert")).to_contain_text("Marked done, with no merge: It was there already.")


def test_a_reader_is_told_when_the_diff_is_replaced(page, pm, api):
    feature_id = offered(api, "Replaced")
    shown = api.feature(feature_id)["commit"][:10]
    visit(page, pm, f"team/feature?board=api&id={feature_id}")
    expect(page.locator("#moved")).to_be_hidden()
    api.call("board_update_feature", feature_id=feature_id, spec="run: echo more > more.txt")
    expect(page.locator("#diff")).to_contain_text("more.txt")
    expect(page.locator("#moved")).to_contain_text(f"The offer was at {shown}")


def test_cancelling_and_marking_done_say_what_becomes_of_dependents(screens, page, pm, api):
    first, second = (api.call("board_create_feature", title=f"{it} {screens.own}")["id"] for it in ("First", "Second"))
    waiter = api.call("board_create_feature", title=f"Waiter {screens.own}", depends_on=[first, second])["id"]
    hold(pm, f"page-{screens.own}", first, "web", "api", title="The page")
    screens.open("/feature", id=first)
    expect(page.locator("#dependents li")).to_contain_text([waiter] if screens.own else [waiter, "The page"])
    key_press(page, "Cancel feature")
    expect(page.get_by_role("dialog")).to_contain_text("stays held")
    expect(page.get_by_role("dialog").locator("li")).to_have_count(1 if screens.own else 2)
    type_into(page, page.get_by_role("dialog").get_by_label("Reason"), "Not needed")
    page.keyboard.press("Enter")
    expect(page.locator("#reason")).to_have_text("Cancelled: Not needed")

    screens.open("/feature", id=second)
    key_in(page, "Mark done", "Mark it done", reason="It was there already.")
    is_now(page, "Closed by hand")
    screens.open("/feature", id=waiter)
    expect(page.locator("#blockers li", has_text=first)).to_contain_text("Cancelled")
    if screens.own:
        key_press(page, "Edit")
        type_into(page, page.get_by_label("Waits for"), second)
        key_press(page, "Save")
        expect(page.locator("#blockers li")).to_contain_text([second])
        api.call("board_hold", feature_id=waiter, hold={"id": "lost", "reason": "It waits for web:gone."})
        expect(page.locator("#reason")).to_have_text("It waits for web:gone.")
        key_in(page, "Release", "Release it")
        expect(page.locator("#reason")).to_have_count(0)
        screens.open("/feature", id=first)
        key_in(page, "Delete", "Delete it")
        expect(page.locator("#lanes")).to_be_visible()
        assert first not in [it["id"] for it in api.features()]


def test_work_is_sent_with_all_its_fields_to_a_paused_team(screens, page, api):
    screens.open()
    key_press(page, "Pause")
    expect(page.get_by_role("button", name="Resume", exact=True)).to_be_visible()
    expect(page.locator("#toasts .warn")).to_have_count(0)
    opener, submit = ("New feature", "Create") if screens.own else ("Dispatch", "Send to the team")
    title = f"Twin {screens.own}"
    api.call("board_create_feature", title=title, spec="Another spec.")
    key_in(page, opener, submit, title=title, spec=f"run: {WRITES_A_FILE}", foundation=True)
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("alert")).to_contain_text("Edit it, or ask for another.")
    tick(page, dialog.locator("[name=force]"))
    key_press(dialog, submit)
    card = page.locator("#lane-ready").get_by_role("link", name=title)
    expect(card).to_contain_text("foundation")
    tab_to(page, card)
    page.keyboard.press("Enter")
    expect(page.locator("#paused")).to_contain_text("is paused")
    key_press(page, "Resume")
    is_now(page, "Offered")


def test_several_features_are_steered_at_once_while_their_lane_changes(screens, page, api):
    word = f"batch{screens.own}"
    merges, moves, spared = (offered(api, f"{word} {n}", KEEPS_ITS_BRIEF) for n in range(3))
    screens.open(lane="in_review", q=word)
    expect(page.locator(".card .id")).to_have_text([merges, moves, spared])
    key_press(page, "Steer several")
    dialog = page.get_by_role("dialog")
    for feature_id in (merges, moves):
        tick(page, dialog.get_by_label(feature_id))
    api.call("board_request_changes", feature_id=moves, comment="Another commit.")
    api.reaches(moves, "in_review")
    tick(page, dialog.get_by_role("radio", name="Merge The commit"))
    key_press(dialog, "Do it")
    expect(dialog).to_contain_text("It worked for 1 of 2.")
    expect(dialog.locator("label", has_text=moves)).to_contain_text("read its diff again")
    assert [lane(api, it) for it in (merges, moves, spared)] == ["done", "in_review", "in_review"]
    assert fits(page)

    page.keyboard.press("Escape")
    expect(page.locator("#several .pick")).to_have_count(2)
    key_press(page, "Steer several")
    key_press(dialog, "Tick all")
    dialog.get_by_role("radio", name="Cancel").check()
    type_into(page, dialog.get_by_label("Reason or comment"), "All of them.")
    key_press(dialog, "Do it")
    expect(dialog).to_contain_text("It worked for 2 of 2.")
    assert [api.feature(it)["cancel_reason"] for it in (moves, spared)] == ["All of them."] * 2


def test_a_card_holds_still_while_it_is_aimed_at(page, pm, api):
    leaves, aimed = (blocked(api, f"Steady {n}", "exit 1")["id"] for n in range(2))
    visit(page, pm, "team?board=api&q=Steady")
    card = page.get_by_role("link", name=aimed)
    tab_to(page, card)
    place = card.bounding_box()
    api.call("board_cancel_feature", feature_id=leaves)
    expect(page.get_by_role("link", name="1 cancelled")).to_be_visible()
    assert card.bounding_box() == pytest.approx(place, abs=1)
    look_away(page)
    expect(page.locator(".card .id")).to_have_text([aimed])


def test_long_output_and_a_long_diff_of_several_commits_are_all_there(screens, page, api):
    name = f"long-{screens.own}"
    script = f"echo coder speaks; seq -f %0300g 900 > {name}; {COMMIT} one; "
    script += f"echo {name} | tee loud > z{name}; {COMMIT} two"
    feature_id = offered(api, name, script)
    git(api.repo, "merge", "-q", "--ff-only", f"feat/{feature_id}")
    api.reaches(feature_id, "done")
    screens.open("/feature", id=feature_id)
    expect(page.locator("#log")).to_contain_text("coder speaks")
    expect(page.locator("#gate")).to_contain_text("gate ends")
    expect(page.locator("#diff summary code")).to_have_text([name, "loud", f"z{name}"])
    expect(page.locator("#diff")).to_contain_text("+902")
    long_file = page.locator("#diff .file").first
    expect(long_file.locator("pre")).to_have_count(0)
    tab_to(page, long_file.locator("summary"))
    page.keyboard.press("Enter")
    expect(long_file.locator("pre > span").last).to_contain_text("000900")
    page.get_by_role("link", name="Read it from its start").press("Enter")
    expect(page.locator("#log pre")).to_contain_text("gate begins")
    key_press(page, "Read on", "link")
    expect(page.locator("#log pre")).to_contain_text("\n10000\n")


def test_a_feature_of_another_program_is_shown_without_what_it_lacks(page, daemons, server):
    feature = {"id": "up-1", "title": "Theirs", "board_state": "in_review", "spec": "Their spec."}
    answers = {f"{BOARD}/features": {"features": [feature]}, f"{BOARD}/features/up-1": feature}

    def team(request):
        found = answers.get(request.path.partition("?")[0])
        return Answer(found) if found else Answer({"detail": "Not Found"}, 404)

    pm = daemons.pm()
    pm.ok("POST", "/api/fleet/remotes", {"name": "old", "url": server(team).url})
    page.goto(f"{pm.url}/console/team/feature?board=old&id=up-1")
    for text in ("Their spec.", "does not show what its coder and its gate print", "does not say which commit"):
        expect(page.locator("main")).to_contain_text(text)
    log = {"text": "last words\n==== gate on abc\npassed\n", "offset": 9, "next_offset": 44, "size": 44}
    answers[f"{BOARD}/features/up-1/log"] = log
    expect(page.locator("#log")).to_contain_text("last words")
    expect(page.locator("#gate")).to_contain_text("passed")


def test_an_issue_becomes_a_pull_request_that_is_read_sent_back_and_merged(page, daemons, tmp_path, tmp_path_factory):
    site = GiteaRepo(running_gitea(tmp_path_factory), tmp_path / "gitea")
    options = {"repo": site.checkout, "env": site.env, "config": {"forges": site.settings()}}
    pm = daemons.pm(daemons.team("api", coder="cat > brief.txt", **options), token="secret-of-pm", follow=True)
    visit(page, pm, "team?board=api")
    key_in(page, "Build an issue", "Build it", issue=site.issue_url(site.open_issue("Greet", "Say hello.")))
    page.get_by_role("link", name="Greet").press("Enter")
    expect(page.locator("#state")).to_have_text("Offered", timeout=90_000)
    [pull] = site.pulls()
    expect(page.locator("#facts").get_by_role("link", name="/pulls/")).to_have_attribute("href", pull["html_url"])
    expect(page.locator("#diff")).to_contain_text("Say hello.")

    key_in(page, "Send back", "Send it back", comment="Add a comma.")
    expect(page.locator("#diff")).to_contain_text("Add a comma.", timeout=90_000)
    expect(page.locator("#state")).to_have_text("Offered", timeout=90_000)
    expect(page.locator("#merge")).to_contain_text(site.branches()[pull["head"]["ref"]][:10])
    key_in(page, "Merge", "Merge it")
    expect(page.locator("#state")).to_have_text("Merged", timeout=90_000)
    assert [it["merged"] for it in site.pulls()] == [True]
    assert "Add a comma." in site.look("main", "show", "HEAD:brief.txt")
    expect(page.locator("#diff")).to_contain_text("Add a comma.")
