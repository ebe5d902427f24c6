"""The ways in which people log the real agents in."""

import json

import pytest

from tests.coders.agents import KEY, SANDBOXED, only
from tests.coders.subscriptions import FIRST, Subscription, proxy_to
from tests.support.cli import run_cli
from tests.support.sandboxes import write


@only("claude", "codex", "gemini")
def test_a_stored_subscription_works_and_survives_its_own_refresh(agent, tmp_path):
    subscription = Subscription(agent)
    with proxy_to(agent.url, tmp_path) as variables:
        agent.env |= variables
        first, second = agent.run(), agent.run()
    assert (first.failure, second.failure) == ("", ""), (first, second)
    assert subscription.refreshes == 1 and set(agent.model.keys) == {subscription.access_token}
    assert all(it in subscription.file.read_text() for it in (subscription.access_token, subscription.refresh_token))


@only("claude", "codex", "gemini")
def test_a_subscription_that_was_revoked_is_a_lost_login(agent, tmp_path):
    subscription = Subscription(agent)
    subscription.file.write_text(stored := subscription.file.read_text().replace(FIRST, "revoked"))
    with proxy_to(agent.url, tmp_path) as variables:
        agent.env |= variables
        outcome = agent.run()
    assert outcome.trouble and outcome.trouble.kind == "no_login", outcome
    assert subscription.file.read_text() == stored


@only("opencode")
def test_opencode_has_the_key_that_it_stored(agent):
    file = agent.home / ".config/opencode/opencode.json"
    file.write_text(file.read_text().replace(f', "apiKey": "{KEY}"', ""))
    write(agent.home / ".local/share/opencode/auth.json", json.dumps({"loopback": {"type": "api", "key": "stored"}}))
    assert not agent.run().failure and agent.model.keys == ["stored"]


@only("codex")
@pytest.mark.parametrize("sandbox", ["bubblewrap", "off"])
def test_codex_uses_the_key_that_is_set_now_and_stores_none(agent, sandbox):
    stored = write(agent.home / ".codex/auth.json", text := '{"OPENAI_API_KEY": "an-old-key"}')
    for agent.env["CODEX_API_KEY"] in ("the-first-key", "the-second-key"):
        assert not agent.run(sandbox).failure
    assert agent.model.keys == ["the-first-key", "the-second-key"] and stored.read_text() == text


@only("gemini")
def test_gemini_has_the_key_in_its_env_file_and_none_of_the_other_secrets_there(agent):
    del agent.env["GEMINI_API_KEY"]
    write(agent.home / ".gemini/.env", '\ufeffexport GEMINI_API_KEY="from-the-file"\r\n\r\nOTHER=other-secret\r\n')
    agent.model.script = [("run", "env; cat $GEMINI_CLI_HOME/.gemini/.env")]
    assert not agent.run().failure and set(agent.model.keys) == {"from-the-file"}
    sent = b"".join(it.body for it in agent.server.requests)
    assert b"GEMINI_CLI_HOME=" in sent and b"other-secret" not in sent


@only("gemini")
def test_gemini_works_through_vertex(agent):
    del agent.env["GEMINI_API_KEY"]
    agent.env["GOOGLE_VERTEX_BASE_URL"] = agent.env.pop("GOOGLE_GEMINI_BASE_URL")
    agent.env |= {"GOOGLE_GENAI_USE_VERTEXAI": "true", "GOOGLE_API_KEY": "a-vertex-key"}
    outcome = agent.run()
    assert not outcome.failure and agent.model.keys == ["a-vertex-key"], outcome
    assert "/publishers/google/" in agent.server.requests[-1].path


def test_doctor_tries_the_login(agent, daemons):
    team = daemons.team(coder=agent.coder(), **SANDBOXED)

    def finding():
        found = json.loads(run_cli("doctor", "--json", env={"PROTOAGENT_HOME": str(team.home)}).stdout)
        return next((it["status"], it["detail"]) for it in found["findings"] if it["check"] == "coder")

    assert finding() == ("ok", f"coder ({agent.name}) is logged in, and its model answers.")
    agent.model.trouble = "login"
    status, detail = finding()
    assert status == "failed" and ("Incorrect API key" if agent.name == "opencode" else "is not logged in") in detail
