"""SIGKILL at each stage, then a restart: one branch, one merge, no lost commit and no orphan process."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.repos import commit, git
from tests.support.teams import COMMIT, Latch, all_end, branches, cleared_up, events, runs, workspace
from tests.support.waiting import eventually

pytestmark = pytest.mark.processes

CODER = f"[ -e early ] || {{ echo early > early; {COMMIT} early; }}"


def merged_once(team, feature_id):
    feature = team.reaches(feature_id, "done")
    assert git(team.repo, "log", "--format=%H", "--first-parent", "--grep", feature_id) == feature["merge_commit"]
    assert [(team.repo / name).read_text() for name in ("early", "late")] == ["early\n", "late\n"]
    assert events(team, feature_id).count("merged") == 1
    cleared_up(team, feature_id)
    assert branches(team.repo) == ["main"]
    assert len(git(team.repo, "worktree", "list").splitlines()) == 1


def test_killed_while_the_coder_runs(daemons, tmp_path):
    latch = Latch(tmp_path)
    escapes = f"setsid sleep 600 & echo $! >> {tmp_path}/escaped" if shutil.which("setsid") else "true"
    coder = f"{CODER}; {escapes}; {latch.script}; echo late > late"
    team = daemons.team(coder=coder, auto_merge=True, merge_method="merge")
    feature_id = team.ready("Crash")
    latch.reached()
    early = git(workspace(team, feature_id), "rev-parse", "HEAD")
    team.kill()
    all_end(latch.pids)
    latch.open()

    merged_once(team.start(), feature_id)
    assert early in git(team.repo, "rev-list", "main")
    assert runs(team, feature_id) == 2
    if shutil.which("setsid"):
        all_end((tmp_path / "escaped").read_text().split())


@pytest.mark.parametrize("stage", ["branch", "merged result"])
def test_killed_while_a_gate_runs(daemons, tmp_path, stage):
    (tmp_path / "coder").mkdir()
    coding, latch = Latch(tmp_path / "coder"), Latch(tmp_path)
    gate = latch.script if stage == "branch" else f"if [ -e moved ]; then {latch.script}; fi"
    team = daemons.team(coder=f"{CODER}; {coding.script}; echo late > late", local_gate_cmd=gate, auto_merge=True)
    feature_id = team.ready("Crash")
    coding.reached()
    moved = commit(team.repo, {"moved": "on\n"})
    coding.open()
    latch.reached()
    team.kill()
    all_end(latch.pids)
    assert git(team.repo, "rev-parse", "main") == moved
    latch.open()

    merged_once(team.start(), feature_id)
    assert runs(team, feature_id) == 1


def test_killed_while_offered(daemons):
    team = daemons.team(coder=f"{CODER}; echo late > late")
    feature_id = team.reaches(team.ready("Crash"), "in_review")["id"]
    team.kill()
    team.start().call("board_merge", feature_id=feature_id)

    merged_once(team, feature_id)
    assert runs(team, feature_id) == 1


def test_a_merge_that_was_saved_but_not_yet_in_the_timeline_gets_there(daemons):
    team = daemons.team(coder=f"{CODER}; echo late > late")
    feature_id = team.reaches(team.ready("Crash"), "in_review")["id"]
    [ledger] = team.home.glob("boards/*/loop.sqlite3")
    with closing(sqlite3.connect(ledger, isolation_level=None)) as db:
        db.execute("CREATE TRIGGER failing BEFORE INSERT ON events BEGIN DELETE FROM no_such_table; END")
        team.refusal("board_merge", feature_id=feature_id)
        team.kill()
        db.execute("DROP TRIGGER failing")

    merged_once(team.start(), feature_id)


@pytest.mark.parametrize(
    "command",
    [
        "init",
        "index-pack",
        "read-tree*-u",
        "write-tree",
        "commit-tree",
        "update-ref refs/heads/feat",
        "unpack-objects",
        "update-ref -m",
        "merge*--no-autostash",
        "update-ref -d",
    ],
)
def test_killed_just_after_a_git_command(daemons, tmp_path, command):
    """The git on the daemon's PATH kills it as the command ends, before it can record anything."""
    armed, wrapper = tmp_path / "armed", tmp_path / "bin" / "git"
    pattern = "*".join(f'"{part}"' for part in f" {command}".split("*"))
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\n{shutil.which("git")} "$@" || exit\n'
        f'case "$*" in *{pattern}*) if [ -e {armed} ]; then pid=$(cat {armed}); rm {armed}; kill -9 $pid; fi;; esac\n'
    )
    wrapper.chmod(0o755)
    path = {"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}
    team = daemons.team(coder=f"{CODER}; echo late > late", auto_merge=True, env=path)
    armed.write_text(str(team.process.pid))
    feature_id = team.ready("Crash")
    eventually(lambda: team.process.poll() is not None, explain=lambda: team.log)

    merged_once(team.start(), feature_id)
    assert runs(team, feature_id) == 1
