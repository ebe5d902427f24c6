"""The fleet's page: repos, their settings, teams on demand and remotes."""

import re
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from protoagent_plugins.delegates.api import coder_config
from protoagent_plugins.portfolio.console.fleet import open_work
from protoagent_plugins.portfolio.teams.config import typed_coder
from protoagent_plugins.portfolio.teams.problems import in_plain_words
from tests.support import spawned
from tests.support.console import fits, key_in, key_press, look_away, tab_to
from tests.support.phone import confirmations, needs_you, row_of, tick, type_into, visit
from tests.support.ports import reserved_port
from tests.support.repos import make_repo
from tests.support.servers import forward
from tests.support.waiting import eventually


def state_of(page, name):
    return row_of(page, name).locator(".state")


def status_of(pm, name):
    return pm.call("portfolio_status", boards=[name])["teams"][0]


def test_a_repo_is_added_given_a_coder_stopped_and_removed(page, daemons, tmp_path):
    pm, asked = daemons.pm(token="owner", follow=True), confirmations(page)
    visit(page, pm, "fleet")
    key_press(page, "Add a repo")
    dialog = page.get_by_role("dialog")
    type_into(page, dialog.get_by_label("Repository"), str(tmp_path))
    key_press(dialog, "Add it")
    expect(dialog.get_by_role("alert")).to_contain_text("is not a git repository")
    type_into(page, dialog.get_by_label("Repository"), str(make_repo(tmp_path / "日本語", branch="develop")))
    type_into(page, dialog.get_by_label("Name of the team"), "api")
    type_into(page, dialog.locator("[name=gate]"), "no-such-gate")
    key_press(dialog, "Add it")
    expect(page.locator("#toasts")).to_contain_text("api is running.")
    expect(page.locator(".notice.bad")).to_contain_text("Its gate will not start: no-such-gate is not on PATH")
    expect(page.get_by_label("Base branch")).to_have_value("develop")

    feature = spawned.send(pm, "api")
    eventually(lambda: "Nothing builds its 1 ready feature." in needs_you(pm))
    visit(page, pm, "fleet")
    expect(state_of(page, "api")).to_have_text("No coder")
    expect(row_of(page, "api")).to_contain_text("Its gate will not start")
    expect(row_of(page, "api")).to_contain_text(str(tmp_path / "日本語"))
    key_press(page, "Settings", "link")
    type_into(page, page.locator("[name=coder]"), spawned.BUILDS)
    type_into(page, page.locator("[name=gate]"), " ")
    tick(page, page.get_by_label("Merge each offer"))
    key_press(page, "Save")
    expect(page.locator("#toasts")).to_contain_text("api runs with these settings.")
    expect(page.locator("[name=coder]")).to_have_value(spawned.BUILDS)
    spawned.reaches(pm, "api", feature, "done")
    assert status_of(pm, "api")["gate"] == "" and "No coder" not in needs_you(pm) and fits(page)
    assert "sandbox" not in (spawned.workspace(pm, "api") / "config.yaml").read_text()  # It was not changed.

    visit(page, pm, "fleet")
    for button, state in [("Stop", "Stopped"), ("Start", "Running"), ("Pause", "Paused"), ("Resume", "Running")]:
        key_press(row_of(page, "api"), button)
        expect(state_of(page, "api")).to_have_text(state)
    pm.call("portfolio_pause")
    spawned.send(pm, "api")
    expect(row_of(page, "api").locator("[data-confirm*='1 ready']")).to_have_count(1)
    key_press(page, "Remove")
    look_away(page)
    expect(page.get_by_text("The fleet is empty")).to_be_visible()
    stop, remove = asked
    assert stop.startswith("Stop api until the daemon next starts?") and stop.endswith("choose Pause instead.")
    assert remove.startswith("Stop api and remove it from this fleet? It has open work: 1 ready. Its repo")


@pytest.mark.parametrize(
    ("lanes", "error", "told"),
    [
        (["done", "cancelled"], "", "It has no open work."),
        (["ready", "in_review", "ready", "done"], "", "It has open work: 1 offered, 2 ready."),
        (["blocked"], "Down.", "Its board cannot be read now; when it last was, it had open work: 1 blocked."),
        ([], "Down.", "Its board cannot be read now, so it may have open work."),
    ],
)
def test_open_work_is_told_and_an_unread_board_is_not_called_empty(lanes, error, told):
    features = {index: SimpleNamespace(board_state=lane) for index, lane in enumerate(lanes)}
    assert open_work(SimpleNamespace(features=features, error=error)) == told


@pytest.mark.parametrize(
    ("problem", "plain"),
    [
        ("project_board.repo cannot be built in: /src has no branch x.", "/src has no branch x."),
        ("sandbox.kind should be 'off'.", "Its sandbox should be 'off'."),
        ("project_board.reviewer is odd.", "/a b/config.yaml: project_board.reviewer is odd."),
    ],
)
def test_only_a_key_that_no_field_sets_is_named(problem, plain):
    assert in_plain_words(f"/a b/config.yaml: {problem}", Path("/a b")) == plain


