import json
import shutil

import pytest

from protoagent_plugins.project_board.board.board import Board
from protoagent_plugins.project_board.board.lanes import lane_of
from tests.support.daemons import BOARD
from tests.support.repos import commit, git, make_repo
from tests.support.teams import (
    RUNS_THE_SPEC,
    WRITES_A_FILE,
    Latch,
    all_end,
    blocked,
    branches,
    cleared_up,
    events,
    lane,
    offered,
    runs,
    workspace,
)
from tests.support.waiting import eventually, stays


@pytest.fixture(scope="module")
def team(shared_daemons):
    repo = make_repo(shared_daemons.folder / "mon dépôt", branch="master")
    return shared_daemons.team("équipe une", repo=repo, coder=RUNS_THE_SPEC, config={"identity": {"name": "team"}})


def squash(repo, feature_id):
    git(repo, "merge", "--squash", f"feat/{feature_id}")
    git(repo, "commit", "-m", "A message that names nothing")
    return git(repo, "rev-parse", "HEAD")


@pytest.mark.parametrize("way", ["--no-ff", "--ff-only", "rebase"])
def test_a_merge_by_hand_makes_the_feature_done(team, way):
    feature_id = offered(team, f"By hand {way}")
    if way == "rebase":
        commit(team.repo, {"moved": "on\n"})
        git(team.repo, "rebase", "master", f"feat/{feature_id}")
        git(team.repo, "switch", "master")
    git(team.repo, "merge", "--no-edit", "--ff-only" if way == "rebase" else way, f"feat/{feature_id}")

    assert team.reaches(feature_id, "done")["merge_commit"] == git(team.repo, "rev-parse", "master")
    cleared_up(team, feature_id)


def test_a_squash_and_later_edits_while_the_daemon_is_down(team):
    feature_id = offered(team, "While down")
    team.ok("POST", f"{BOARD}/pause")
    team.call("board_requeue_feature", feature_id=feature_id)
    team.stop()
    merged = squash(team.repo, feature_id)
    commit(team.repo, {f"{feature_id}.txt": "The same line, edited.\n"})
    team.start().ok("POST", f"{BOARD}/resume")

    assert team.reaches(feature_id, "done")["merge_commit"] == merged
    assert runs(team, feature_id) == 1


def test_a_feature_that_is_merged_while_blocked_is_done(team):
    feature_id = blocked(team, "Half done", f"{WRITES_A_FILE}; exit 3")["id"]
    merged = squash(team.repo, feature_id)
    assert team.reaches(feature_id, "done")["merge_commit"] == merged


def test_board_merge_merges_once_and_the_feature_cannot_be_cancelled(team):
    feature_id, before = offered(team, "By tool"), git(team.repo, "rev-parse", "master")
    first, second = (team.call("board_merge", feature_id=feature_id) for _ in range(2))

    assert first["state"] == "done"
    assert first["merge_commit"] == second["merge_commit"] == git(team.repo, "rev-list", f"{before}..master")
    assert events(team, feature_id).count("merged") == 1
    assert "has merged" in team.refusal("board_cancel_feature", feature_id=feature_id)["detail"]


def test_board_merge_refuses_a_feature_with_no_offer(team):
    feature_id = team.call("board_create_feature", title="Not built", spec="Later.")["id"]
    assert team.refusal("board_merge", feature_id=feature_id)["code"] == "wrong_lane"


def test_a_cancel_straight_after_a_merge_by_hand_is_refused(team):
    feature_id = offered(team, "Too late")
    squash(team.repo, feature_id)
    assert "has merged" in team.refusal("board_cancel_feature", feature_id=feature_id)["detail"]


@pytest.mark.parametrize("with_workspace", [True, False])
def test_a_deleted_branch_blocks_and_unblocking_offers_it_again(team, with_workspace):
    feature_id = offered(team, f"Deleted {with_workspace}")
    if with_workspace:
        shutil.rmtree(workspace(team, feature_id))
    git(team.repo, "update-ref", "-d", f"refs/heads/feat/{feature_id}")

    assert "was deleted or reset" in team.reaches(feature_id, "blocked")["reason"]
    team.call("board_unblock_feature", feature_id=feature_id)
    team.reaches(feature_id, "in_review")
    assert git(team.repo, "diff", "--name-only", f"master...feat/{feature_id}") == f"{feature_id}.txt"


def test_a_workspace_with_edits_outlasts_its_merge(team):
    feature_id = offered(team, "Edited afterwards")
    (workspace(team, feature_id) / "notes").write_text("mine")
    team.call("board_merge", feature_id=feature_id)

    eventually(lambda: "kept" in events(team, feature_id))
    assert (workspace(team, feature_id) / "notes").read_text() == "mine"


def test_a_board_that_git_rolls_back_does_not_rebuild_merged_work(team):
    team.ok("POST", f"{BOARD}/pause")
    feature_id = team.ready("Rolled back", f"run: {WRITES_A_FILE}")
    git(team.repo, "add", "--force", ".beads/issues.jsonl")
    git(team.repo, "commit", "-m", "Track the board")
    team.ok("POST", f"{BOARD}/resume")
    team.reaches(feature_id, "in_review")
    team.call("board_merge", feature_id=feature_id)
    cleared_up(team, feature_id)
    git(team.repo, "checkout", "--", ".beads")

    stays(lambda: lane(team, feature_id) == "done")
    team.restart()
    stays(lambda: lane(team, feature_id) == "done")
    assert runs(team, feature_id) == 1


