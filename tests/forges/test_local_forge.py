import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from protoagent.sdk import BadInput
from protoagent_plugins.forges.api import Checkout, History, Merge, NotYet, OnDisk, open_repository
from tests.support.repos import PERSON, commit, git, make_repo

BRANCH = "feat/x"


@pytest.fixture
def repo(tmp_path):
    """A branch of two commits, and a base that has moved on since."""
    repo = make_repo(tmp_path / "repo", {"a": "one\n"})
    git(repo, "checkout", "-qb", BRANCH)
    commit(repo, {"a": "two\n"})
    commit(repo, {"b [1].txt": "new\n"})
    git(repo, "checkout", "-q", "main")
    commit(repo, {"other": "other\n"})
    return repo


@pytest.fixture
async def forge(repo, forges):
    return await forges({}, {}).open(await open_repository(repo), "local")


def tip(repo, name="main"):
    return git(repo, "rev-parse", name)


def conflicts(repo, *args):
    assert subprocess.run(["git", "-C", repo, *PERSON, *args], capture_output=True, check=False).returncode == 1


async def squash_of(repo, forge):
    tree = git(repo, "merge-tree", "--write-tree", "main", BRANCH)
    result = git(repo, "commit-tree", tree, "-p", "main", "-m", "squash")
    return Merge(await forge.inspect(BRANCH), tip(repo), result, "squash", "squash")


WAYS = {
    "merge commit": [("merge", "--no-ff", "-m", "merge", BRANCH)],
    "squash": [("merge", "--squash", BRANCH), ("commit", "-m", "names nothing")],
    "cherry-picks": [("cherry-pick", f"main..{BRANCH}")],
    "rebase": [("rebase", "main", BRANCH), ("checkout", "main"), ("merge", "--ff-only", BRANCH)],
}


@pytest.mark.parametrize("way", WAYS)
async def test_a_merge_is_found_after_later_edits_and_with_the_branch_gone(repo, forge, way):
    head = tip(repo, BRANCH)
    assert (await forge.inspect(BRANCH, head)).state == "open"
    for command in WAYS[way]:
        git(repo, *command)
    merged = tip(repo)
    commit(repo, {"a": "three\n"})

    assert (await forge.inspect(BRANCH)).merge_commit == merged
    git(repo, "branch", "-D", BRANCH)
    assert (await forge.inspect(BRANCH, head)).merge_commit == merged


async def test_a_move_of_the_base_costs_the_same_however_long_the_offer_has_been_open(
    repo, forges, tmp_path, monkeypatch
):
    calls, wrapper = tmp_path / "calls", tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho "$*" >> {calls}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
    forge = await forges({}, {}).open(await open_repository(repo), "local")

    async def git_calls_after(commits):
        for _ in range(commits):
            commit(repo, {"a": tip(repo)})
        calls.write_text("")
        assert (await forge.inspect(BRANCH)).state == "open"
        return calls.read_text().splitlines()

    await git_calls_after(1)
    early = await git_calls_after(1)
    await git_calls_after(20)
    searched = tip(repo)
    late = await git_calls_after(1)
    assert 0 < len(late) <= len(early)
    assert {word for call in late for word in call.split() if ".." in word} == {f"{searched}..{tip(repo)}"}


async def test_a_rebase_with_resolved_conflicts_is_a_merge(repo, forge):
    head = tip(repo, BRANCH)
    commit(repo, {"a": "theirs\n"})
    conflicts(repo, "rebase", "main", BRANCH)
    commit(repo, {"a": "both\n"})
    git(repo, "rebase", "--continue")
    git(repo, "checkout", "main")
    git(repo, "merge", "--ff-only", BRANCH)

    assert (await forge.inspect(BRANCH, head)).merge_commit == tip(repo)


async def test_a_squash_with_resolved_conflicts_is_known_by_its_message(repo, forge):
    commit(repo, {"a": "theirs\n"})
    conflicts(repo, "merge", "--squash", BRANCH)
    (repo / "a").write_text("both\n")
    git(repo, "commit", "-a", "--no-edit")

    assert (await forge.inspect(BRANCH)).merge_commit == tip(repo)


async def test_half_a_branch_is_not_a_merge(repo, forge):
    git(repo, "cherry-pick", f"{BRANCH}~")
    assert (await forge.inspect(BRANCH)).state == "open"


async def test_a_branch_with_no_commits_is_no_offer_even_after_a_rebase(repo, forge):
    git(repo, "branch", "feat/empty", "main~")
    assert await forge.inspect("feat/empty") is None
    git(repo, "rebase", "main", "feat/empty")
    assert await forge.inspect("feat/empty") is None


@pytest.mark.parametrize("command", [("-D", BRANCH), ("-f", BRANCH, "main")])
async def test_a_deleted_or_reset_branch_is_closed(repo, forge, command):
    head = tip(repo, BRANCH)
    git(repo, "branch", *command)
    assert (await forge.inspect(BRANCH, head)).state == "closed"


@pytest.mark.parametrize("moved", ["main", BRANCH])
async def test_only_what_was_checked_is_merged(repo, forge, moved):
    merge = await squash_of(repo, forge)
    git(repo, "checkout", moved)
    commit(repo, {"late": "late\n"})
    before = tip(repo)

    with pytest.raises(NotYet, match=f"{moved} moved"):
        await forge.merge(merge)
    assert tip(repo) == before


async def test_a_base_that_is_not_checked_out_moves_without_touching_the_checkout(repo, forge):
    git(repo, "checkout", "-qb", "elsewhere")
    merge = await squash_of(repo, forge)

    assert (await forge.merge(merge)).merge_commit == tip(repo) == merge.commit
    assert (repo / "a").read_text() == "one\n"


@pytest.mark.parametrize("name", ["a", "b [1].txt"])
async def test_edited_and_untracked_files_are_never_overwritten(repo, forge, name):
    (repo / name).write_text("mine\n")
    with pytest.raises(NotYet, match="commit or stash") as refusal:
        await forge.merge(await squash_of(repo, forge))
    assert f"edits to {name} in" in refusal.value.detail
    assert (repo / name).read_text() == "mine\n"


async def test_nothing_merges_under_a_rebase_of_the_base(repo, forge):
    conflicts(repo, "rebase", "--exec", "false", "main~")
    merge = await squash_of(repo, forge)

    with pytest.raises(NotYet, match="rebase of main"):
        await forge.merge(merge)
    git(repo, "rebase", "--abort")
    assert (await forge.merge(merge)).state == "merged"


async def test_a_folder_inside_a_repository_is_refused(repo):
    (repo / "inner").mkdir()
    with pytest.raises(BadInput, match="is inside the repository"):
        await open_repository(repo / "inner")


async def test_a_folder_of_branches_that_git_removes_during_a_look_is_no_fault(tmp_path, monkeypatch):
    repo = await OnDisk.at(make_repo(tmp_path / "repo"))
    (folder := repo.git_folder / "refs/heads/feat").mkdir()
    checkout, scandir = Checkout(repo, History(repo.git), "main"), os.scandir

    def too_late(path):
        if Path(path) == folder and folder.exists():
            folder.rmdir()
        return scandir(path)

    monkeypatch.setattr(os, "scandir", too_late)
    with closing(checkout):
        assert await checkout.feature_branches() == set() and not folder.exists()
