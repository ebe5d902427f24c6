"""Choosing a forge makes no request, so these tests can name hosts that they never reach."""

import hmac
import logging

import pytest
from pydantic import ValidationError

from protoagent.sdk import BadInput, environment_without_secrets
from protoagent_plugins.forges.api import open_repository
from protoagent_plugins.forges.repos.origins import Origin
from tests.support.repos import git, make_repo

GITEA = {"gitea": {"api_url": "HTTPS://Git.Example.test/forge/api/v1/"}}
TOKENS = {"GH_TOKEN": "github-token\r\n", "GITEA_TOKEN": "gitea-token"}


@pytest.fixture
def cloned_from(tmp_path):
    def repo(url):
        folder = make_repo(tmp_path / "repo")
        git(folder, "remote", "add", "origin", url)
        return open_repository(folder)

    return repo


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/ann/app",
        "https://me:secret@GitHub.com/ann/app.git/",
        "git@github.com:ann/app.git",
        "ssh://git@ssh.github.com:443/ann/app.git",
        "http://www.github.com/ann/app\r\n",
    ],
)
async def test_every_form_of_a_url_names_the_same_repository(url, forges):
    site = forges({}, {}).site_of(url)
    assert (site.kind, Origin.parse(url).name_on(site)) == ("github", "ann/app")


@pytest.mark.parametrize(
    ("url", "asked", "chosen", "logged"),
    [
        ("git@github.com:ann/app.git", "auto", "github", "https://github.com/ann/app"),
        ("https://git.example.test/forge/ann/app", "auto", "gitea", "https://git.example.test/forge/ann/app"),
        ("work-alias:ann/app.git", "gitea", "gitea", "https://git.example.test/forge/ann/app"),
        ("git@github.com:ann/app.git", "local", "local", ""),
        ("https://git.example.test:8443/ann/app", "auto", "local", "not a forge that config names"),
        ("https://me:secret@github.com.example.test/ann/app", "auto", "local", "not a forge that config names"),
        ("https://github.com/acme/platform/api.git", "auto", "local", "acme/platform/api is not the owner/name"),
        ("https://git.example.test/other/ann/app", "auto", "local", "not a forge that config names"),
        ("https://me:secret@plain.example.test/a/b/c.git", "git", "git", "https://plain.example.test/a/b/c.git"),
        ("/srv/ann/app.git", "auto", "local", "not a URL"),
    ],
)
async def test_the_forge_follows_origin_and_config(forges, cloned_from, caplog, url, asked, chosen, logged):
    caplog.set_level(logging.INFO)
    assert (await forges(GITEA, TOKENS).open(await cloned_from(url), asked)).kind == chosen
    assert logged in caplog.text and "secret" not in caplog.text


@pytest.mark.parametrize(
    ("api_url", "url", "asked", "reached"),
    [
        (None, "https://GitLab.com/a/b/c.git/", "auto", "https://gitlab.com/a/b/c.git"),
        (None, "git@gitlab.com:a/b/c/d.git", "auto", "https://gitlab.com/a/b/c/d.git"),
        (None, "ssh://git@altssh.gitlab.com:443/a/b.git", "auto", "https://gitlab.com/a/b.git"),
        (None, "gitlab.com-work:a/b.git", "gitlab", "https://gitlab.com/a/b.git"),
        (None, "work:a/b.git", "gitlab", "https://gitlab.com/a/b.git"),
        ("https://x.test/lab/api/v4/", "https://x.test/lab/lab/b/c", "auto", "https://x.test/lab/lab/b/c.git"),
        ("https://x.test/lab", "ssh://git@x.test:2222/lab/b/c.git", "auto", "https://x.test/lab/lab/b/c.git"),
        ("https://x.test", "git@ssh.x.test:a/b/c.git", "gitlab", "https://x.test/a/b/c.git"),
    ],
)
async def test_a_gitlab_project_is_found_from_any_of_its_remotes(forges, api_url, url, asked, reached):
    plugin = forges({"gitlab": {"api_url": api_url}}, {"GITLAB_TOKEN": "gitlab-token"})
    assert plugin.choose(url, asked, "It", fallback="git") == "gitlab" and plugin.access("gitlab", url).url == reached


async def test_the_token_of_a_self_managed_gitlab_never_goes_to_gitlab_com(forges):
    plugin, url = forges({}, {"GITLAB_TOKEN": "gitlab-token"}), "git@gitlab.company.test:a/b.git"
    assert plugin.choose(url, "auto", "It", fallback="git") == "git"
    with pytest.raises(BadInput, match=r"set forges\.gitlab\.api_url"):
        plugin.choose(url, "gitlab", "It", fallback="git")


async def test_without_a_token_auto_says_why_and_a_named_forge_refuses(forges, cloned_from, caplog):
    caplog.set_level(logging.INFO)
    repo, plugin = await cloned_from("https://git.example.test/forge/ann/app"), forges(GITEA, {"GH_TOKEN": "other's"})
    assert (await plugin.open(repo)).kind == "local"
    assert "there is no token; set GITEA_TOKEN" in caplog.text
    with pytest.raises(BadInput, match="set GITEA_TOKEN"):
        await plugin.open(repo, "gitea")
    with pytest.raises(BadInput, match=r"set forges\.github\.api_url"):
        await plugin.open(repo, "github")


async def test_a_token_under_a_harmless_name_is_kept_from_the_gate(forges):
    forges({"github": {"token_env": "MY_PAT"}}, {"MY_PAT": "a-token-of-mine", "MY_COLOUR": "turquoise"})
    assert {"MY_PAT", "MY_COLOUR"} & environment_without_secrets().keys() == {"MY_COLOUR"}
    with pytest.raises(ValidationError, match="not the token itself"):
        forges({"github": {"token_env": "ghp_" + "x" * 36}}, {})


def test_the_webhook_takes_only_signed_calls(daemons):
    team = daemons.team(token="team-token", env={"PROJECT_BOARD_WEBHOOK_SECRET": "shared words"})
    without_secret = daemons.team("other")
    team.token, body = "", b"not even JSON"

    def status(daemon, path, header, prefix="", secret=b"shared words"):
        signature = prefix + hmac.new(secret, body, "sha256").hexdigest()
        return daemon.request("POST", path, {header: signature.encode()}, content=body).status_code

    for path in ("/plugins/forges/webhook", "/plugins/project_board/webhook/pr"):
        assert status(team, path, "X-Hub-Signature-256", "sha256=") == status(team, path, "X-Gitea-Signature") == 200
        assert status(team, path, "X-Gitea-Signature", secret=b"wrong") == status(team, path, "X-Other") == 403
        assert status(team, path, "X-Gitea-Signature", "é") == 403
        told = [team.request("POST", path, {"X-Gitlab-Token": it}) for it in ("shared words", "Shared words", "")]
        assert [it.status_code for it in told] == [200, 403, 403]
        assert status(without_secret, path, "X-Gitea-Signature", secret=b"") == 403
