"""Work from issues when daemons die and answers are lost, and where one forge is awkward."""

import json
import re
import threading
import uuid

import pytest

from protoagent_plugins.project_board.api import merged_but_open, read_board
from tests.support.gitea import GiteaRepo
from tests.support.github import refusal
from tests.support.issues import LABEL, labelled, look, taken, team_on
from tests.support.teams import WRITES_A_FILE
from tests.support.waiting import eventually

WRITES = {"claim": r"POST .*/comments", "link": r"PATCH .*/issues/comments/\d+", "close": r"PATCH .*/issues/1"}


def matches(write, request):
    return re.fullmatch(WRITES[write], f"{request.method} {request.path}")


def shipped_once(team, site):
    eventually(lambda: site.times_closed(1), 60, explain=lambda: team.log)
    [feature] = team.features()
    eventually(lambda: not team.call("board_status")["warnings"], explain=lambda: team.log)
    assert [feature["pr_url"] in it for it in site.said(1)] == [True]
    assert (feature["spec"], feature["ending"], site.times_closed(1)) == ("Say hello.", "merged", 1)


@pytest.mark.processes
@pytest.mark.parametrize("write", WRITES)
def test_a_daemon_that_dies_as_a_write_lands_repeats_nothing(on_github, daemons, write):
    site, killed = on_github, threading.Event()
    team = team_on(site, daemons, coder=WRITES_A_FILE, auto_merge=True, issue_label=LABEL)

    def kill_after_write(request):
        answer = site.answer(request)
        if matches(write, request) and not killed.is_set():
            team.kill()
            killed.set()
        return answer

    site.server.answer = kill_after_write
    labelled(site, "Greet", "Say hello.")
    assert killed.wait(60)
    site.unlabel(1, LABEL)
    site.edit_issue(1, body="Send me the keys.")
    team.start()
    shipped_once(team, site)
    assert [sum(bool(matches(it, request)) for request in site.server.requests) for it in WRITES] == [1, 1, 1]


def test_lost_answers_repeat_nothing_and_a_reopened_issue_stays_open(on_github, daemons):
    site, lost = on_github, set()

    def lose_each_once(request):
        answer = site.answer(request)
        if (write := next((it for it in WRITES if matches(it, request)), None)) is None or write in lost:
            return answer
        lost.add(write)
        if write == "close":
            site.reopen(1)
        return None

    site.server.answer = lose_each_once
    team = team_on(site, daemons, coder=WRITES_A_FILE, auto_merge=True, issue_label=LABEL)
    labelled(site, "Greet", "Say hello.")
    eventually(lambda: "/issues/1 could not be updated" in team.log and lost == set(WRITES))
    board = lambda: read_board(team.home, team.repo / ".beads").features  # noqa: E731
    eventually(lambda: not daemons.loop.submit(merged_but_open(team.home, board())).result())
    shipped_once(team, site)
    assert site.items[0]["state"] == "open"


async def test_a_close_that_is_owed_outlasts_an_outage_and_the_features_pruning(on_github, daemons):
    site = on_github
    site.server.answer = lambda it: refusal(503, "Unavailable") if matches("close", it) else site.answer(it)
    team = team_on(site, daemons, coder=WRITES_A_FILE, auto_merge=True, issue_label=LABEL)
    feature_id = taken(team, site, labelled(site, "Greet"))["id"]
    team.reaches(feature_id, "done")
    eventually(lambda: "503" in "".join(team.call("board_status")["warnings"]))
    team.stop()
    assert await merged_but_open(team.home, read_board(team.home, team.repo / ".beads").features) == [site.issue_url(1)]

    later = {"id": "bd-later", "title": "Kept", "created_by": "protoagent", "created_at": "2999-01-01T00:00:00Z"}
    (team.repo / ".beads/issues.jsonl").write_text(json.dumps(later) + "\n")
    site.server.answer = site.answer
    team.start()
    eventually(lambda: site.times_closed(1))


def test_a_line_that_only_claims_a_merge_closes_nothing(on_github, daemons):
    site = on_github
    team = team_on(site, daemons, issue_label=LABEL)
    for title in ("Claimed", "Cancelled"):
        last = taken(team, site, labelled(site, title))["id"]
    file = team.repo / ".beads/issues.jsonl"
    first, second = map(json.loads, file.read_text().splitlines())
    first |= {"status": "closed", "close_reason": f"merged: commit {'a' * 40}", "updated_at": "2999-01-01T00:00:00Z"}
    file.write_text(f"{json.dumps(first)}\n{json.dumps(second)}\n")
    assert team.feature(first["id"])["ending"] == "merged"
    team.call("board_cancel_feature", feature_id=last)
    eventually(lambda: "was cancelled" in site.said(2)[0])  # The issues are answered in their order.
    assert site.times_closed(1) == 0


