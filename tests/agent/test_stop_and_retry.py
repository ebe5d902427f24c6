"""Turns that nobody waits for."""

import asyncio
import threading

import pytest

from protoagent.agent.chat import Chat
from protoagent.basics.errors import Conflict
from protoagent.console.views.chat import steps_of
from tests.support.gateway import Says, calls, fails, says

TWO_WRITES = Says(calls=[("write", {"text": "first"}), ("write", {"text": "second"})])


class Desk:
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
async def desk(bench):
    desk = Desk(bench)
    yield desk
    await desk.chat.close()


def call_states(turn):
    return [it.state for _, shown in steps_of(turn, None) for it in shown]


async def test_stop_ends_a_hung_reply_at_once_and_keeps_what_had_arrived(desk, gateway):
    gateway.script(says("So far, so good, but", pause=threading.Event()))
    await desk.chat.send("c", "Go.")
    (progress,) = desk.agent.conversations.running.values()
    await desk.until(lambda: "good" in progress.text)  # The last word is held back, as it may begin a secret.
    await desk.chat.stop("c", force=False)
    turn = await desk.ended()
    assert turn.state == "stopped" and turn.halt.partial.startswith("So far, so good")
    assert await desk.agent.conversations.broken_chats() == []


async def test_stop_lets_a_write_finish_and_a_retry_runs_only_the_rest(desk):
    go_on = await desk.in_first_call()
    await desk.chat.stop("c", force=False)
    go_on.set()
    assert call_states(await desk.ended()) == ["answered", "not_run"]
    await desk.chat.retry("c")
    assert (await desk.ended()).state == "answered" and desk.written == ["first", "second"]


async def test_stop_does_not_wait_for_a_read(desk):
    await desk.in_first_call(calls("look", text="slow"))
    await desk.chat.stop("c", force=False)
    assert (await desk.ended()).state == "stopped"


@pytest.mark.parametrize("how", ["cut off", "daemon stopped"])
async def test_a_write_that_was_cut_off_is_never_repeated(desk, how):
    go_on = await desk.in_first_call()
    await (desk.chat.stop("c", force=True) if how == "cut off" else desk.chat.close())
    assert call_states(await desk.ended()) == ["unknown", "not_run"]
    go_on.set()
    desk.restart()
    await desk.chat.retry("c")
    await desk.chat.stop("c", force=False)  # Wherever this falls, the doubt must outlast it.
    if (await desk.ended()).state == "stopped":
        await desk.chat.retry("c")
    assert call_states(await desk.ended()) == ["unknown", "answered"] and desk.written == ["first", "second"]


async def test_a_failure_is_kept_and_the_same_message_resumes_its_turn(desk, gateway):
    gateway.script(calls("write", text="once"), fails(400, "Out of credit"))
    first = await desk.chat.send("c", "Write it.")
    await desk.ended()
    desk.restart()
    (broken,) = await desk.agent.conversations.broken_chats()
    assert "Out of credit" in broken.halt.detail and (await desk.last()).state == "failed"

    assert await desk.chat.send("c", " Write it.\r\n") == first
    assert (await desk.ended()).state == "answered" and desk.written == ["once"]
    assert await desk.agent.conversations.broken_chats() == []
    assert await desk.chat.send("c", "Write it.") != first


async def test_a_running_turn_takes_its_own_message_again_and_no_other(desk):
    await desk.in_first_call()
    assert (await desk.chat.send("c", "Go.")).turn_id == (await desk.last()).turn_id
    with pytest.raises(Conflict, match="still being answered"):
        await desk.chat.send("c", "Something else.")
    assert desk.written == ["first"]


async def test_a_turn_with_fewer_tools_is_not_retried_with_all_of_them(desk, gateway):
    gateway.script(fails(400))
    with pytest.raises(Exception, match="400"):
        await desk.agent.run_turn("Go.", context_id="c", turn_id="t", allowed=["look"], scheduled=True)
    with pytest.raises(Conflict, match="cannot be retried"):
        await desk.chat.retry("c")
    conversations = desk.agent.conversations
    assert [len(await conversations.recent(scheduled=it)) for it in (True, False, None)] == [1, 0, 1]


async def test_a_call_that_had_not_begun_when_the_caller_left_runs_on_a_retry(desk, gateway):
    async def leave(event):
        if event.type == "tool_call":
            raise ConnectionResetError

    gateway.script(calls("write", text="once"))
    with pytest.raises(ConnectionError):
        await desk.agent.run_turn("Go.", context_id="c", turn_id="t", on_event=leave)
    assert call_states(await desk.last()) == ["not_run"]
    await desk.chat.retry("c")
    assert call_states(await desk.ended()) == ["answered"] and desk.written == ["once"]
