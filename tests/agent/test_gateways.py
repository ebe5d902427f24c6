"""Where hosted gateways differ from OpenAI's own, as their docs and their users' reports have it."""

import json

import pytest

from protoagent.basics.errors import BadInput, ConfigError, PeerError
from protoagent.basics.models import validate
from protoagent.basics.redaction import redact
from protoagent.config.cascade import Config, Layer
from protoagent.config.settings import ModelSettings
from protoagent.doctor.gateway import check_gateway
from tests.agent.test_client import stream
from tests.support.gateway import Says, fails, says
from tests.support.servers import Answer

SIGNED = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}
ENCRYPTED = {"type": "reasoning.encrypted", "data": "abc", "index": 0}


def thought(**fields):
    return {"type": "reasoning.text", "index": 0, **fields}


@pytest.mark.parametrize(
    ("thinks", "on_calls", "on_message"),
    [
        ([], SIGNED, {}),
        ([SIGNED], {}, SIGNED),
        ([{"reasoning_content": "Let me "}, {"reasoning_content": "look."}], {}, {"reasoning_content": "Let me look."}),
        ([{"reasoning_content": ""}], {}, {"reasoning_content": ""}),
        (
            [
                {"reasoning_details": [it]}
                for it in (thought(text="a"), thought(text="b"), thought(signature="s"), ENCRYPTED)
            ],
            {},
            {"reasoning_details": [thought(text="ab", signature="s"), ENCRYPTED]},
        ),
    ],
    ids=["gemini call", "gemini message", "deepseek", "deepseek with no thought", "openrouter"],
)
async def test_reasoning_goes_back_to_the_model_that_gave_it_and_no_other(bench, gateway, thinks, on_calls, on_message):
    gateway.script(Says(calls=[("look", {"text": "a"})], thinks=thinks, on_calls=on_calls), fails(400), says("Done."))
    with pytest.raises(PeerError):
        await bench.turn()
    await bench.turn()
    assert bench.streamed == "Done."
    await bench.turn(turn_id="later")
    await bench.turn(turn_id="elsewhere", name="another-model")

    def extras(body):
        step = body["messages"][2]
        on_call = {key: it for key, it in step["tool_calls"][0].items() if key not in ("id", "type", "function")}
        return on_call, {key: it for key, it in step.items() if key not in ("role", "content", "tool_calls")}

    assert [extras(body) for body in gateway.bodies[1:]] == [(on_calls, on_message)] * 3 + [({}, {})]
    assert "echo" not in (await bench.agent().conversations.read("c")).model_dump_json()


async def test_reasoning_counts_towards_the_history_that_is_sent(bench, gateway):
    gateway.script(Says("Hm.", thinks=[{"reasoning_content": "x" * 2000}]))
    await bench.turn()
    await bench.turn("Next.", turn_id="2", max_history_bytes=1000)
    assert [it["content"] for it in gateway.bodies[-1]["messages"][1:]] == ["Next."]


async def test_extra_fields_headers_and_query_are_sent_and_their_secrets_masked(bench, gateway, monkeypatch, caplog):
    secrets = ["from-the-variable", "named-like-one", "0123456789abcdef0123456789", "in the query&"]
    monkeypatch.setenv("PROXY_LOGIN", f"Bearer {secrets[0]}\n")
    options = {
        "extra_body": {"reasoning_effort": "none", "stream_options": None},
        "headers": {"api-key": secrets[1], "X-Route": secrets[2], "X-Provider": "some-vendor", "X-Cache": True},
        "headers_env": {"authorization": "PROXY_LOGIN"},
        "query": {"api-version": "2024-10-21", "key": secrets[3]},
    }
    gateway.script(lambda _: fails(400, f"{' '.join(secrets)} {gateway.requests[0].path}"))
    with pytest.raises(PeerError) as refused:
        await bench.turn(**options)

    (request,) = gateway.requests
    assert request.json()["reasoning_effort"] == "none" and "stream_options" not in request.json()
    assert request.path.endswith("?api-version=2024-10-21&key=in+the+query%26")
    sent = [request.headers[name] for name in ("authorization", "api-key", "x-cache")]
    assert sent == [f"Bearer {secrets[0]}", secrets[1], "true"]
    assert not [it for it in (*secrets, "in+the") if it in refused.value.detail + caplog.text]
    assert redact("some-vendor 2024-10-21") == "some-vendor 2024-10-21"


