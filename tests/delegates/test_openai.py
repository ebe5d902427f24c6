import threading

import pytest

from tests.support.daemons import run_cli
from tests.support.gateway import fails, says, serve_gateway
from tests.support.servers import Answer

KEY = "sk-the-daemons-own-key"


@pytest.fixture(scope="module")
def setup(shared_daemons):
    with serve_gateway() as own, serve_gateway() as other:
        delegates = [
            {"name": "same", "model": "big", "system_prompt": "Be terse.", "prices": {"input": 1, "output": 5}},
            {"name": "other", "model": "m", "url": other.url},
            {"name": "keyed", "model": "m", "url": other.url, "api_key": "sk-the-delegates-key"},
            {"name": "tuned", "model": "m", "extra_body": {"seed": 1}},
            {"name": "azure", "model": "m", "url": other.url, "query": {"v": 2}, "headers_env": {"api-key": "AZURE"}},
            {"name": "hasty", "model": "m", "timeout_s": 0.2},
        ]
        config = {"plugins": {"enabled": ["delegates"]}, "delegates": [it | {"type": "OpenAI"} for it in delegates]}
        model = own.config["model"] | {"extra_body": {"top_k": 3}, "headers": {"X-Team": "a"}, "query": {"v": 1}}
        env = {"OPENAI_API_KEY": KEY, "AZURE": "the-azure-key"}
        yield shared_daemons.start("agent", config | {"model": model}, env=env), own, other


def test_a_query_is_answered_with_its_tokens_and_cost(setup):
    daemon, own, _ = setup
    own.script(fails(429), says("Four."))
    result = daemon.call("delegate_to", target="same", query="Two and two?")

    assert result == {"target": "same", "reply": "Four.", "tokens": 120, "cost_usd": pytest.approx(0.0002)}
    body = own.bodies[-1]
    assert (body["model"], [it["content"] for it in body["messages"]]) == ("big", ["Be terse.", "Two and two?"])
    assert own.requests[-1].headers["Authorization"] == f"Bearer {KEY}" and "tools" not in body


def test_the_daemons_key_goes_to_no_other_gateway(setup):
    daemon, _, other = setup
    assert "cost_usd" not in daemon.call("delegate_to", target="other", query="Hi")
    daemon.call("delegate_to", target="keyed", query="Hi")
    assert [it.headers.get("Authorization") for it in other.requests] == [None, "Bearer sk-the-delegates-key"]


@pytest.mark.parametrize(
    ("target", "sent"),
    [
        ("same", ("v=1", {"x-team": "a"}, {"top_k": 3})),
        ("tuned", ("v=1", {"x-team": "a"}, {"seed": 1})),
        ("other", ("", {}, {})),
        ("azure", ("v=2", {"api-key": "the-azure-key"}, {})),
    ],
)
def test_a_delegate_has_the_models_options_only_at_the_models_gateway(setup, target, sent):
    daemon, own, other = setup
    own.script(), other.script()
    daemon.call("delegate_to", target=target, query="Hi")
    (request,) = own.requests + other.requests
    headers = {name: value for name, value in request.headers.items() if name in ("x-team", "api-key")}
    fields = {name: value for name, value in request.json().items() if name in ("top_k", "seed")}
    assert (request.path.partition("?")[2], headers, fields) == sent


@pytest.mark.parametrize(
    ("target", "reply", "why"),
    [
        ("same", fails(401, f"Wrong key {KEY}"), "Wrong key [redacted]"),
        ("same", says("Half", finish="length"), "cut short"),
        ("same", Answer([{"error": {"message": "No such field"}}], 400), "No such field"),
        ("hasty", says("Hm", pause=threading.Event()), "timed out"),
    ],
)
def test_a_failure_names_its_cause(setup, target, reply, why):
    daemon, own, _ = setup
    own.script(reply)
    assert why in daemon.refusal("delegate_to", target=target, query="Hi")["detail"]
    assert KEY not in daemon.log


def test_a_delegate_with_no_gateway_is_a_config_error(tmp_path):
    (tmp_path / "config.yaml").write_text(
        "plugins: {enabled: delegates}\ndelegates: [{name: a, type: openai, model: m}]"
    )
    refused = run_cli("serve", "--port", 0, env={"PROTOAGENT_HOME": str(tmp_path)})
    assert refused.returncode == 1 and "delegates.0.url is required" in refused.stderr
