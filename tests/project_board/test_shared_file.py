"""A real daemon on a file that others write too."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.boards import DIALECTS, issue, jsonl, save
from tests.support.daemons import BOARD
from tests.support.repos import PERSON, commit, git, make_repo
from tests.support.waiting import eventually

FILE = ".beads/issues.jsonl"


@pytest.fixture(scope="module")
def team(shared_daemons):
    """It never writes, so each test may put another board in place."""
    return shared_daemons.team(loop_enabled=False)


@pytest.mark.parametrize("size", [51, 5001])
def test_no_feature_of_a_large_board_is_dropped_and_the_summary_stays_small(team, size):
    save(team.repo / FILE, jsonl(*(issue(f"x-{n}", labels=["blocked"], priority=int(n > 0)) for n in range(size))))
    assert len(team.features()) == len(team.call("board_list")["features"]) == size
    assert len(team.ok("GET", f"{BOARD}/changes")["features"]) == size
    page = team.ok("GET", f"{BOARD}/features", params={"limit": 50, "offset": size - 1})
    assert (len(page["features"]), page["total"]) == (1, size)
    summary = team.ok("GET", f"{BOARD}/summary")
    assert (summary["counts"]["blocked"], len(summary["blocked"]), summary["omitted"]) == (size, 10, size - 10)
    assert summary["blocked"][0]["id"] == "x-0"


def test_the_summary_lists_unfinished_work_that_needs_an_eye(team):
    flags = ["foundation", "attempt:1", "attempt:2"]
    waiter = issue("waiter", labels=["ready"], waits_for=["awaited"])
    finished = issue("finished", labels=flags, status="closed")
    save(team.repo / FILE, jsonl(issue("awaited"), waiter, issue("base", labels=flags), finished))
    summary = team.ok("GET", f"{BOARD}/summary")
    lists = {name: [it["id"] for it in summary[name]] for name in ("blocked", "critical_path", "stuck")}
    assert lists == {"blocked": ["waiter"], "critical_path": ["awaited", "base"], "stuck": ["base"]}


def test_a_real_merge_conflict_is_named_until_it_is_resolved(daemons):
    repo = make_repo(daemons.folder / "repo", {FILE: jsonl(issue("a"), issue("b")).decode()})
    git(repo, "checkout", "-b", "other")
    commit(repo, {FILE: jsonl(issue("a"), issue("b", title="Theirs")).decode()})
    git(repo, "checkout", "main")
    team = daemons.team(repo=repo, loop_enabled=False)
    commit(repo, {FILE: jsonl(issue("a"), issue("b", title="Ours")).decode()})
    assert team.feature("b")["title"] == "Ours"
    assert subprocess.run(["git", *PERSON, "merge", "other"], cwd=repo, capture_output=True, check=False).returncode

    assert team.feature("b")["title"] == "Ours"
    assert "Line 2 of" in team.ok("GET", f"{BOARD}/summary")["warnings"][0]
    refusal = team.refusal("board_mark_ready", feature_id="a")
    assert refusal["code"] == "board_broken" and "conflict marker" in refusal["detail"]
    team.restart()
    assert "Line 2 of" in team.refusal("board_list")["detail"]
    assert not team.call("board_status")["writable"]

    git(repo, "checkout", "--theirs", FILE)
    assert team.call("board_mark_ready", feature_id="b") == {"id": "b", "title": "Theirs", "state": "ready"}
    assert team.call("board_status")["warnings"] == []


def test_a_dolt_workspace_says_that_the_file_is_only_an_export(daemons):
    files = {FILE: DIALECTS["bd-dolt"].decode(), ".beads/metadata.json": '{"backend":"dolt"}'}
    team = daemons.team(repo=make_repo(daemons.folder / "repo", files), loop_enabled=False)
    for route in ("status", "summary", "changes", "features"):
        warning = team.ok("GET", f"{BOARD}/{route}")["warnings"][0]
        assert "only an export" in warning and f"`bd export -o {team.repo / FILE}`" in warning


def test_a_line_appended_to_a_file_that_the_daemon_has_replaced_shows_up(daemons):
    team = daemons.team(loop_enabled=False)
    team.ready("First")
    with (team.repo / FILE).open("ab") as opened_before:
        team.ready("Second")
        opened_before.write(jsonl(issue("late")))
    eventually(lambda: "late" in [it["id"] for it in team.features()])


def test_a_team_that_stops_keeps_such_a_line_and_closes_the_replaced_files(daemons):
    team = daemons.team(loop_enabled=False, process=False)
    team.ready("First")
    with (team.repo / FILE).open("ab") as opened_before:
        team.ready("Second")
        opened_before.write(jsonl(issue("late")))
    team.stop()
    assert jsonl(issue("late")) in (team.repo / FILE).read_bytes()
    assert not [it for it in Path("/dev/fd").iterdir() if os.path.realpath(it).startswith(str(team.repo))]


def test_a_repo_inside_another_does_not_adopt_its_board(daemons):
    outer = make_repo(daemons.folder / "outer", {FILE: DIALECTS["br"].decode()})
    team = daemons.team(repo=make_repo(outer / "inner é"), loop_enabled=False)
    own = team.ready("Own")
    assert [it["id"] for it in team.features()] == [own]
    assert (outer / FILE).read_bytes() == DIALECTS["br"]
