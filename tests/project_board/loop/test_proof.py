"""A feature is done only while all of its work is on the base."""

import pytest

from tests.support.beads import close
from tests.support.repos import commit, git, make_repo
from tests.support.teams import (
    COMMIT,
    RUNS_THE_SPEC,
    Latch,
    blocked,
    branches,
    cleared_up,
    events,
    lane,
    offered,
    runs,
    shipped,
)
from tests.support.waiting import eventually

TWO_COMMITS = f"touch one; {COMMIT} one; touch two; {COMMIT} two"
COUNTS = "echo $(($(cat counter) + 1)) > counter"


@pytest.fixture
def team(daemons):
    return daemons.team(repo=make_repo(daemons.folder / "repo", {"counter": "1\n"}), coder=RUNS_THE_SPEC)


def still_unmerged(team, feature_id):
    """A cancel asks the forge first, and is refused for a feature that has merged."""
    return team.call("board_cancel_feature", feature_id=feature_id)["state"] == "cancelled"


def ends(team, feature_id, ending):
    eventually(lambda: team.feature(feature_id)["ending"] == ending, explain=lambda: team.log)


def test_a_cherry_pick_of_the_tip_alone_is_not_a_merge_and_one_of_all_is(team):
    feature_id = offered(team, "Two", TWO_COMMITS)
    git(team.repo, "cherry-pick", "-x", f"feat/{feature_id}")
    team.restart().call("board_block_feature", feature_id=feature_id)
    assert team.refusal("board_merge", feature_id=feature_id)["code"] == "wrong_lane"
    assert f"feat/{feature_id}" in branches(team.repo)

    git(team.repo, "cherry-pick", "-x", f"feat/{feature_id}~")
    assert team.reaches(feature_id, "done")["merge_commit"] == git(team.repo, "rev-parse", "main")


@pytest.mark.parametrize("how", ["--squash", "--no-ff"])
def test_a_merge_that_leaves_a_file_out_is_not_done(team, how):
    feature_id = offered(team, "Partly", TWO_COMMITS)
    git(team.repo, "merge", how, "--no-commit", f"feat/{feature_id}")
    git(team.repo, "rm", "-qf", "one")
    git(team.repo, "commit", "--no-edit")
    if how == "--no-ff":
        assert "some of its files were left out" in team.reaches(feature_id, "blocked")["reason"]
    assert still_unmerged(team, feature_id)


@pytest.mark.parametrize("way", ["by the daemon", "fast-forward", "squash that names nothing"])
def test_one_commit_finishes_one_of_two_features_with_the_same_change(team, way):
    ids = [offered(team, title, f"{COUNTS}; {COMMIT} {title}") for title in "ab"]
    if way == "by the daemon":
        team.call("board_merge", feature_id=ids[1])
    else:
        git(team.repo, "merge", "--ff-only" if way == "fast-forward" else "--squash", f"feat/{ids[1]}")
        git(team.repo, "commit", "-m", "Names nothing") if way != "fast-forward" else None

    other = eventually(lambda: next((it for it in ids if runs(team, it) == 2), None), explain=lambda: team.log)
    assert other == ids[0] or way == "squash that names nothing"
    team.reaches(other, "in_review")
    team.call("board_merge", feature_id=other)
    assert (team.repo / "counter").read_text() == "3\n"
    assert len({it["merge_commit"] for it in team.features()}) == 2


def revert_by_hand(repo):
    commit(repo, {"counter": "1\n"}, "Names nothing")


UNDOINGS = {
    "git revert": lambda repo: git(repo, "revert", "--no-edit", "HEAD"),
    "by hand": revert_by_hand,
    "reset": lambda repo: git(repo, "reset", "--hard", "HEAD~"),
}


@pytest.mark.parametrize("how", UNDOINGS)
def test_a_revert_is_noticed_and_holds_dependents_until_it_is_undone(team, how):
    blocker = shipped(team, "Blocker", COUNTS)
    UNDOINGS[how](team.repo)
    ends(team, blocker["id"], "reverted")
    dependent = team.ready("Dependent", "run: touch more", depends_on=[blocker["id"]])
    assert team.feature(dependent)["dag_blocked"] and "reverted" in events(team, blocker["id"])

    if how == "reset":
        git(team.repo, "reset", "--hard", blocker["merge_commit"])
    else:
        git(team.repo, "revert", "--no-edit", "HEAD")
    ends(team, blocker["id"], "merged")
    team.reaches(dependent, "in_review")


