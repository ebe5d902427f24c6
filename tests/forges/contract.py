"""The forges that the contract suite runs on, and the moves that its tests share."""

import pytest

from protoagent_plugins.forges.api import History, Merge, open_repository
from tests.support.repos import commit, git, make_repo

BRANCH = "feat/bd-1"
HOSTED = ["github", "gitea", "gitlab"]
"""Each has a fixture `on_NAME` in conftest.py, which gives a `HostedRepo`."""

every_forge = pytest.mark.parametrize("site", ["local", "git", *HOSTED], indirect=True)
hosted = pytest.mark.parametrize("site", HOSTED, indirect=True)


class LocalRepo:
    kind, env = "local", {}

    def __init__(self, folder):
        self.checkout = make_repo(folder)

    def settings(self):
        return {}

    def look(self, branch, *args):
        git(self.checkout, "checkout", "-q", branch)
        return git(self.checkout, *args)

    def push(self, branch, files):
        self.look(branch, "status")
        made = commit(self.checkout, files)
        self.look("main", "status")
        return made

    def squash(self, _):
        self.look("main", "merge", "--squash", BRANCH)
        git(self.checkout, "commit", "-m", "Squashed")


class PlainRemote(LocalRepo):
    """A bare repository, with our checkout of it and a colleague's."""

    kind = "git"

    def __init__(self, folder):
        self.bare, self.checkout, self._persons = folder / "bare.git", folder / "checkout", folder / "persons"
        git(make_repo(folder / "seed"), "clone", "-q", "--bare", ".", self.bare)
        for clone in (self.checkout, self._persons):
            git(folder, "clone", "-q", self.bare, clone)

    def look(self, branch, *args):
        git(self._persons, "fetch", "-q")
        git(self._persons, "checkout", "-q", "--detach", f"origin/{branch}")
        return git(self._persons, *args)

    def push(self, branch, files):
        self.look(branch, "status")
        made = commit(self._persons, files)
        git(self._persons, "push", "-q", "origin", f"HEAD:refs/heads/{branch}")
        return made

    def squash(self, _):
        self.look("main", "merge", "--squash", f"origin/{BRANCH}")
        git(self._persons, "commit", "-m", "Squashed")
        git(self._persons, "push", "-q", "origin", "HEAD:main")


def work(site, files, start="main"):
    git(site.checkout, "checkout", "-q", "-B", BRANCH, start)
    head = commit(site.checkout, files)
    git(site.checkout, "checkout", "-q", "main")
    return head


async def offered(site, forge, files=None, start="main"):
    return await forge.offer(BRANCH, work(site, files or {"a.txt": "one\n"}, start), "feat: A", "Body")


async def again(forge, offer):
    return await forge.inspect(BRANCH, offer.head, offer.number)


async def merged(site, forge, offer, method="squash"):
    return await forge.merge(await gated(site, forge, await again(forge, offer), method))


async def gated(site, forge, offer, method="squash"):
    runner, base = await open_repository(site.checkout), await forge.base_commit()
    parents = ("-p", base, "-p", offer.head) if method == "merge" else ("-p", base)
    made = await runner.run(
        "commit-tree", (await History(runner).trial_merge(base, offer.head)).tree, *parents, "-m", "feat: A"
    )
    return Merge(offer, base, made, method, "feat: A\n\nFeature: bd-1\n")
