"""What git says reaches a person in whole sentences, and a repo that lacks an object is called that."""

import shutil

import pytest

from protoagent.sdk import Git, GitError, GitResult
from protoagent_plugins.forges.api import History, take_from_checkout
from tests.support.repos import commit, git, make_repo


@pytest.mark.parametrize(
    ("stderr", "rest"),
    [
        ("fatal: unable to read abc\n", ". It said: unable to read abc."),
        ("error: one\nerror: one\nhint: Try -f.\nfatal: Two, on\ntwo lines.\n", ". It said: one; Two, on two lines."),
        ("", ", with status 128."),
    ],
)
def test_gits_words_are_a_sentence_of_their_own(stderr, rest):
    assert GitResult(128, "", stderr).failure("git x failed").detail == f"git x failed{rest}"


@pytest.mark.parametrize(
    ("lost", "named"),
    [("HEAD:docs/a b", "a version of docs/a b"), ("HEAD~:docs/a b", "a version of docs/a b"), ("HEAD~:docs", "a part")],
)
async def test_a_repo_that_lacks_an_object_is_called_incomplete(tmp_path, lost, named):
    repo = make_repo(tmp_path / "repo", {"docs/a b": "one\n"})
    head, name = commit(repo, {"docs/a b": "two\n"}), git(repo, "rev-parse", lost)
    (repo / ".git" / "objects" / name[:2] / name[2:]).unlink()
    git(tmp_path, "init", "-q", "--bare", "clone.git")
    with pytest.raises(GitError) as raised:
        await take_from_checkout(Git(repo), repo / ".git", History(Git(tmp_path / "clone.git")), [head], [])
    assert raised.value.detail.startswith(f"The repo in {repo} is incomplete: it lacks {named}")
    assert name[:10] in raised.value.detail and raised.value.detail.endswith("a full clone.")


async def test_a_partial_clone_whose_origin_is_gone_is_called_that(tmp_path):
    origin = make_repo(tmp_path / "origin")
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--no-checkout", origin.as_uri(), "repo")
    shutil.rmtree(origin)
    with pytest.raises(GitError, match=r"^The repo is a partial clone, and git could not fetch .* It said: .*\w\.$"):
        await Git(tmp_path / "repo").run("read-tree", "--reset", "-u", "HEAD")
