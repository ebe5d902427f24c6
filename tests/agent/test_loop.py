import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protoagent.agent.messages import Message, ToolCall
from protoagent.agent.trimming import LEFT_OUT, UNKNOWN_OUTCOME, trimmed
from protoagent.agent.usage import Meter
from protoagent.basics.errors import BadInput, PeerError
from tests.support.gateway import USAGE, Says, calls, fails, says


async def test_text_and_calls_are_streamed_in_order(bench, gateway):
    gateway.script(Says("Looking.", [("look", {"text": "a"}), ("write", {"text": "b"})]), says("All is well here."))
    result = await bench.turn()

    assert (result.text, result.stop, result.steps, result.usage.tokens) == ("All is well here.", "answered", 2, 240)
    assert [it.type for it in bench.events[:5]] == ["text", "tool_call", "tool_result", "tool_call", "tool_result"]
    assert bench.streamed == "Looking.All is well here."
    assert gateway.results() == ['{"text":"a"}', '{"text":"b"}']


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("write", '{"text": "a', "not valid JSON"),
        ("write", "[1]", "must be a JSON object"),
        ("write", "", "text is required"),
        ("write", {"txt": "a"}, "did you mean text?"),
        ("write", '{"text": "\\ud800"}', "surrogate"),
        ("wrote", {"text": "a"}, "did you mean write?"),
    ],
)
async def test_a_bad_call_goes_back_to_the_model(bench, gateway, name, arguments, complaint):
    gateway.script(Says(calls=[(name, arguments)]), calls("write", text="mended"), says("Done."))
    assert (await bench.turn()).text == "Done."

    assert complaint in gateway.results()[0]
    assert [args.text for _, args in bench.made] == ["mended"]
    assert isinstance(json.loads(gateway.bodies[1]["messages"][2]["tool_calls"][0]["function"]["arguments"]), dict)


@pytest.mark.parametrize("allowed", [["look"], []])
async def test_a_tool_that_is_not_allowed_is_neither_offered_nor_run(bench, gateway, allowed):
    gateway.script(calls("write", text="a"), calls("load_tools", names=["write"]), calls("write", text="a"))
    await bench.turn(allowed=allowed)

    assert gateway.offered() == allowed and bench.made == []
    assert ["not a tool that this turn may use" in it for it in gateway.results()] == [True] * 3


async def test_a_call_that_the_gateway_cut_short_is_not_made(bench, gateway):
    gateway.script(Says(calls=[("write", {"text": "a"}), ("write", {"text": "b"})], finish="length"))
    await bench.turn()
    assert [args.text for _, args in bench.made] == ["a"] and "cut short" in gateway.results()[1]


async def test_a_fault_in_a_tool_does_not_end_the_turn(bench, gateway):
    async def crash():
        raise KeyError("private detail")

    bench.during_call = crash
    gateway.script(calls("look", text="a"))
    assert (await bench.turn()).stop == "answered"
    assert "fault of its own" in gateway.results()[0] and "private" not in gateway.results()[0]


async def test_steps_calls_and_results_are_capped(bench, gateway):
    gateway.otherwise = Says(calls=[("look", {"text": "é", "times": 5000})] * 51)
    result = await bench.turn(max_steps=2, max_result_bytes=301)

    assert (result.stop, len(gateway.requests), len(bench.made)) == ("max_steps", 2, 100)
    assert "model.max_steps" in result.text and "Cut short" in gateway.results()[0]
    assert max(len(it.encode()) for it in gateway.results()) <= 301


@pytest.mark.parametrize(("text", "complaint"), [(" \n", "no text"), ("x" * 1001, "max_history_bytes")])
async def test_an_empty_or_overlong_message_costs_nothing(bench, gateway, text, complaint):
    with pytest.raises(BadInput, match=complaint):
        await bench.turn(text, max_history_bytes=1000)
    assert gateway.requests == []


async def test_a_conversation_outlasts_its_agent_and_is_kept_apart_from_others(bench, gateway):
    await bench.turn("One", turn_id="1")
    await bench.turn("Other", turn_id="1", context_id="d")
    await bench.turn("Two", turn_id="2")
    assert [it["content"] for it in gateway.bodies[-1]["messages"][1:]] == ["One", "Noted.", "Two"]


async def test_turns_of_one_conversation_run_one_at_a_time(bench, gateway):
    agent = bench.agent()
    await asyncio.gather(*(agent.run_turn(it, context_id="c", turn_id=it) for it in "abab"))
    assert [[it["content"] for it in body["messages"][1:]] for body in gateway.bodies] == [["a"], ["a", "Noted.", "b"]]


async def test_a_finished_turn_is_replayed_without_the_model(bench, gateway):
    gateway.script(calls("write", text="a"), says("Done."))
    first, heard = await bench.turn(), bench.events

    assert await bench.turn() == first and bench.events == heard
    assert (len(gateway.requests), len(bench.made)) == (2, 1)


async def test_a_turn_that_failed_goes_on_from_its_last_step(bench, gateway):
    gateway.script(calls("write", text="a"), fails(400), says("Done."))
    with pytest.raises(PeerError):
        await bench.turn()
    assert (await bench.turn()).text == "Done."
    assert len(bench.made) == 1 and gateway.bodies[2] == gateway.bodies[1]


async def interrupt(bench, gateway, *made):
    reached = asyncio.Event()

    async def hang():
        reached.set()
        await asyncio.Event().wait()

    bench.during_call = hang
    gateway.script(Says(calls=list(made)))
    running = asyncio.create_task(bench.turn())
    await reached.wait()
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
    bench.during_call = None