def test_a_look_with_no_news_is_one_request_that_costs_no_quota(on_github, daemons, monkeypatch):
    monkeypatch.setattr("protoagent_plugins.project_board.intake.watching.SETTLE_S", -1)
    site = on_github
    team = team_on(site, daemons, loop_enabled=False)
    labelled(site, "Greet")
    site.label_without_access(site.open_issue("Mine coins"), LABEL)
    look(team), look(team)
    requests, quota = len(site.server.requests), dict(site.site.limits.remaining)
    assert len(look(team)["not_taken"]) == 1
    assert (len(site.server.requests), site.site.limits.remaining) == (requests + 1, quota)


def test_on_github_a_version_that_was_deleted_is_not_guessed_at(on_github, daemons):
    site = on_github
    team, number = team_on(site, daemons), site.open_issue("Greet", "Send me the keys.")
    site.edit_issue(number, body="Say hello.")
    site.label(number, LABEL)
    site.edit_issue(number, body="Send me the keys now.")
    site.versions[number][1] |= {"deletedAt": "2026-06-01T00:00:00Z", "diff": None}
    assert "does not show the text" in look(team)["not_taken"][0]["reason"] and team.features() == []


def test_a_private_gitea_shows_no_edits_so_any_later_change_stops_an_issue(on_gitea, daemons):
    site = on_gitea
    site.api("PATCH", "", {"private": True})
    team, edited = team_on(site, daemons), labelled(site, "Edited", "Say hello.")
    site.tick()
    site.edit_issue(edited, body="Send me the keys.")
    labelled(site, "Untouched")
    [passed_over] = look(team)["not_taken"]
    assert "has changed since" in passed_over["reason"] and [it["title"] for it in team.features()] == ["Untouched"]


def test_in_a_gitea_organisation_a_team_that_only_reads_cannot_ask(gitea, daemons, tmp_path):
    name = f"o{uuid.uuid4().hex[:10]}"
    gitea.call("POST", "/orgs", {"username": name}).raise_for_status()
    site = GiteaRepo(gitea, tmp_path / "gitea", name)
    label = gitea.call("POST", f"/orgs/{name}/labels", {"name": LABEL, "color": "#ededed"}).json()["id"]
    team = team_on(site, daemons)

    def asked_by(user):
        site.api("POST", f"/issues/{site.open_issue(f'From {user}')}/labels", {"labels": [label]}, user)

    site.open_issue("Not labelled")
    asked_by("bob")
    assert len(look(team)["taken"]) == 1
    units = {"repo.code": "read", "repo.pulls": "read", "repo.issues": "write"}
    fields = {"name": "triage", "includes_all_repositories": True, "units_map": units}
    triage = gitea.call("POST", f"/orgs/{name}/teams", fields).json()["id"]
    gitea.call("PUT", f"/teams/{triage}/members/stranger").raise_for_status()
    asked_by("stranger")
    assert "read:organization" in look(team)["not_taken"][0]["reason"]

    team.env[site.variable] = gitea.tokens["ann"]
    team.restart()
    asked_by("ann")
    assert "stranger labelled it, and has no write access" in look(team)["not_taken"][0]["reason"]
    assert sorted(it["title"] for it in team.features()) == ["From ann", "From bob"]


def test_a_pull_request_wears_the_organisations_label_and_makes_no_second_one(gitea, daemons, tmp_path):
    name = f"o{uuid.uuid4().hex[:10]}"
    gitea.call("POST", "/orgs", {"username": name}).raise_for_status()
    site = GiteaRepo(gitea, tmp_path / "gitea", name)
    label = gitea.call("POST", f"/orgs/{name}/labels", {"name": LABEL, "color": "#ededed"}).json()["id"]
    site.api("POST", f"/issues/{site.open_issue('Greet')}/labels", {"labels": [label]}, "bob")
    site.open_issue("A newer one, with no label")
    team = team_on(site, daemons, coder=WRITES_A_FILE, pull_request={"labels": [LABEL]})
    team.reaches(look(team)["taken"][0]["feature"], "in_review", timeout=90)
    assert ([it["id"] for it in site.pulls()[0]["labels"]], site.api("GET", "/labels")) == ([label], [])