def test_a_merge_and_its_revert_while_the_team_is_down_release_nothing(team):
    blocker = offered(team, "Blocker", COUNTS)
    dependent = team.ready("Dependent", depends_on=[blocker])
    team.stop()
    git(team.repo, "merge", "--no-ff", "--no-edit", f"feat/{blocker}")
    git(team.repo, "revert", "--no-edit", "-m", "1", "HEAD")
    ends(team.start(), blocker, "reverted")
    assert (lane(team, dependent), runs(team, dependent)) == ("ready", 0)


def test_a_rebase_of_the_base_is_no_revert_and_a_revert_after_it_is(team):
    kept, undone = (shipped(team, name, f"echo {name} > {name}")["id"] for name in ("kept", "undone"))
    git(team.repo, "switch", "-c", "upstream", "main~2")
    commit(team.repo, {"theirs": "theirs\n"})
    git(team.repo, "rebase", "upstream", "main")
    commit(team.repo, {"kept": "edited later\n"})
    git(team.repo, "revert", "--no-edit", "HEAD~")
    ends(team, undone, "reverted")
    assert team.feature(kept)["ending"] == "merged" and "reverted" not in events(team, kept)


def test_a_revert_on_a_remote_is_noticed(daemons, tmp_path):
    git(seed := make_repo(tmp_path / "seed"), "clone", "-q", "--bare", ".", bare := tmp_path / "api.git")
    team = daemons.team(repo=bare, coder=RUNS_THE_SPEC, config={"forges": {"poll_interval_s": 0.05}})
    feature_id = shipped(team, "Remote")["id"]
    git(seed, "pull", "-q", bare)
    git(seed, "revert", "--no-edit", "HEAD")
    git(seed, "push", "-q", bare, "main")
    ends(team, feature_id, "reverted")


def test_a_close_over_unmerged_work_becomes_a_merge_once_that_work_merges(team):
    feature_id = offered(team, "Closed early")
    close(team, feature_id)
    eventually(lambda: "kept" in events(team, feature_id))
    assert team.feature(feature_id)["ending"] == "closed_unmerged"
    git(team.repo, "merge", f"feat/{feature_id}")
    ends(team, feature_id, "merged")
    cleared_up(team, feature_id)


def test_a_close_of_a_feature_whose_coder_changed_nothing_needs_no_further_word(team):
    feature_id = blocked(team, "Nothing to do", "true")["id"]
    close(team, feature_id)
    ends(team, feature_id, "closed")


def test_a_blocker_that_is_added_while_it_builds_holds_the_merge(daemons, tmp_path):
    latch = Latch(tmp_path)
    team = daemons.team(coder=RUNS_THE_SPEC, auto_merge=True)
    blocker = team.call("board_create_feature", title="Blocker", spec="run: touch first")["id"]
    feature_id = team.ready("Waits", f"run: {latch.script}; touch second")
    latch.reached()
    team.call("board_update_feature", feature_id=feature_id, depends_on=[blocker], force=True)
    latch.open()

    team.reaches(feature_id, "in_review")
    assert f"Waits for {blocker}" in team.refusal("board_merge", feature_id=feature_id)["detail"]
    team.call("board_mark_ready", feature_id=blocker)
    team.reaches(feature_id, "done")
    assert git(team.repo, "log", "-2", "--format=%s").splitlines() == ["feat: Waits", "feat: Blocker"]


@pytest.mark.parametrize("when", ["offered", "blocked", "coding"])
def test_a_feature_whose_spec_changes_is_built_again(team, tmp_path, when):
    latch = Latch(tmp_path)
    feature_id = team.ready("Changes", f"run: {latch.script}; echo old > work")
    latch.reached()
    if when != "coding":
        latch.open()
        team.reaches(feature_id, "in_review")
    if when == "blocked":
        team.call("board_block_feature", feature_id=feature_id)
    team.call("board_update_feature", feature_id=feature_id, spec="run: echo new > work", force=True)
    latch.open()
    if when == "blocked":
        team.call("board_unblock_feature", feature_id=feature_id)

    eventually(lambda: runs(team, feature_id) == 2)
    team.reaches(feature_id, "in_review")
    team.call("board_merge", feature_id=feature_id)
    assert (team.repo / "work").read_text() == "new\n"
