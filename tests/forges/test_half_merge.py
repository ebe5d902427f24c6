"""A fast-forward that a full disk stops after git has written some of the files."""

import os
import shutil

import pytest

from protoagent_plugins.forges.api import Merge, NotYet, open_repository
from tests.support.repos import commit, git, make_repo

FILES = {"changed": "two\n", "large [1]": "x" * 100_000, "new/small": "small\n"}


@pytest.fixture
def repo(tmp_path):
    repo = make_repo(tmp_path / "repo", {"changed": "one\n", "gone": "gone\n", "mine": "mine\n"})
    git(repo, "checkout", "-qb", "feat/x")
    git(repo, "rm", "-q", "gone")
    commit(repo, FILES)
    git(repo, "checkout", "-q", "main")
    return repo


@pytest.fixture
async def merge(repo, forges, tmp_path, monkeypatch):
    """`merge(full=True)` leaves git a few kilobytes for each file."""
    forge = await forges({}, {}).open(await open_repository(repo), "local")
    offer = await forge.inspect("feat/x")
    cramped = tmp_path / "bin" / "git"
    cramped.parent.mkdir()
    cramped.write_text(f'#!/bin/sh\ntrap "" XFSZ\nulimit -f 8\nexec "{shutil.which("git")}" "$@"\n')
    cramped.chmod(0o755)

    async def attempt(full=False):
        with monkeypatch.context() as patch:
            if full:
                patch.setenv("PATH", f"{cramped.parent}:{os.environ['PATH']}")
            return await forge.merge(Merge(offer, git(repo, "rev-parse", "main"), offer.head, "squash", ""))

    return attempt


async def test_it_merges_once_there_is_room_and_keeps_other_edits(repo, merge):
    (repo / "mine").write_text("edited\n")
    for _ in range(2):
        with pytest.raises(NotYet):
            await merge(full=True)
        assert 0 < (repo / "large [1]").stat().st_size < 100_000
    assert (await merge()).state == "merged"
    assert {name: (repo / name).read_text() for name in FILES} == FILES
    assert git(repo, "status", "--porcelain") == "M mine"


async def test_an_edit_to_a_half_merged_file_is_kept(repo, merge):
    with pytest.raises(NotYet):
        await merge(full=True)
    (repo / "changed").write_text("typed since\n")
    with pytest.raises(NotYet, match="uncommitted edits to changed in"):
        await merge()
    assert (repo / "changed").read_text() == "typed since\n"


async def test_an_earlier_edit_is_kept_even_if_it_looks_half_written(repo, merge):
    (repo / "changed").write_text("tw")
    (repo / ".git" / "index.lock").touch()
    with pytest.raises(NotYet, match="would not advance"):
        await merge()
    (repo / ".git" / "index.lock").unlink()
    with pytest.raises(NotYet, match="uncommitted edits to changed in"):
        await merge()
    assert (repo / "changed").read_text() == "tw"
