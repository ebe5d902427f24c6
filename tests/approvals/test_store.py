import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from protoagent.sdk import Approvals, BadInput, Conflict, Decision, Question, cancel_all, listen

SCHEMA = {"type": "object", "properties": {"pick": {"enum": ["a", "b"]}}, "required": ["pick"]}
QUESTION = Question(title="Which?", items=[{"id": "a"}, {"id": "b"}], input_schema=SCHEMA, timeout_s=100)


class Clock:
    now = datetime(2030, 1, 1, tzinfo=UTC)

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def start(tmp_path, clock):
    """Each call stands for a new daemon, with nothing of the last one closed."""
    return lambda: Approvals(tmp_path / "approvals.sqlite3", clock)


async def test_a_key_keeps_its_question_deadline_and_answer_over_a_restart(start, clock):
    first = await start().open("run-1", QUESTION)
    clock.now += timedelta(seconds=60)
    approvals = start()
    assert await approvals.open("run-1", QUESTION) == first
    assert await approvals.pending() == [first]

    await approvals.decide(first.id, Decision(answer={"pick": "a"}), "someone")
    clock.now += timedelta(days=9)
    again = await start().open("run-1", QUESTION)
    assert (again.state, again.answer, again.answered_by) == ("answered", {"pick": "a"}, "someone")


async def test_an_expired_question_takes_no_answer_even_if_the_clock_goes_back(start, clock):
    approvals = start()
    asked = await approvals.open("k", QUESTION)
    for seconds in (100, -50):
        clock.now += timedelta(seconds=seconds)
        with pytest.raises(Conflict, match="has expired"):
            await approvals.decide(asked.id, Decision(answer={"pick": "a"}), "late")
    assert (await approvals.wait(asked.id)).answer is None


async def test_the_first_of_many_answers_wins_and_wakes_the_waiter(start):
    approvals = start()
    asked = await approvals.open("k", QUESTION)
    waiting = asyncio.create_task(approvals.wait(asked.id))
    decisions = [Decision(answer={"pick": "a"}), Decision(answer={"pick": "b"}), Decision(decline=True)] * 5
    tries = (approvals.decide(asked.id, it, str(who)) for who, it in enumerate(decisions))
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert [it for it in results if not isinstance(it, Conflict)] == [await asyncio.wait_for(waiting, 30)]


async def test_a_passing_question_is_withdrawn_with_its_block_or_its_daemon(start):
    approvals = start()
    async with approvals.asking(QUESTION) as asked:
        assert await approvals.pending() == [asked]
    assert (await approvals.get(asked.id)).state == "withdrawn"
    async with approvals.asking(QUESTION) as asked:
        assert (await start().get(asked.id)).state == "withdrawn"


async def test_an_expiry_is_signalled_with_nobody_waiting(tmp_path):
    approvals = Approvals(tmp_path / "approvals.sqlite3")
    await approvals.open("k", QUESTION.model_copy(update={"timeout_s": 0.3}))
    with listen(approvals.changed) as wakeup:
        keeping = asyncio.create_task(approvals.keep_deadlines())
        await asyncio.wait_for(wakeup.wait(), 30)
    await cancel_all([keeping])
    assert await approvals.pending() == []


async def test_a_bad_schema_is_refused_and_a_remote_one_is_never_fetched(start, server):
    approvals, elsewhere = start(), server(lambda _: None)
    with pytest.raises(BadInput, match="not a JSON Schema"):
        await approvals.open("bad", Question(title="?", input_schema={"type": "thing"}, timeout_s=1))
    asked = await approvals.open("ref", Question(title="?", input_schema={"$ref": elsewhere.url}, timeout_s=1))
    with pytest.raises(BadInput, match="leads nowhere"):
        await approvals.decide(asked.id, Decision(answer={}), "someone")
    assert not elsewhere.requests
