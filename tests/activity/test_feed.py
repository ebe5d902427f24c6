import asyncio

import pytest

from protoagent.activity.feed import Activity, News
from protoagent.activity.questions import announce_questions
from protoagent.approvals.questions import Question
from protoagent.approvals.store import Approvals
from protoagent.basics.concurrency import cancel_all
from protoagent.basics.redaction import remember_secret


@pytest.fixture
def feed(tmp_path):
    opened = Activity(tmp_path / "activity.sqlite3", kept=5)
    yield opened
    opened.close()


async def test_ids_increase_and_only_the_newest_are_kept(feed):
    await feed.publish_all([News(kind="note", text=str(n)) for n in range(1, 9)])
    assert [(it.id, it.text) for it in await feed.after(0, 100)] == [(n, str(n)) for n in range(4, 9)]
    assert [it.id for it in await feed.latest(2)] == [7, 8]


async def test_a_key_is_stored_once_even_after_a_restart_and_after_its_event_is_dropped(feed):
    await feed.publish("merged", "First", key="k")
    feed.close()
    await feed.publish_all([News(kind="note", text="Filler")] * 6)
    await feed.publish("merged", "Again", key="k")
    assert await feed.span() == (3, 7)


async def test_secrets_are_not_stored(feed):
    secret = remember_secret("feed-secret-123")
    await feed.publish("blocked", f"It said {secret}", data={"reason": secret})
    (event,) = await feed.latest(1)
    assert (event.text, event.data) == ("It said [redacted]", {"reason": "[redacted]"})


async def test_each_open_question_is_announced_once_across_restarts(feed, tmp_path):
    approvals, asked = Approvals(tmp_path / "approvals.sqlite3"), []
    for titles in (("Ship it?", "Tag it?"), ("Tell them?",)):
        service = asyncio.create_task(announce_questions(approvals, feed))
        for title in titles:
            asked.append(await approvals.open(title, Question(title=title, timeout_s=600)))
            async with asyncio.timeout(30):
                while title not in [it.text for it in await feed.latest(5)]:
                    await asyncio.sleep(0.01)
        await cancel_all([service])
    approvals.close()
    assert [(it.kind, it.data["approval"]) for it in await feed.latest(5)] == [("needs_answer", it.id) for it in asked]
