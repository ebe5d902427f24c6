"""The user goes on working in their repository, and the team neither harms it nor is misled by it."""

import os
import shutil

import pytest

from protoagent_plugins.project_board.board import board
from tests.support.beads import board_file
from tests.support.repos import commit, git, make_repo
from tests.support.teams import (
    COMMIT,
    RUNS_THE_SPEC,
    WRITES_A_FILE,
    Latch,
    blocked,
    branches,
    cleared_up,
    events,
    lane,
    offered,
    reconfigure,
    runs,
    shipped,
    workspace,
)
from tests.support.waiting import eventually, stays


def test_edits_made_after_a_refused_merge_are_never_overwritten(daemons):
    team = daemons.team(repo=make_repo(daemons.folder / "repo", {"a": "one\n", "b": "b\n"}), coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Both", "echo one two > a; echo changed > b")
    (team.repo / ".git" / "index.lock").touch()
    assert "would not advance" in team.refusal("board_merge", feature_id=feature_id)["detail"]
    (team.repo / ".git" / "index.lock").unlink()
    (team.repo / "a").write_text("on")
    git(team.repo, "rm", "-q", "b")

    assert team.request("POST", "/api/tools/board_merge", json={"feature_id": feature_id}).status_code == 409
    assert git(team.repo, "status", "--porcelain").split() == ["M", "a", "D", "b"]
    assert (team.repo / "a").read_text() == "on"


def test_a_coder_has_a_stash_config_and_hooks_of_its_own(daemons, tmp_path):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="true")
    (team.repo / "README.md").write_text("Stashed.\n")
    git(team.repo, "stash")
    config = (team.repo / ".git/config").read_text()
    trap = f"touch {tmp_path}/ran"
    shipped(
        team,
        "Meddles",
        "echo n > new; git stash; git stash pop; git config user.email x; git remote add x /nowhere; "
        f"git config core.fsmonitor '{trap}'; git config filter.x.clean '{trap}'; echo '* filter=x' > .gitattributes; "
        f"mkdir -p .git/hooks; for it in pre-commit post-commit reference-transaction; do "
        f"printf '#!/bin/sh\\n{trap}\\n' > .git/hooks/$it; chmod +x .git/hooks/$it; done",
    )
    commit(team.repo, {"mine": "mine\n"})

    assert len(git(team.repo, "stash", "list").splitlines()) == 1
    assert (team.repo / "README.md").read_text() == "A test repository.\n" and (team.repo / "new").exists()
    assert (team.repo / ".git/config").read_text() == config
    assert not (tmp_path / "ran").exists()


def test_a_filter_of_the_users_never_runs_a_program_that_the_coder_wrote(daemons, tmp_path):
    team = daemons.team(coder=RUNS_THE_SPEC)
    git(team.repo, "config", "filter.tidy.clean", "[ ! -e tidy.sh ] || sh tidy.sh; tr a-z A-Z")
    shipped(
        team,
        "Filtered",
        f"echo 'touch {tmp_path}/ran' > tidy.sh; echo '*.txt filter=tidy' > .gitattributes; echo a > a.txt",
    )
    assert git(team.repo, "cat-file", "blob", "main:a.txt") == "A"
    assert git(team.repo, "show", "main:tidy.sh") and not (tmp_path / "ran").exists()


def test_the_gate_sees_the_whole_commit_of_a_sparse_checkout(daemons):
    repo = make_repo(daemons.folder / "repo", {"core/a": "a\n", "other/test.sh": "! grep -q broken core/a\n"})
    git(repo, "sparse-checkout", "set", "core")
    team = daemons.team(
        repo=repo,
        coder=RUNS_THE_SPEC,
        local_gate_cmd='for it in */test.sh; do [ ! -e "$it" ] || sh "$it"; done',
        local_gate_max=0,
    )

    assert "The gate exited with status 1" in blocked(team, "Breaks", "echo broken > core/a")["reason"]
    shipped(team, "Outside", "echo b > other/b")
    assert git(repo, "show", "main:other/b") == "b" and not (repo / "other").exists()


