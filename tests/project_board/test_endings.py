"""A merge, a close by hand and a revert are told apart on a team's board."""

from datetime import timedelta

import pytest

from protoagent.basics.clock import utc_now
from protoagent_plugins.project_board.board import transitions
from protoagent_plugins.project_board.board.wire import Changes
from protoagent_plugins.project_board.service.news import Announced, _compare
from protoagent_plugins.project_board.service.report import merged_since
from tests.support.boards import issue, jsonl
from tests.support.repos import git
from tests.support.teams import WRITES_A_FILE

GIVEN_UP = (
    "won't do|Won\u2019t Fix|wontfix|WONT_DO|wont-fix: too costly|will not implement|duplicate|Duplicate of bd-1|dupe|"
    "dup #12|duplicate bd-1|Closed as duplicate.|[duplicate]|not planned|not_planned|out-of-scope|no longer needed|"
    "obsolete|superseded by bd-2|invalid|canceled|cancelled: no money|cannot reproduce"
)
FINISHED = "|Done|Closed|Fixed duplicate rows|Duplicate rows are gone|Invalid input is refused|merged|merged: by me"


@pytest.fixture
def board(open_board):
    return open_board(jsonl(issue("a"), issue("b", labels=["ready"], waits_for=["a"])))


def releases(board):
    return not board.brief("b").dag_blocked


def test_a_close_that_gives_the_work_up_is_cancelled(board):
    for reason in GIVEN_UP.split("|"):
        board.edit_by_hand("a", status="closed", close_reason=reason)
        assert (reason, board.lanes()["a"], releases(board)) == (reason, "cancelled", False)


def test_any_other_close_by_hand_releases_and_is_no_merge(board):
    start = utc_now() - timedelta(minutes=1)
    for reason in FINISHED.split("|"):
        board.edit_by_hand("a", status="closed", close_reason=reason, updated_at=(now := utc_now().isoformat()))
        board.edit_by_hand("a", closed_at=now)
        assert (reason, board.brief("a").ending, releases(board)) == (reason, "closed", True)
    assert merged_since(board.view().features(), start) == []
    board.merge("a")
    assert (board.brief("a").ending, len(merged_since(board.view().features(), start))) == ("merged", 1)


@pytest.mark.parametrize("marks", [{"labels": ["attempt:1"]}, {"labels": ["in-review"]}, {"notes": "pr: https://x/1"}])
def test_a_close_over_unmerged_work_waits_for_a_persons_word(board, marks):
    board.edit_by_hand("a", status="closed", close_reason="done", **marks)
    assert board.do(transitions.claim, "b", "me") is False
    assert "`protoagent done BOARD a`" in board.brief("b").reason
    board.do(transitions.confirm_done, "a", "It shipped elsewhere.")
    done = board.brief("a")
    assert (done.ending, done.reason) == ("closed", "Marked done, with no merge: It shipped elsewhere.")
    assert releases(board)


def test_a_revert_holds_dependents_until_it_is_undone_or_overruled(board):
    board.merge("a")
    for commit in ("def5678", ""):
        board.do(transitions.mark_reverted, "a", commit)
        board.merge("a")
        assert (board.brief("a").ending, board.lanes()["a"], releases(board)) == ("reverted", "done", False)
        board.do(transitions.mark_restored, "a")
        assert (board.brief("a").ending, board.brief("a").merge_commit, releases(board)) == ("merged", "abc1234", True)
    board.do(transitions.mark_reverted, "a", "def5678")
    board.do(transitions.confirm_done, "a", "")
    board.merge("a")
    board.do(transitions.mark_reverted, "a", "def5678")
    assert (board.brief("a").ending, releases(board)) == ("closed", True)


def test_work_that_was_built_on_a_reverted_merge_is_named(board):
    board.merge("a")
    board.merge("b")
    board.do(transitions.mark_reverted, "a", "def5678")
    assert "reverted by def5678. Already built on it: b." in board.brief("a").reason
    assert board.view().warnings == ("Work was built on a merge that has been reverted: b on a.",)


@pytest.mark.parametrize(("announced", "kinds"), [({}, ["closed"]), ({"a": "merged"}, [])])
def test_a_close_is_announced_as_such_unless_it_was_announced_as_a_merge(board, announced, kinds):
    board.edit_by_hand("a", status="closed")
    changes = Changes(cursor="", reset=True, features=[board.brief("a")])
    assert [it.kind for it in _compare(Announced(kinds=announced), changes, "team")[1]] == kinds


def test_a_merge_that_has_just_happened_is_not_marked_done(daemons):
    team = daemons.team(coder=WRITES_A_FILE)
    offered = team.reaches(team.ready("One"), "in_review")["id"]
    git(team.repo, "merge", f"feat/{offered}")
    assert "has merged" in team.refusal("board_mark_done", feature_id=offered)["detail"]
    assert team.reaches(offered, "done")["ending"] == "merged"


def test_a_stash_of_the_board_blocks_nothing(daemons):
    team = daemons.team(loop_enabled=False)
    team.ready("Committed")
    git(team.repo, "add", "--force", ".beads/issues.jsonl")
    git(team.repo, "commit", "-m", "Track the board")
    stashed = team.ready("Stashed")
    git(team.repo, "stash")
    assert team.feature(stashed)["state"] == "ready"
    meanwhile = team.ready("Meanwhile")
    git(team.repo, "stash", "drop")
    team.restart()
    assert [team.feature(it)["state"] for it in (stashed, meanwhile)] == ["ready", "ready"]
