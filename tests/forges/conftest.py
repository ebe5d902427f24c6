import pytest

from protoagent_plugins.forges.api import Forges, open_repository
from protoagent_plugins.forges.settings import ForgeSettings
from tests.forges.contract import LocalRepo, PlainRemote
from tests.support.gitea import GiteaRepo, running_gitea
from tests.support.github import GitHubRepo
from tests.support.gitlab import GitLabRepo


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    return running_gitea(tmp_path_factory)


@pytest.fixture
def on_gitea(gitea, tmp_path):
    return GiteaRepo(gitea, tmp_path / "gitea")


@pytest.fixture
def on_github(server, tmp_path):
    yield (repo := GitHubRepo(server, tmp_path / "github"))
    assert repo.site.violations == []


@pytest.fixture
def on_gitlab(server, tmp_path):
    return GitLabRepo(server, tmp_path / "gitlab")


@pytest.fixture
async def forges(tmp_path, monkeypatch):
    """`forges(settings, env)` is the plugin as a daemon would have it. Each call is like a restart."""
    made = []

    def make(settings, env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        made.append(Forges(ForgeSettings.model_validate(settings), tmp_path / "state"))
        return made[-1]

    yield make
    for each in made:
        await each.close()


@pytest.fixture
def site(request, tmp_path):
    plain = {"local": LocalRepo, "git": PlainRemote}.get(request.param)
    return plain(tmp_path / "repo") if plain else request.getfixturevalue(f"on_{request.param}")


@pytest.fixture
def reopen(site, forges):
    async def opened(**settings):
        return await forges(site.settings(**settings), site.env).open(await open_repository(site.checkout), asked)

    asked = "git" if site.kind == "git" else "auto"
    return opened


@pytest.fixture
async def forge(reopen):
    return await reopen()


@pytest.fixture
async def tracker(site, forges):
    return await forges(site.settings(), site.env).tracker(await open_repository(site.checkout))