def test_a_tick_to_force_is_given_anew_and_finished_teams_are_shown_before_they_go(page, daemons, tmp_path):
    pm = daemons.pm(token="owner", follow=True)
    visit(page, pm, "fleet")
    key_in(page, "Spin up a team", "Spin up", name="docs", repo=str(make_repo(tmp_path / "docs")))
    warning = page.locator(".toast.warn")
    expect(warning).to_contain_text("It has no coder, so it will build nothing; name one, or")
    expect(page.locator(".toast:not(.warn)")).to_have_count(0)  # The word of success has had its time.
    key_press(page, warning.inner_text())
    expect(warning).to_have_count(0)

    spawned.send(pm, "docs")
    key_press(page, "Tear down")
    dialog = page.get_by_role("dialog")
    tick(page, dialog.get_by_label("Even if"))
    key_press(dialog, "Close")
    key_in(page, "Tear down", "Tear it down")
    expect(dialog.get_by_role("alert")).to_have_text(re.compile(r"docs is kept\. It has open work.* as it is\.$"))
    tick(page, dialog.get_by_label("Even if"))
    key_press(dialog, "Tear it down")
    expect(page.locator("#toasts")).to_contain_text("docs is archived.")

    for name in ("finished", "unused"):
        spawned.spin_up(pm, name, make_repo(tmp_path / name))
    spawned.drain(pm, "finished")
    asked = confirmations(page)
    key_press(page, "Tear down the teams that have finished", "link")
    expect(page.locator("main li")).to_contain_text(["finished", "It has no features yet."])
    key_press(page, "Tear down 1 team")
    expect(page.locator("#toasts")).to_contain_text("Teams torn down: 1.")
    assert "finished" in asked[0] and [it["team"] for it in pm.call("portfolio_teams")["teams"]] == ["unused"]


def test_a_remote_is_discovered_edited_and_removed_while_others_come_and_go(page, daemons):
    api = daemons.team("api", coder="true", token="api-secret")
    api.ok("GET", "/.well-known/agent-card.json")  # The first is slow on a busy machine, and a probe waits 2 s.
    pm = daemons.pm(token="owner", config={"fleet": {"discovery": {"ports": [api.port]}}})
    visit(page, pm, "fleet")
    with reserved_port() as silent:
        key_in(page, "Add a remote", "Add to this fleet", name="away", url=f"http://127.0.0.1:{silent}")
        expect(page.locator(".toast.warn")).to_contain_text("away does not answer")
        expect(state_of(page, "away")).to_have_text("Unreachable")

        key_press(page, "Discover")
        key_press(page.locator("#found"), "Add to this fleet")
        expect(page.locator(".toast.warn").last).to_have_text("api refused the token (401); edit the remote to set it.")
        key_in(row_of(page, "api"), "Edit", "Save", name="no good")
        dialog = page.get_by_role("dialog")
        expect(dialog.get_by_role("alert")).to_have_text(re.compile("^Name must be up to 64 letters"))
        type_into(page, dialog.get_by_label("Name"), "core")
        type_into(page, dialog.get_by_label("New token"), api.token)
        key_press(dialog, "Save")
        expect(state_of(page, "core")).to_have_text("Running")
        assert api.token not in page.content() and fits(page)

        tab_to(page, row_of(page, "core").get_by_role("button", name="Remove"))
        pm.ok("DELETE", "/api/fleet/remotes/away")
    expect(row_of(page, "away").get_by_role("button", name="Remove")).to_be_disabled()
    page.keyboard.press("Enter")
    expect(page.locator("#toasts")).to_contain_text("Removed core.")


def test_a_warning_that_boards_share_needs_a_person_once(daemons):
    pm = daemons.pm(daemons.team("api", coder="true"), daemons.team("web", coder="true"), follow=True)
    pm.call("portfolio_pause")
    eventually(lambda: "api, web" in needs_you(pm))
    assert needs_you(pm).count("<li") == 1 and "The team is paused; resume it to let it go on." in needs_you(pm)
    pm.call("portfolio_resume")
    eventually(lambda: "paused" not in needs_you(pm))


def test_a_team_that_cannot_start_says_why(daemons, tmp_path):
    pm = daemons.pm(follow=True)
    pm.call("portfolio_up", repos=str(make_repo(tmp_path / "api")))
    pm.call("fleet_stop_member", name="api")
    (spawned.workspace(pm, "api") / "config.yaml").write_text("no_such_section: 1\n")
    pm.refusal("fleet_start_member", name="api")
    shown = eventually(lambda: "Failed" in (text := pm.request("GET", "/console/fleet").text) and text)
    assert "no_such_section" in shown and "Unreachable" not in shown


@pytest.mark.parametrize(
    ("delegate", "typed"),
    [
        ({}, ""),
        (coder_config("claude") | {"permissions": "ask"}, "claude"),
        (coder_config("make fix"), "make fix"),
        ({"name": "coder", "type": "command", "command": "python3", "args": ["fix.py"]}, "coder"),
        (coder_config("codex", "shared"), "shared"),
    ],
)
def test_a_coder_is_shown_as_it_would_be_typed(delegate, typed):
    assert typed_coder(delegate) == typed


def test_a_team_that_has_not_answered_yet_is_not_called_unreachable(daemons, server):
    team, answer = daemons.team("api", coder="true"), threading.Event()

    def slowly(request):
        if "/changes" in request.path:
            answer.wait()
        return forward(request, team.url)

    pm = daemons.pm(config={"portfolio": {"read_timeout_s": 600}})
    pm.add(team, url=server(slowly).url)
    try:
        pages = [pm.request("GET", f"/console/{name}").text for name in ("overview", "fleet")]
    finally:
        answer.set()
    assert ">Starting<" in pages[0] and 'class="state busy">Connecting<' in pages[1]
    assert not any("Unreachable" in it for it in pages)
    eventually(lambda: ">Running<" in pm.request("GET", "/console/fleet").text)
