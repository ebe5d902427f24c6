"""Turns that nobody waits for."""

import asyncio
import threading

import pytest

from protoagent.agent.chat import Chat
from protoagent.basics.errors import Conflict
from protoagent.console.views.chat import steps_of
from tests.support.gateway import Says, calls, fails, says

TWO_WRITES = Says(calls=[("write", {"text": "first"}), ("write", {"text": "second"})])


class Rig:
    def __init__(self, bench):
        self.bench = bench
        self.restart()

    def restart(self):
        self.agent = self.bench.agent(max_retries=0)
        self.chat = Chat(self.agent)

    async def last(self):
        return (await self.agent.conversations.read("c")).turns[-1]

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.005)

    async def ended(self):
        await self.until(lambda: not self.agent.conversations.running)
        return await self.last()

    async def in_first_call(self, reply=TWO_WRITES):
        """Start a turn whose calls wait for the event that this gives."""
        go_on = asyncio.Event()
        self.bench.during_call = go_on.wait
        self.bench.gateway.script(reply)
        await self.chat.send("c", "Go.")
        await self.until(lambda: self.bench.made)
        return go_on

    @property
    def written(self):
        return [args.text for _, args in self.bench.made]


@pytest.fixture
async def rig(bench):
    rig = Rig(bench)
    yield rig
    await rig.chat.close()


def call_states(turn):
    return [it.state for _, shown in steps_of(turn, None) for it in shown]


async def test_stop_ends_a_hung_reply_at_once_and_keeps_what_had_arrived(rig, gateway):
    gateway.script(says("So far, so good, but", pause=threading.Event()))
    await rig.chat.send("c", "Go.")
    (progress,) = rig.agent.conversations.running.values()
    await rig.until(lambda: "good" in progress.text)  # The last word is held back, as it may begin a secret.
    await rig.chat.stop("c", force=False)
    turn = await rig.ended()
    assert turn.state == "stopped" and turn.halt.partial.startswith("So far, so good")
    assert await rig.agent.conversations.broken_chats() == []


async def test_stop_lets_a_write_finish_and_a_retry_runs_only_the_rest(rig):
    go_on = await rig.in_first_call()
    await rig.chat.stop("c", force=False)
    go_on.set()
    assert call_states(await rig.ended()) == ["answered", "not_run"]
    await rig.chat.retry("c")
    assert (await rig.ended()).state == "answered" and rig.written == ["first", "second"]


async def test_stop_does_not_wait_for_a_read(rig):
    await rig.in_first_call(calls("look", text="slow"))
    await rig.chat.stop("c", force=False)
    assert (await rig.ended()).state == "stopped"


@pytest.mark.parametrize("how", ["cut off", "daemon stopped"])
async def test_a_write_that_was_cut_off_is_never_repeated(rig, how):
    go_on = await rig.in_first_call()
    await (rig.chat.stop("c", force=True) if how == "cut off" else rig.chat.close())
    assert call_states(await rig.ended()) == ["unknown", "not_run"]
    go_on.set()
    rig.restart()
    await rig.chat.retry("c")
    await rig.chat.stop("c", force=False)  # Wherever this falls, the doubt must outlast it.
    if (await rig.ended()).state == "stopped":
        await rig.chat.retry("c")
    assert call_states(await rig.ended()) == ["unknown", "answered"] and rig.written == ["first", "second"]


async def test_a_failure_is_kept_and_the_same_message_resumes_its_turn(rig, gateway):
    gateway.script(calls("write", text="once"), fails(400, "Out of credit"))
    first = await rig.chat.send("c", "Write it.")
    await rig.ended()
    rig.restart()
    (broken,) = await rig.agent.conversations.broken_chats()
    assert "Out of credit" in broken.halt.detail and (await rig.last()).state == "failed"

    assert await rig.chat.send("c", " Write it.\r\n") == first
    assert (await rig.ended()).state == "answered" and rig.written == ["once"]
    assert await rig.agent.conversations.broken_chats() == []
    assert await rig.chat.send("c", "Write it.") != first


async def test_a_running_turn_takes_its_own_message_again_and_no_other(rig):
    await rig.in_first_call()
    assert (await rig.chat.send("c", "Go.")).turn_id == (await rig.last()).turn_id
    with pytest.raises(Conflict, match="still being answered"):
        await rig.chat.send("c", "Something else.")
    assert rig.written == ["first"]


async def test_a_turn_with_fewer_tools_is_not_retried_with_all_of_them(rig, gateway):
    gateway.script(fails(400))
    with pytest.raises(Exception, match="400"):
        await rig.agent.run_turn("Go.", context_id="c", turn_id="t", allowed=["look"], scheduled=True)
    with pytest.raises(Conflict, match="cannot be retried"):
        await rig.chat.retry("c")
    conversations = rig.agent.conversations
    assert [len(await conversations.recent(scheduled=it)) for it in (True, False, None)] == [1, 0, 1]


async def test_a_call_that_had_not_begun_when_the_caller_left_runs_on_a_retry(rig, gateway):
    async def leave(event):
        if event.type == "tool_call":
            raise ConnectionResetError

    gateway.script(calls("write", text="once"))
    with pytest.raises(ConnectionError):
        await rig.agent.run_turn("Go.", context_id="c", turn_id="t", on_event=leave)
    assert call_states(await rig.last()) == ["not_run"]
    await rig.chat.retry("c")
    assert call_states(await rig.ended()) == ["answered"] and rig.written == ["once"]
