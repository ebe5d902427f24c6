"""Whatever is left in a workspace ends up on the branch, or is kept and named."""

import os
import pwd
import re
import tempfile
from pathlib import Path

import pytest

from protoagent_plugins.project_board.clones.copies import copy_files
from protoagent_plugins.project_board.clones.folders import remove
from tests.support.repos import commit, git, make_repo
from tests.support.teams import COMMIT, RUNS_THE_SPEC, blocked, offered, progress, runs, shipped, workspace
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def team(shared_daemons):
    files = {".gitignore": "*.log\n", "folder/a": "a\n", "file": "file\n"}
    repo = make_repo(shared_daemons.folder / "repo", files)
    commit(repo, {"later": "later\n"})
    return shared_daemons.team(repo=repo, coder=RUNS_THE_SPEC, max_pending_reviews=100)


def changes(team, feature_id):
    return git(team.repo, "diff", "--name-status", "--no-renames", f"main...feat/{feature_id}").split()


def kept(team, feature_id):
    return [it["text"] for it in progress(team, feature_id)["timeline"] if it["kind"] == "kept"]


def in_kept_commit(note, name):
    ref, clone = re.search(r"kept as (\S+) in (.+)\.$", note).groups()
    return git(clone, "show", f"{ref}:{name}")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("rm -r folder; echo x > folder", "A folder D folder/a"),
        ("rm file; mkdir file; touch file/in", "D file A file/in"),
        ("mv folder real; ln -s real folder", "A folder D folder/a A real/a"),
        ("chmod +x file", "M file"),
        ("touch a.log b.log; git add --force a.log", "A a.log"),
        (f"touch a.log; git add --force a.log; {COMMIT} forced; touch more", "A a.log A more"),
        ("touch work; rm -rf .git", "A work"),
        ("touch work; rm .git/HEAD; mkfifo .git/HEAD", "A work"),
        (f"git switch -c other; touch work; {COMMIT} elsewhere", "A work"),
        ("""touch "$(printf 'caf\\351')" -- -n""", None),
    ],
)
def test_the_offer_holds_the_files_as_they_were_left(team, script, expected):
    found = changes(team, offered(team, script, script))
    assert found == expected.split() if expected else len(found) == 4


@pytest.mark.parametrize("then", ["true", f"{COMMIT} inner", f"{COMMIT} inner; cd ..; {COMMIT} outer"])
def test_the_files_of_a_repository_made_inside_the_workspace_are_offered(team, then):
    feature_id = offered(team, f"Scaffold {then}", f"mkdir ui; cd ui; git init -q; echo x > app.js; {then}")
    assert changes(team, feature_id) == ["A", "ui/app.js"]
    assert "160000" not in git(team.repo, "log", "--raw", f"main..feat/{feature_id}")
    assert (Path(kept(team, feature_id)[0].rpartition(" is in ")[2].rstrip(".")) / "HEAD").exists()


def test_a_coders_stash_and_other_branches_are_kept_and_named(team):
    script = f"echo s > file; git stash; git switch -c side; echo b > file; {COMMIT} side; git switch -; touch work"
    feature_id = offered(team, "Side work", script)
    assert changes(team, feature_id) == ["A", "work"]
    assert sorted(in_kept_commit(note, "file") for note in kept(team, feature_id)) == ["b", "s"]


@pytest.mark.parametrize(
    "script",
    [
        f"git switch -c side main; echo side > file; {COMMIT} side; git switch -; git rebase side",
        f"git switch -c side main; echo side > file; {COMMIT} side; git switch -; git merge side",
        "git checkout --detach main~",
    ],
    ids=["rebase", "merge", "older history"],
)
def test_what_is_left_half_done_is_kept_and_the_coder_goes_on_from_the_last_whole_commit(team, script):
    first = f"echo whole > file; {COMMIT} whole; {script}; echo half > half"
    feature_id = offered(team, script, f"if grep -q whole file; then touch rest; else {first}; fi")
    assert changes(team, feature_id) == ["M", "file", "A", "rest"]
    assert git(team.repo, "show", f"feat/{feature_id}:file") == "whole"
    assert in_kept_commit(kept(team, feature_id)[0], "half") == "half"
    assert git(workspace(team, feature_id), "status", "--porcelain") == ""


def test_a_coders_amend_of_an_earlier_run_becomes_a_new_commit(team):
    feature_id = offered(team, "Amends", f"if [ -e one ]; then touch two; {COMMIT} both --amend; else touch one; fi")
    first = git(team.repo, "rev-parse", f"feat/{feature_id}")
    team.call("board_requeue_feature", feature_id=feature_id)
    team.reaches(feature_id, "in_review")
    assert changes(team, feature_id) == ["A", "one", "A", "two"]
    assert git(team.repo, "rev-parse", f"feat/{feature_id}~") == first


def test_ignored_source_is_kept_and_named_and_build_output_is_neither(daemons):
    files = {".gitignore": "lib/\nbuild/\ndist/\n*.o\n", "web/package.json": "{}"}
    team = daemons.team(repo=make_repo(daemons.folder / "repo", files), coder=RUNS_THE_SPEC)
    written = ["src/build/steps.py", "web/lib/api.js"]
    output = ["build/a.js", "web/dist/b.js", "web/node_modules/c/d.js", "src/__pycache__/e.pyc", "web/lib/f.o"]
    script = f"for it in work {' '.join(written + output)}; do mkdir -p $(dirname $it); echo $it > $it; done"
    feature_id = shipped(team, "Ignored", script)["id"]
    eventually(lambda: not workspace(team, feature_id))

    [note] = kept(team, feature_id)
    assert note.startswith(f"git ignores {', '.join(written)}, so")
    assert [in_kept_commit(note, it) for it in written] == written
    assert git(team.repo, "diff", "--name-only", "main~", "main") == "work"


