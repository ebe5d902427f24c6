"""Sending work back, retrying it, merging what was seen, and cancelling it."""

import pytest

from protoagent_plugins.project_board.service import diffs
from tests.support.daemons import BOARD
from tests.support.repos import commit, git, make_repo
from tests.support.teams import (
    COMMIT,
    RUNS_THE_SPEC,
    blocked,
    branches,
    events,
    offered,
    progress,
    reconfigure,
    runs,
    workspace,
)
from tests.support.waiting import eventually

A_NEW_FILE = 'touch "run-$(date +%s%N)"'


@pytest.fixture(params=["local", "git"])
def team(request, daemons, tmp_path):
    repo = make_repo(tmp_path / "repo")
    if request.param == "git":
        git(tmp_path, "clone", "-q", "--bare", repo, repo := tmp_path / "repo.git")
    return daemons.team(repo=repo, coder=RUNS_THE_SPEC, local_gate_cmd="test ! -e broken")


def offered_again(team, feature_id, times=2):
    eventually(lambda: events(team, feature_id).count("offered") == times, explain=lambda: team.log)
    return team.reaches(feature_id, "in_review")


def files(team, feature_id):
    return git(team.repo, "diff", "--name-only", f"main...feat/{feature_id}").split()


def kept(team):
    return git(
        next(team.home.glob("boards/*/clone.git")), "for-each-ref", "--format=%(objectname)", "refs/kept"
    ).split()


def test_a_comment_reaches_the_coder_and_a_merge_of_the_old_commit_is_refused(team):
    feature_id = offered(team, "Greet", "touch first")
    seen = team.call("board_feature_diff", feature_id=feature_id)["commit"]
    team.call("board_request_changes", feature_id=feature_id, comment="More, please.\nrun: touch second")
    now = offered_again(team, feature_id)["commit"]
    assert files(team, feature_id) == ["first", "second"]

    assert team.refusal("board_merge", feature_id=feature_id, commit=seen[:8])["code"] == "offer_moved"
    assert team.feature(feature_id)["state"] == "in_review"
    assert team.call("board_merge", feature_id=feature_id, commit=now.upper())["ending"] == "merged"
    assert team.refusal("board_merge", feature_id=feature_id, commit=seen)["code"] == "offer_moved"
    assert team.refusal("board_request_changes", feature_id=feature_id, comment="Late.")["code"] == "wrong_lane"


def test_an_offer_that_the_coder_leaves_as_it_was_does_not_come_back(team):
    feature_id = offered(team, "Greet", "touch first")
    team.call("board_request_changes", feature_id=feature_id, comment="Do better.")
    assert "changed nothing in answer" in team.reaches(feature_id, "blocked")["reason"]


def test_fresh_starts_from_the_base_and_keeps_the_old_commits(team):
    feature_id = offered(team, "Greet", A_NEW_FILE)
    [first] = files(team, feature_id)
    team.ok("POST", f"{BOARD}/features/{feature_id}/requeue")
    before = offered_again(team, feature_id)["commit"]
    assert len(files(team, feature_id)) == 2

    team.call("board_requeue_feature", feature_id=feature_id, mode="Fresh")
    offered_again(team, feature_id, 3)
    assert len(now := files(team, feature_id)) == 1 and first not in now and kept(team) == [before]
    assert team.call("board_merge", feature_id=feature_id)["ending"] == "merged"


def test_as_is_offers_a_persons_work_and_calls_no_coder(team):
    feature_id = blocked(team, "Greet", "touch broken work")["id"]
    spent = runs(team, feature_id)
    team.call("board_requeue_feature", feature_id=feature_id, mode="as-is")
    eventually(lambda: events(team, feature_id).count("blocked") == 2)
    assert "retry it as it is" in team.reaches(feature_id, "blocked")["reason"]

    (workspace(team, feature_id) / "broken").unlink()
    team.configure(team.config | {"delegates": []})
    reconfigure(team)
    team.call("board_requeue_feature", feature_id=feature_id, mode="as_is")
    team.reaches(feature_id, "in_review")
    assert (files(team, feature_id), runs(team, feature_id)) == (["work"], spent)
    assert team.refusal("board_request_changes", feature_id=feature_id, comment="More.")["code"] == "no_coder"


def test_cancel_clears_the_branch_and_the_workspace_and_keeps_all_the_work(team):
    feature_id = offered(team, "Greet", "touch work")
    (workspace(team, feature_id) / "by-hand").touch()
    team.call("board_cancel_feature", feature_id=feature_id)
    eventually(lambda: not workspace(team, feature_id) and branches(team.repo) == ["main"])
    [last] = kept(team)
    assert git(next(team.home.glob("boards/*/clone.git")), "ls-tree", "--name-only", last).split()[1:] == [
        "by-hand",
        "work",
    ]
    assert f"refs/kept/{feature_id}/{last[:10]}" in str(progress(team, feature_id)["timeline"])
    assert "by-hand" in team.call("board_feature_diff", feature_id=feature_id)["text"]


def test_a_branch_that_a_person_is_on_or_has_added_to_is_not_taken_from_them(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = blocked(team, "Greet", "touch work; false")["id"]
    git(team.repo, "switch", "-q", f"feat/{feature_id}")
    theirs = commit(team.repo, {"mine": "x"})
    team.call("board_requeue_feature", feature_id=feature_id, mode="fresh")
    eventually(lambda: "Switch to another branch" in team.feature(feature_id)["reason"])
    git(team.repo, "switch", "-q", "main")
    team.call("board_cancel_feature", feature_id=feature_id)
    eventually(lambda: not workspace(team, feature_id))
    assert git(team.repo, "rev-parse", f"feat/{feature_id}") == theirs


def test_the_diff_is_whole_after_a_fast_forward_and_is_read_in_pages(daemons, monkeypatch):
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Greet", f"seq 100 > one; {COMMIT} one; seq 100 > two")
    git(team.repo, "merge", "--ff-only", f"feat/{feature_id}")
    team.reaches(feature_id, "done")
    monkeypatch.setattr(diffs, "PAGE_CHARS", 300)
    pm = daemons.pm(team)
    assert pm.call("portfolio_feature_diff", board="team", feature_id=feature_id)["truncated"]
    assert pm.cli("feature", "team", feature_id, "--diff").stdout.endswith(
        git(team.repo, "diff", "main~2", "main") + "\n"
    )
