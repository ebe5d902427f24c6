"""A token that a command makes, as a GitHub App's is."""

import pytest

from protoagent.sdk import PeerError, redact
from protoagent_plugins.forges import tokens
from protoagent_plugins.forges.api import open_repository
from tests.forges.contract import BRANCH, hosted, offered


@pytest.fixture
def minted(site, tmp_path):
    (tmp_path / "token").write_text(f"{site.token}\r\n")
    return tmp_path / "token"


@pytest.fixture
def opened(site, forges, minted):
    async def with_command(command=f"echo Minting >&2; echo >> {minted}.runs; cat {minted}"):
        settings = site.settings()
        settings[site.kind]["token_command"] = command
        return await forges(settings, {}).open(await open_repository(site.checkout))

    return with_command


def times_run(minted):
    return len(minted.with_suffix(".runs").read_text())


@hosted
async def test_a_command_stands_in_for_the_variable(site, opened, minted):
    assert (await offered(site, await opened())).number and times_run(minted) == 1


@pytest.mark.parametrize("site", ["github"], indirect=True)
class TestOnGitHub:
    async def test_a_token_that_has_run_out_is_made_again_for_the_api_and_for_git(self, site, opened, minted):
        forge = await opened()
        await offered(site, forge)
        for number, call in enumerate((lambda: forge.inspect(BRANCH), forge.base_commit), 2):
            minted.write_text(new := f"made-for-an-hour-{number}")
            site.site.token = new
            assert await call()
            assert times_run(minted) == number and new not in redact(f"It was {new}.")

        site.site.token = "one that the command never prints"
        with pytest.raises(PeerError, match=r"check the token in forges\.github\.token_command"):
            await forge.inspect(BRANCH)
        assert times_run(minted) == 4

    async def test_an_old_token_is_made_again_unasked(self, opened, minted, monkeypatch):
        forge = await opened()
        await forge.base_commit()
        monkeypatch.setattr(tokens, "KEPT_S", -1)
        await forge.base_commit()
        assert times_run(minted) > 1

    @pytest.mark.parametrize(
        ("command", "cause"),
        [
            ("echo half-a-secret; echo No key >&2; exit 3", "status 3, and said: No key."),
            ("true", "must print the token and nothing else"),
            ("echo Token: half-a-secret", "must print the token and nothing else"),
        ],
    )
    async def test_a_command_that_gives_no_token_is_named(self, site, opened, command, cause):
        site.server.requests.clear()
        with pytest.raises(PeerError, match=cause) as failure:
            await (await opened(command)).base_commit()
        assert "half-a-secret" not in failure.value.detail and not site.server.requests