def test_a_failed_scripts_next_run_starts_from_where_that_run_did(team, tmp_path):
    (script := tmp_path / "script").write_text(": > file; exit 1")
    feature_id = blocked(team, "Damages", f". {script}")["id"]
    script.write_text("touch mended")
    team.call("board_unblock_feature", feature_id=feature_id)
    team.reaches(feature_id, "in_review")

    assert changes(team, feature_id) == ["A", "mended"]
    assert in_kept_commit(kept(team, feature_id)[0], "file") == ""


def test_what_a_failed_script_left_stays_once_a_person_has_built_on_it(team):
    feature_id = blocked(team, "Taken up", "[ -e half ] || { touch half; exit 1; }")["id"]
    (workspace(team, feature_id) / "rest").touch()
    team.call("board_unblock_feature", feature_id=feature_id)
    team.reaches(feature_id, "in_review")
    assert changes(team, feature_id) == ["A", "half", "A", "rest"]


def test_a_coder_that_only_takes_in_the_base_has_merged_nothing(team):
    assert "changed nothing" in blocked(team, "Empty commit", f"{COMMIT} empty --allow-empty")["reason"]


@pytest.mark.parametrize("theirs", ["binary", "deleted"])
def test_a_conflict_without_markers_stands_until_its_file_is_dealt_with(daemons, theirs):
    team = daemons.team(repo=make_repo(daemons.folder / "repo", {"data": "\0one"}), coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Ours", "if [ -e once ]; then touch other; else printf '\\0ours' > data; touch once; fi")
    if theirs == "binary":
        commit(team.repo, {"data": "\0theirs"})
    else:
        git(team.repo, "rm", "-q", "data")
        git(team.repo, "commit", "-m", "Deleted")
    assert "did not resolve it" in team.reaches(feature_id, "blocked")["reason"]
    assert runs(team, feature_id) == 2


def test_the_set_up_runs_before_coder_and_gate_and_neither_it_nor_copied_files_are_offered(daemons):
    repo = make_repo(daemons.folder / "repo", {"lock": "1\n", "edited": "1\n"})
    (repo / "conf").mkdir()
    (repo / "conf" / "local [1].env").write_text("KEY=local\n")
    setup = "cat conf/*.env > built; echo 2 >> lock; echo 2 >> edited"
    team = daemons.team(
        repo=repo, coder=RUNS_THE_SPEC, setup_cmd=setup, copy_files=["conf/*.env"], local_gate_cmd="grep local built"
    )
    script = "cp built work; echo 3 >> edited; git add -f conf work; git commit -m forced; echo x | tee -a conf/*"
    feature_id = offered(team, "Set up", script)

    assert changes(team, feature_id) == ["M", "edited", "A", "work"]
    assert "conf" not in git(repo, "log", "--name-only", "--format=", f"main..feat/{feature_id}")
    team.call("board_merge", feature_id=feature_id)
    eventually(lambda: not workspace(team, feature_id))


def test_a_set_up_that_fails_on_the_base_blocks_before_any_coder_runs(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, setup_cmd="touch litter; echo no compiler; exit 3")
    feature = blocked(team, "Never", "touch work")
    assert "The set-up exited with status 3" in feature["reason"] and "no compiler" in feature["reason"]
    assert runs(team, feature["id"]) == 0 and git(team.repo, "branch", "--list", "feat/*") == ""


def test_a_file_to_copy_that_is_missing_is_named_at_the_start(daemons):
    team = daemons.team(coder="true", copy_files=[".env"], start=False)
    assert "copy_files names .env" in team.launch().running.host.exception(timeout=60).detail


async def test_a_copied_file_is_never_written_through_a_coders_link(tmp_path):
    for name in ("source/conf", "outside", "workspace"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("conf/key", "other"):
        (tmp_path / "source" / name).write_text("key\n")
        (tmp_path / "workspace" / name.partition("/")[0]).symlink_to(
            tmp_path / "outside" / name.removesuffix("conf/key")
        )
    await copy_files(tmp_path / "source", ["conf/key", "other"], tmp_path / "workspace")
    assert list((tmp_path / "outside").iterdir()) == []
    assert (tmp_path / "workspace" / "other").read_text() == "key\n"


def test_a_workspace_goes_once_its_work_has_merged(team):
    feature_id = shipped(team, "Gone", "touch gone a.log")["id"]
    eventually(lambda: not workspace(team, feature_id))
    assert list(team.home.glob(f"boards/*/indexes/{feature_id}")) == []


def test_read_only_folders_are_removed_by_a_user_who_is_not_root():
    """The work is done in a child process, which can give up root's right to delete anything."""
    if (child := os.fork()) == 0:
        status = 1
        try:
            if os.getuid() == 0:
                os.setuid(pwd.getpwnam("nobody").pw_uid)
            top = Path(tempfile.mkdtemp(dir="/tmp"))
            (top / "cache" / "module").mkdir(parents=True)
            (top / "cache" / "module" / "file").touch()
            (top / "cache" / "module").chmod(0o555)
            (top / "cache").chmod(0)
            remove(top)
            status = int(top.exists())
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
