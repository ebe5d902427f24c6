import json
from datetime import timedelta
from email.utils import format_datetime

import httpx
import pytest

from protoagent.agent.client import asked_wait
from protoagent.basics.clock import utc_now
from protoagent.basics.errors import ConfigError, PeerError
from tests.support.gateway import Says, calls, fails, says
from tests.support.servers import Answer

KEY = "sk-test-0123456789abcdefghij"


def stream(*chunks):
    body = "".join(f"data:{json.dumps(chunk)}\r\n\r\n" for chunk in chunks)
    return Answer(body.encode(), headers={"Content-Type": "text/event-stream; charset=utf-8"})


@pytest.mark.parametrize(
    "failure",
    [
        fails(429),
        fails(503),
        Answer(b"<html>Bad gateway</html>", 502, {"Retry-After": 0}),
        None,
        Says(calls=[("write", {"text": "lost"})], breaks_off=True),
        stream({"error": {"message": "Overloaded"}}),
    ],
    ids=["429", "503", "html", "dropped", "broken stream", "error in stream"],
)
async def test_a_passing_failure_is_retried_and_repeats_no_effect(bench, gateway, failure):
    gateway.script(calls("write", text="a"), failure, says("Done."))
    assert (await bench.turn()).text == "Done."

    assert [args.text for _, args in bench.made] == ["a"] and gateway.bodies[1] == gateway.bodies[2]
    assert [it.type for it in bench.events].count("retry") == 1


async def test_the_wait_is_the_one_that_the_gateway_asks_for(bench, gateway):
    gateway.script(fails(429, retry_after=0.05), fails(429, retry_after=3600))
    with pytest.raises(PeerError, match="try again in 3600 s"):
        await bench.turn()
    assert [it.wait_s for it in bench.events] == [0.05]


def test_retry_after_is_read_in_each_of_its_forms():
    def wait(value, name="Retry-After"):
        return asked_wait(httpx.Headers({name: value}))

    assert [wait("7"), wait("-1"), wait("250", "Retry-After-Ms"), wait("nan"), wait("soon")] == [7, 0, 0.25, None, None]
    assert wait(format_datetime(utc_now() + timedelta(hours=1), usegmt=True)) == pytest.approx(3600, abs=60)


@pytest.mark.parametrize(
    ("answer", "requests", "mend"),
    [
        (fails(500), 3, "check that it is running"),
        (fails(401), 1, "OPENAI_API_KEY"),
        (fails(404, "No such model"), 1, r"404 \(No such model\); check api_base and name"),
        (Answer(b"<html></html>"), 1, "check api_base"),
        (Answer({"ok": True}), 1, "check api_base"),
        (Answer(b"", 307, {"Location": "/elsewhere"}), 1, "307"),
    ],
)
async def test_a_lasting_failure_says_what_to_check(bench, gateway, answer, requests, mend):
    gateway.otherwise = answer
    with pytest.raises(PeerError, match=mend):
        await bench.turn(max_retries=2)
    assert len(gateway.requests) == requests


async def test_a_silent_gateway_times_out(bench, gateway):
    gateway.script(says("Hm", pause=gateway.closing))
    with pytest.raises(PeerError, match="did not answer in time"):
        await bench.turn(timeout_s=0.1, max_retries=0)


@pytest.mark.parametrize("ending", ["/", "/chat/completions", " \n"])
async def test_the_url_works_however_it_is_pasted(bench, gateway, ending):
    assert (await bench.turn(api_base=gateway.url + ending)).text == "Noted."


async def test_text_arrives_as_it_was_written(bench, gateway):
    text = "naïve\u2028line\x85日本語 🙂\n\ndata: [DONE]\n"
    gateway.script(says(text))
    assert (await bench.turn()).text == bench.streamed == text


async def test_gateways_that_omit_ids_and_indexes_or_do_not_stream_are_understood(bench, gateway):
    def call(text, **more):
        return {"function": {"name": "look", "arguments": json.dumps({"text": text})}, **more}

    whole = {"message": {"tool_calls": [call("d"), call("e")]}, "finish_reason": "tool_calls"}
    parts = [call("a", id="1"), call("b", id="2"), call("c", index=1)]
    chunks = [{"choices": [{"delta": {"tool_calls": [part]}}]} for part in parts]
    gateway.script(stream(*chunks, {"choices": [{"finish_reason": "stop"}]}), Answer({"choices": [whole]}))
    await bench.turn()
    assert [args.text for _, args in bench.made] == list("abcde")


async def test_the_key_goes_in_the_header_and_nowhere_else(bench, gateway, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    gateway.script(fails(500, "x" * 285 + KEY), calls("look", text=KEY), says(f"It is {KEY}, then."), fails(401, KEY))
    result = await bench.turn(f"Is it {KEY}?")
    heard = bench.streamed + repr(bench.events)
    with pytest.raises(PeerError) as refused:
        await bench.turn(turn_id="2")

    assert gateway.requests[0].headers["Authorization"] == f"Bearer {KEY}" and result.text == "It is [redacted], then."
    stored = b"".join(it.read_bytes() for it in bench.root.glob("conversations*")).decode(errors="ignore")
    assert KEY[:10] not in heard + caplog.text + refused.value.detail + stored + repr(gateway.bodies)


async def test_a_key_that_fits_no_header_is_refused_unquoted(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-first\nsecond")
    with pytest.raises(ConfigError, match=r"^The model's key must be printable ASCII; check OPENAI_API_KEY\.$"):
        await bench.turn()
