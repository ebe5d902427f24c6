"""Each real agent meets each kind of failure after its first edit."""

from tests.coders.agents import SANDBOXED, ends, log_of, only
from tests.support.teams import progress, warnings
from tests.support.waiting import eventually

TWO_FILES = [("write", "first.txt", "One\n"), ("write", "second.txt", "Two\n")]
TOLD_APART = {
    "claude": {"rate_limit": "rate_limit", "overloaded": "overloaded", "no_credit": "no_credit", "login": "no_login"},
    "codex": {
        "rate_limit": "rate_limit",
        "usage_limit": "usage_limit",
        "overloaded": "provider_error",
        "no_credit": "usage_limit",
        "login": "no_login",
    },
    "gemini": {"usage_limit": "rate_limit", "overloaded": "overloaded", "login": "no_login"},
    "opencode": {"rate_limit": "provider_error", "login": "provider_error"},
}
"""What the provider answers, and the most that each agent's signal says of it."""


def kind_of(outcome):
    assert outcome.failure, outcome
    return outcome.trouble and outcome.trouble.kind


def test_each_kind_of_failure_is_told_apart(agent):
    agent.model.script, agent.model.trouble_from, found = TWO_FILES, 1, {}
    refused_request = "provider_error" if agent.name == "opencode" else None
    expected = {**TOLD_APART[agent.name], "bad_request": refused_request}
    for agent.model.trouble in expected:
        outcome = agent.run(prices={"input": 1, "output": 10})
        found[agent.model.trouble] = kind_of(outcome)
        assert outcome.cost_usd > 0, outcome
    assert found == expected


@only("claude", "codex")
def test_a_provider_that_drops_every_connection_is_no_fault_of_the_job(agent):
    if agent.name == "codex":
        provider = f'name = "x", base_url = "{agent.url}/v1", request_max_retries = 0, stream_max_retries = 0'
        agent.set_up(f'model_provider = "x"\nmodel_providers.x = {{{provider}}}')
    agent.server.answer = lambda _: None
    assert kind_of(agent.run()) in ("provider_error", "overloaded")


@only("claude")
def test_a_subscriptions_limit_says_when_it_resets(agent):
    agent.env["CLAUDE_CODE_OAUTH_TOKEN"] = agent.env.pop("ANTHROPIC_API_KEY")
    agent.model.trouble = "usage_limit"
    trouble = agent.run().trouble
    assert (trouble.kind, trouble.resets_at.timestamp()) == ("usage_limit", agent.model.resets_at)


@only("opencode")
def test_a_silent_wait_for_the_provider_is_no_stall(agent):
    agent.model.trouble, agent.model.retry_after = "usage_limit", {"retry-after": 3600}
    outcome = agent.run(stall_timeout_s=25)
    assert kind_of(outcome) == "provider_error" and "usage limit" in outcome.text


def test_half_the_work_is_not_offered_and_the_rest_follows_by_itself(agent, daemons):
    model = agent.model
    model.script, model.trouble_from = TWO_FILES, 1
    model.trouble = "usage_limit" if agent.name == "gemini" else "rate_limit"
    team = daemons.team(coder=agent.coder(retry_after_s=1), auto_merge=True, local_gate_max=0, **SANDBOXED)
    feature_id = team.ready("Two files")
    eventually(lambda: "Work goes on by itself" in warnings(team), 90, explain=lambda: log_of(team))
    assert team.feature(feature_id)["board_state"] == "in_progress" and not (team.repo / "first.txt").exists()

    model.script, model.trouble = TWO_FILES[1:], None
    assert ends(team, feature_id)["board_state"] == "done", log_of(team)
    assert [(team.repo / name).read_text() for _, name, _ in TWO_FILES] == ["One\n", "Two\n"]
    assert any(b"The last run was interrupted" in it.body for it in agent.server.requests)
    assert team.feature(feature_id)["attempts"] == [1] and not warnings(team), progress(team, feature_id)