def test_a_team_with_no_coder_watches_a_branch_made_by_hand(daemons):
    team = daemons.team()
    feature_id = team.ready("By a person")
    git(team.repo, "checkout", "-b", f"feat/{feature_id}")
    stays(lambda: lane(team, feature_id) == "ready")
    commit(team.repo, {"work": "done\n"})
    git(team.repo, "checkout", "main")
    merged = squash(team.repo, feature_id)

    assert team.reaches(feature_id, "done")["merge_commit"] == merged
    stays(lambda: f"feat/{feature_id}" in branches(team.repo), 0.4)


def test_the_board_of_an_outer_repository_is_not_adopted(daemons, tmp_path):
    outer = make_repo(tmp_path / "outer", {".beads/issues.jsonl": ""})
    team = daemons.team(repo=make_repo(outer / "inner"), coder=WRITES_A_FILE, auto_merge=True)
    feature_id = team.reaches(team.ready("Inner"), "done")["id"]

    assert feature_id in (team.repo / ".beads/issues.jsonl").read_text()
    assert git(outer, "status", "--porcelain") == "?? inner/"


def test_the_label_merge_hold_keeps_auto_merge_off(daemons):
    team = daemons.team(coder=WRITES_A_FILE, auto_merge=True, start=False)
    (team.repo / ".beads").mkdir()
    row = {"id": "bd-1", "title": "Held", "description": "Do it.", "status": "open", "labels": ["ready", "merge-hold"]}
    (team.repo / ".beads/issues.jsonl").write_text(json.dumps(row) + "\n")
    team.start()

    eventually(lambda: "merge-hold" in team.feature("bd-1")["reason"])
    assert team.call("board_merge", feature_id="bd-1")["state"] == "done"


@pytest.mark.parametrize(("method", "parents"), [("squash", 1), ("Merge", 2)])
def test_auto_merge_waits_for_a_dirty_base_and_then_goes_on(daemons, method, parents):
    team = daemons.team(coder="echo new > README.md", auto_merge=True, merge_method=method)
    (team.repo / "README.md").write_text("mine\n")
    feature_id = team.ready("Rewrite")

    eventually(lambda: "uncommitted edits to README.md" in team.feature(feature_id)["reason"])
    eventually(lambda: team.ok("GET", f"{BOARD}/changes")["features"][0]["offer"]["needs_person"])
    assert (team.repo / "README.md").read_text() == "mine\n"
    git(team.repo, "stash")
    team.reaches(feature_id, "done")
    assert (team.repo / "README.md").read_text() == "new\n"
    assert len(git(team.repo, "log", "-1", "--format=%P").split()) == parents


def test_two_branches_that_pass_alone_cannot_break_the_base_together(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="! { [ -e a ] && [ -e b ]; }")
    first = offered(team, "A", "touch a")
    second = offered(team, "B", "if [ -e a ]; then mv b c; else touch b; fi")
    base = team.call("board_merge", feature_id=first)["merge_commit"]

    assert team.refusal("board_merge", feature_id=second)["code"] == "gate_failed"
    assert git(team.repo, "rev-parse", "main") == base
    team.reaches(second, "in_review")
    team.call("board_merge", feature_id=second)
    assert git(team.repo, "ls-files").split() == ["README.md", "a", "c"]


@pytest.mark.parametrize("stop", ["pause", "cancel"])
def test_nothing_lands_that_was_stopped_while_the_merged_result_was_gated(daemons, tmp_path, stop):
    latch = Latch(tmp_path)
    gate = f"if [ -e moved ]; then {latch.script}; fi"
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd=gate, auto_merge=True)
    move_base = f"cd '{team.repo}'; touch moved; git add moved; git -c user.name=P -c user.email=p@p commit -m moved"
    feature_id = team.ready("Stopped", f"run: touch work; {move_base}")
    latch.reached()
    team.ok("POST", f"{BOARD}/pause" if stop == "pause" else f"{BOARD}/features/{feature_id}/cancel", {})
    if stop == "pause":
        latch.open()
    all_end(latch.pids)

    stays(lambda: not (team.repo / "work").exists())
    if stop == "pause":
        team.ok("POST", f"{BOARD}/resume")
        team.reaches(feature_id, "done")


def test_an_offer_keeps_its_commit_until_the_board_has_it_as_done(daemons, monkeypatch):
    """Without one it would seem to wait for a person, and its row would lose its button."""
    team, seen, publish = daemons.team(coder="echo 1 > file", auto_merge=True), [], Board._publish

    def noting(board, view, changed):
        seen.extend((lane_of(view.rows[it]), it in view.offers) for it in changed if it in view.rows)
        publish(board, view, changed)

    monkeypatch.setattr(Board, "_publish", noting)
    team.reaches(team.ready("Merge"), "done")
    assert {has_offer for lane, has_offer in seen if lane == "in_review"} == {True}