@pytest.mark.parametrize(("tool", "runs"), [("look", 2), ("send", 2), ("write", 1)])
async def test_an_interrupted_call_is_repeated_only_if_that_is_safe(bench, gateway, tool, runs):
    await interrupt(bench, gateway, (tool, {"text": "a"}), ("write", {"text": "next"}))
    await bench.turn()

    assert bench.made[:-1] == [bench.made[0]] * runs and bench.made[-1][1].text == "next"
    assert (UNKNOWN_OUTCOME in gateway.results()[0]) == (runs == 1)


async def test_a_later_turn_is_told_of_calls_that_were_left_open(bench, gateway):
    await interrupt(bench, gateway, ("write", {"text": "a"}))
    await bench.turn("And now?", turn_id="later")
    assert gateway.results() == [f"Error: {UNKNOWN_OUTCOME}"] and len(bench.made) == 1


async def test_a_key_depends_on_the_turn_and_the_call_and_never_on_the_model(bench, gateway):
    again = Says(calls=[("send", '{"times":1, "key":"mine", "text":"refuse"}')])
    gateway.script(calls("send", text="refuse", times=1), again, calls("send", text="b"), says("."), again)
    await bench.turn()
    await bench.turn(turn_id="another")

    first, repeated, other_call, other_turn = (args.key for _, args in bench.made)
    assert first == repeated and len({first, other_call, other_turn, "mine", ""}) == 5


@pytest.mark.parametrize(
    ("usage", "prices", "cost"),
    [
        (USAGE, None, None),
        (None, {"input": 1, "output": 1}, None),
        (USAGE, {"input": 3, "output": 15}, pytest.approx(0.0006)),
        (USAGE, {"input": 0, "output": 0}, 0),
        (USAGE | {"cost": 0.25}, {"input": 3, "output": 15}, 0.25),
        (USAGE | {"cost": {"total_cost": 0.25}}, None, 0.25),
        (USAGE | {"cost": 0}, None, 0),
        (USAGE | {"cost": 0}, {"input": 3, "output": 15}, pytest.approx(0.0006)),
        (USAGE | {"cost": 0, "is_byok": True}, None, None),
        (USAGE | {"cost": 0.5, "is_byok": True}, {"input": 3, "output": 15}, pytest.approx(0.5006)),
        (USAGE | {"cost": 0, "cost_details": {"upstream_inference_cost": 2}}, {"input": 3, "output": 15}, 2),
        (USAGE | {"cost": 0.5, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, None, 2.5),
        (USAGE | {"cost": 2, "is_byok": False, "cost_details": {"upstream_inference_cost": 2}}, None, 2),
        (USAGE | {"total_tokens": 1100}, {"input": 3, "output": 15}, pytest.approx(0.0153)),
    ],
)
async def test_cost_is_reported_priced_or_unknown(bench, gateway, usage, prices, cost):
    gateway.script(says("Hi.", usage=usage))
    assert (await bench.turn(prices=prices)).usage.cost_usd == cost
    assert (await bench.agent().conversations.read("c")).turns[0].usage.cost_usd == cost


async def test_a_ceiling_stops_every_turn_that_shares_the_meter(bench, gateway):
    gateway.otherwise = Says(calls=[("look", {"text": "a"})], usage=USAGE | {"cost": 0.25})
    agent, meter = bench.agent(), Meter(ceiling_usd=0.5)
    first = await agent.run_once("Review.", system="Be strict.", tools=[bench.tools.get("look")], meter=meter)
    second = await agent.run_once("Review.", system="", meter=meter)

    assert (first.stop, first.steps, second.stop, second.steps, meter.usage.cost_usd) == (
        "ceiling",
        2,
        "ceiling",
        0,
        0.5,
    )
    assert gateway.offered() == ["look"] and gateway.bodies[0]["messages"][0]["content"] == "Be strict."
    assert await agent.conversations.recent() == []


async def test_old_results_go_first_and_then_old_turns(bench, gateway):
    for number in range(4):
        gateway.script(calls("look", text="r", times=600))
        await bench.turn(f"{number}" * 150, turn_id=str(number), max_history_bytes=1200)
    asked = [it["content"][0] for it in gateway.bodies[-1]["messages"] if it["role"] == "user"]
    assert asked == ["2", "3"] and [it[:10] for it in gateway.results()] == [LEFT_OUT[:10], '{"text":"r']


@st.composite
def turns(draw, whole=False):
    messages = [Message(role="user", text="u" * draw(st.integers(1, 50)))]
    for step, sizes in enumerate(draw(st.lists(st.lists(st.integers(0, 400), min_size=1, max_size=3), max_size=3))):
        made = [ToolCall(id=f"{step}.{index}", name="look") for index in range(len(sizes))]
        messages.append(Message(role="assistant", calls=made))
        messages += [Message(role="tool", call_id=it.id, text="r" * size) for it, size in zip(made, sizes, strict=True)]
    return messages if whole else messages[: draw(st.integers(1, len(messages)))]


@given(st.lists(turns(), max_size=5), turns(whole=True), st.integers(0, 3000))
def test_trimming_never_parts_a_call_from_its_result(earlier, turn, budget):
    kept = trimmed(earlier, turn, budget)

    assert [call.id for it in kept for call in it.calls] == [it.call_id for it in kept if it.role == "tool"]
    assert kept[0].role == "user" and kept[-len(turn)] == turn[0] and kept[-1] == turn[-1]
    assert len(kept) == len(turn) or sum(it.size for it in kept) <= budget