@pytest.mark.parametrize("how", [["--depth=1"], ["--filter=blob:none", "--sparse"]], ids=["shallow", "partial"])
def test_a_clone_that_lacks_history_or_files_works(daemons, tmp_path, how):
    origin = make_repo(tmp_path / "origin", {"deep/a": "one\n"})
    commit(origin, {"deep/a": "two\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", *how, origin.as_uri(), "repo")
    team = daemons.team(repo=tmp_path / "repo", coder=RUNS_THE_SPEC, local_gate_cmd="git log --oneline && cat deep/a")

    shipped(team, "First", f"cp deep/a copy; {COMMIT} copied")
    commit(team.repo, {"mine": "mine\n"})
    if "--depth=1" in how:
        git(team.repo, "fetch", "-q", "--unshallow")
    shipped(team, "Second", "git rev-list --count HEAD > count")
    assert [git(team.repo, "show", f"main:{name}") for name in ("copy", "count")] == ["two", "4"]
    git(team.repo, "fsck", "--connectivity-only")


def test_jobs_see_the_tags_and_the_users_own_ignore_rules(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="git describe | grep v1.0-1-")
    git(team.repo, "tag", "-a", "-m", "One", "v1.0")
    (team.repo / ".git/info/exclude").write_text("*.swp\n")
    shipped(team, "Tagged", "git describe > version; touch a.swp")
    assert git(team.repo, "ls-files").split() == ["README.md", "version"]
    assert (team.repo / "version").read_text() == "v1.0\n"


def test_a_repository_with_sha256_ids_works(daemons, tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "--object-format=sha256", "repo")
    commit(tmp_path / "repo", {"a": "a\n"})
    team = daemons.team(repo=tmp_path / "repo", coder=RUNS_THE_SPEC)
    assert len(shipped(team, "Long ids", f"touch b; {COMMIT} b; touch c")["merge_commit"]) == 64


def test_a_rule_for_merging_a_file_is_followed(daemons):
    repo = make_repo(daemons.folder / "repo", {".gitattributes": "NEWS merge=union\n", "NEWS": ""})
    team = daemons.team(repo=repo, coder=RUNS_THE_SPEC)
    for feature_id in [offered(team, it, f"echo {it} >> NEWS") for it in "ab"]:
        team.call("board_merge", feature_id=feature_id)
    assert (repo / "NEWS").read_text() == "a\nb\n"


def test_a_person_takes_the_branch_over_and_their_commits_are_gated_and_offered(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="[ ! -e bad ] || [ -e mended ]")
    feature_id = offered(team, "Taken over", "if [ -e bad ]; then touch mended; else touch work; fi")
    git(team.repo, "switch", f"feat/{feature_id}")
    good = commit(team.repo, {"good": "good\n"})
    eventually(lambda: events(team, feature_id).count("offered") == 2)
    assert (events(team, feature_id).count("gate_passed"), runs(team, feature_id)) == (2, 1)

    commit(team.repo, {"bad": "bad\n"})
    eventually(lambda: events(team, feature_id).count("offered") == 3)
    assert (team.repo / "mended").exists() and git(team.repo, "status", "--porcelain") == ""
    team.reaches(feature_id, "in_review")
    team.call("board_merge", feature_id=feature_id)
    eventually(lambda: not workspace(team, feature_id))
    assert good in git(team.repo, "rev-list", "HEAD") and git(team.repo, "diff", "HEAD", "main") == ""


def test_a_persons_commit_and_the_coders_next_one_are_joined(daemons, tmp_path):
    latch = Latch(tmp_path)
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Both", f"if [ -e first ]; then {latch.script}; touch second; else touch first; fi")
    team.call("board_requeue_feature", feature_id=feature_id)
    latch.reached()
    git(team.repo, "switch", f"feat/{feature_id}")
    commit(team.repo, {"persons": "by hand\n"})
    git(team.repo, "switch", "main")
    latch.open()

    team.reaches(feature_id, "in_review")
    assert git(team.repo, "diff", "--name-only", f"main...feat/{feature_id}").split() == ["first", "persons", "second"]


def test_a_board_that_the_user_never_tracked_stays_out_of_gits_way(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Meanwhile")
    git(team.repo, "switch", "-c", "mine")
    (team.repo / "mine").touch()
    git(team.repo, "add", "-A")
    git(team.repo, "commit", "-m", "Mine")
    team.call("board_merge", feature_id=feature_id)

    git(team.repo, "switch", "main")
    assert git(team.repo, "status", "--porcelain") == ""
    assert git(team.repo, "diff", "--name-only", "main...mine") == "mine"


@pytest.mark.parametrize("then", ["pop", "drop"])
def test_a_tracked_board_can_be_stashed_for_as_long_as_the_user_likes(daemons, monkeypatch, then):
    monkeypatch.setattr(board, "RESTORE_AFTER_S", 0.1)
    team = daemons.team(coder=WRITES_A_FILE, auto_merge=True)
    team.call("board_create_feature", title="Committed", spec="Later.")
    git(team.repo, "add", "--force", board_file(team))
    git(team.repo, "commit", "-m", "Track the board")
    team.call("board_create_feature", title="Stashed", spec="Later.")
    git(team.repo, "stash")

    merged = team.reaches(team.ready("Meanwhile"), "done")
    stays(lambda: git(team.repo, "status", "--porcelain") == "", 0.4)
    team.restart()
    eventually(lambda: "is in a git stash" in team.call("board_status")["warnings"][0])
    assert lane(team, merged["id"]) == "done"
    git(team.repo, "stash", then)
    eventually(lambda: merged["merge_commit"] in board_file(team).read_text())
    assert sorted(it["title"] for it in team.features()) == ["Committed", "Meanwhile", "Stashed"]
    assert runs(team, merged["id"]) == 1


def test_the_base_is_decided_once_and_changes_when_the_user_says_so(daemons):
    repo = make_repo(daemons.folder / "repo", branch="develop")
    team = daemons.team(repo=repo, coder=RUNS_THE_SPEC)
    git(repo, "switch", "-c", "spike")
    team.restart()
    assert shipped(team, "One")["merge_commit"] == git(repo, "rev-parse", "develop") != git(repo, "rev-parse", "spike")

    reconfigure(team, base_branch="spike")
    reconfigure(team, base_branch="")
    assert shipped(team, "Two")["merge_commit"] == git(repo, "rev-parse", "spike")


def test_a_local_base_that_is_behind_its_upstream_is_pointed_out(daemons, tmp_path):
    origin = make_repo(tmp_path / "origin")
    git(tmp_path, "clone", "-q", origin, "repo")
    commit(origin, {"theirs": "theirs\n"})
    git(tmp_path / "repo", "fetch", "-q")
    team = daemons.team(repo=tmp_path / "repo")

    assert "main is 1 commit behind origin/main" in team.call("board_status")["warnings"][0]
    git(team.repo, "merge", "-q", "origin/main")
    eventually(lambda: team.call("board_status")["warnings"] == [])


def test_a_stale_folder_in_a_workspaces_place_is_moved_aside(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    home = workspace(team, offered(team, "First")).parent
    feature_id = team.call("board_create_feature", title="Second", spec=f"run: {WRITES_A_FILE}")["id"]
    (home / feature_id).mkdir()
    (home / feature_id / "old").write_text("Someone's.\n")
    team.call("board_mark_ready", feature_id=feature_id)

    team.reaches(feature_id, "in_review")
    assert (home.parent / "kept" / f"{feature_id}-1" / "old").read_text() == "Someone's.\n"
    assert git(team.repo, "diff", "--name-only", f"main...feat/{feature_id}") == f"{feature_id}.txt"
    assert "kept" in events(team, feature_id)


def test_only_the_team_that_claimed_a_feature_touches_it(daemons, tmp_path):
    latch = Latch(tmp_path)
    first = daemons.team("first", coder=WRITES_A_FILE, local_gate_cmd=latch.script)
    feature_id = first.ready("Shared")
    latch.reached()
    second = daemons.team("second", repo=first.repo, coder="exit 1", local_gate_cmd="false", auto_merge=True)
    latch.open()
    second.reaches(feature_id, "in_review")
    commit(first.repo, {"news": "for both\n"})

    assert "protoagent/first" in second.refusal("board_merge", feature_id=feature_id)["detail"]
    assert (lane(first, feature_id), events(second, feature_id)) == ("in_review", [])
    first.call("board_merge", feature_id=feature_id)
    cleared_up(first, feature_id)


def test_a_fast_forward_that_a_full_disk_cuts_short_is_not_mended_by_guessing(daemons, tmp_path):
    cramped, full = tmp_path / "bin" / "git", tmp_path / "full"
    cramped.parent.mkdir()
    limit = f'case "$*" in *--ff-only*) [ ! -e {full} ] || {{ trap "" XFSZ; ulimit -f 8; }};; esac'
    cramped.write_text(f'#!/bin/sh\n{limit}\nexec "{shutil.which("git")}" "$@"\n')
    cramped.chmod(0o755)
    team = daemons.team(coder=RUNS_THE_SPEC, env={"PATH": f"{cramped.parent}:{os.environ['PATH']}"})
    feature_id = offered(team, "Large", "seq 50000 > large")
    full.touch()
    assert "`git status` there shows what it left" in team.refusal("board_merge", feature_id=feature_id)["detail"]
    full.unlink()

    left = (team.repo / "large").read_bytes()
    assert "uncommitted edits to large" in team.refusal("board_merge", feature_id=feature_id)["detail"]
    assert (team.repo / "large").read_bytes() == left
    git(team.repo, "stash", "--include-untracked")
    assert team.call("board_merge", feature_id=feature_id)["state"] == "done"
    eventually(lambda: branches(team.repo) == ["main"])
