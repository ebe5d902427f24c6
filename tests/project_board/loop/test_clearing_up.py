import os
import shutil

from tests.support.beads import close
from tests.support.repos import commit, git
from tests.support.teams import RUNS_THE_SPEC, Latch, cleared_up, offered, workspace
from tests.support.waiting import eventually


def test_a_feature_that_merges_while_its_offer_is_being_checked_is_cleared_up(daemons, tmp_path):
    latch, slow = Latch(tmp_path), tmp_path / "bin" / "git"
    slow.parent.mkdir()
    waits = f'case "$*" in *merge-base*) [ ! -e "{tmp_path}/armed" ] || {latch.script};; esac'
    slow.write_text(f'#!/bin/sh\n{waits}\nexec "{shutil.which("git")}" "$@"\n')
    slow.chmod(0o755)
    team = daemons.team(coder=RUNS_THE_SPEC, env={"PATH": f"{slow.parent}:{os.environ['PATH']}"})
    feature_id = offered(team, "Late")
    (tmp_path / "armed").touch()
    commit(team.repo, {"news": "starts a check\n"})
    latch.reached()

    git(team.repo, "merge", "--no-edit", f"feat/{feature_id}")
    close(team, feature_id)
    team.reaches(feature_id, "done")
    latch.open()
    cleared_up(team, feature_id)


def test_a_merged_branch_that_git_fails_to_delete_is_deleted_later(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Stubborn")
    lock = team.repo / ".git" / "refs" / "heads" / "feat" / f"{feature_id}.lock"
    lock.touch()
    git(team.repo, "merge", "--no-edit", f"feat/{feature_id}")
    eventually(lambda: "git update-ref failed" in team.log)
    lock.unlink()
    cleared_up(team, feature_id)


def test_what_a_killed_gate_left_is_gone_after_a_restart(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="true")
    lost = workspace(team, offered(team, "First")).parents[1] / "gates" / "lost"
    assert list(lost.parent.iterdir()) == []
    lost.mkdir()
    team.restart()
    assert not lost.exists()


def test_a_branch_that_has_moved_within_its_merge_is_cleared_up(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Moved")
    team.stop()
    git(team.repo, "merge", "--no-edit", "--no-ff", f"feat/{feature_id}")
    git(team.repo, "branch", "--force", f"feat/{feature_id}", "main")
    team.start().reaches(feature_id, "done")
    cleared_up(team, feature_id)