async def test_a_header_whose_variable_is_not_set_is_named_before_anything_is_sent(bench, gateway):
    with pytest.raises(ConfigError, match="NO_SUCH_VARIABLE is not set"):
        await bench.turn(headers_env={"api-key": "NO_SUCH_VARIABLE"})
    assert not gateway.requests


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"api_base": "https://x.invalid/v1?api-version=1"}, "in the setting query"),
        ({"extra_body": {"messages": []}}, "cannot set messages"),
        ({"headers": {"Host": "a"}}, "cannot set Host"),
        ({"headers": {"api-key:hunter2": "a"}}, "cannot be a header's"),
        ({"headers": {"a": "hunter2\nb: c"}}, "printable ASCII"),
    ],
)
def test_an_option_that_cannot_work_is_refused_unquoted(given, why):
    with pytest.raises(BadInput, match=why) as refused:
        validate(ModelSettings, given, "model")
    assert "hunter2" not in refused.value.detail


@pytest.mark.parametrize(
    ("later", "kept"), [({}, True), ({"api_base": "http://BOX/"}, True), ({"api_base": "http://b"}, False)]
)
def test_the_boxs_headers_do_not_follow_an_instance_to_another_gateway(later, kept):
    box = Layer("box", {"model": {"api_base": "http://box", "headers": {"a": "b"}, "query": {"c": "d"}}})
    model = Config([box, Layer("own", {"model": later})]).settings.model
    assert (bool(model.headers), bool(model.query)) == (kept, kept)


async def test_the_check_of_an_azure_deployment_sends_its_query_and_headers(server):
    def azure(request):
        known = request.path == "/openai/models?api-version=1"
        return Answer({}, 404 if not known else 200 if request.headers.get("api-key") == "the-right-key" else 401)

    url = f"{server(azure).url}/openai/deployments/mine"
    assert "answers" in await check_gateway(
        url, "", ModelSettings(query={"api-version": 1}, headers={"api-key": "the-right-key"})
    )
    with pytest.raises(PeerError, match="headers that were sent: api-key"):
        await check_gateway(url, "", ModelSettings(query={"api-version": 1}, headers={"api-key": "the-wrong-key"}))


@pytest.mark.parametrize("status", [400, 200])
@pytest.mark.parametrize(
    "body",
    [
        [{"error": {"code": 400, "message": "The cause", "status": "INVALID_ARGUMENT"}}],
        {"object": "error", "message": "The cause", "code": 400},
        {"detail": "The cause"},
        {"detail": [{"loc": ["body", "tools"], "msg": "The cause"}]},
        {"errors": [{"message": "The cause"}]},
        {"error": "The cause"},
        {"error": {"message": "Provider returned error", "metadata": {"raw": "The cause"}}},
    ],
    ids=json.dumps,
)
async def test_the_cause_of_an_error_is_shown_wherever_it_stands(bench, gateway, body, status):
    gateway.otherwise = Answer(body, status)
    with pytest.raises(PeerError, match="The cause"):
        await bench.turn(max_retries=0)


@pytest.mark.parametrize(
    ("answer", "requests", "why"),
    [
        (Answer(b"The cause", 400), 1, "The cause"),
        (says("Half", finish="error"), 2, "finish_reason error"),
        (Says(calls=[("write", {"text": "a"})], finish="MALFORMED_FUNCTION_CALL"), 2, "MALFORMED"),
        (stream({"choices": [{"finish_reason": "error", "error": {"message": "The cause"}}]}), 2, "The cause"),
        (stream({"error": {"code": 402, "message": "The cause"}}), 1, "The cause.*add credit"),
    ],
)
async def test_a_reply_that_ends_in_an_error_is_never_taken_as_whole(
    bench, gateway, monkeypatch, answer, requests, why
):
    monkeypatch.setattr("protoagent.agent.client.FIRST_WAIT_S", 0)
    gateway.otherwise = answer
    with pytest.raises(PeerError, match=why):
        await bench.turn(max_retries=1)
    assert (len(gateway.requests), bench.made) == (requests, [])


@pytest.mark.parametrize(
    ("reasons", "stop"),
    [
        (["length", "stop"], "length"),
        (["MAX_TOKENS"], "length"),
        (["model_length"], "length"),
        (["content_filter: RECITATION"], "length"),
        (["STOP"], "answered"),
        (["eos"], "answered"),
    ],
)
async def test_only_a_reply_that_says_it_ended_well_is_whole(bench, gateway, reasons, stop):
    gateway.script(stream(*({"choices": [{"delta": {"content": "a"}, "finish_reason": it}]} for it in reasons)))
    assert (await bench.turn()).stop == stop


async def test_content_in_parts_and_arguments_as_an_object_are_read(bench, gateway):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    call = {"id": "1", "function": {"name": "look", "arguments": {"text": "a"}}}
    parts = [thinking, {"type": "text", "text": "It is "}, {"type": "text", "text": "so."}]
    replies = [{"tool_calls": [call]}, {"content": parts}]
    gateway.script(*(Answer({"choices": [{"message": it, "finish_reason": "stop"}]}) for it in replies))
    assert (await bench.turn(extra_body={"stream": False})).text == "It is so."
    assert bench.made[0][1].text == "a" and "stream_options" not in gateway.bodies[0]
