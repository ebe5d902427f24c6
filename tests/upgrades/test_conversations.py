"""Turns that were stored before a turn had an origin."""

import sqlite3
from contextlib import closing

from protoagent.agent.conversations import Conversations
from protoagent.agent.messages import Message
from tests.upgrades.states import STATES

UNANSWERED = {"asked": "t", "job-abc": "abc", "job-hunt": "t", "pm_token:talk": "t"}


async def test_only_the_owners_old_turns_can_be_retried_and_a_schedules_are_listed_apart(tmp_path):
    path = tmp_path / "conversations.sqlite3"
    with closing(sqlite3.connect(path)) as old, old:
        old.executescript((STATES / "0.1.0" / "team" / f"{path.name}.sql").read_text())
        for ids in UNANSWERED.items():
            turn = old.execute("INSERT INTO turns VALUES (NULL, ?, ?, '2026-01-01T00:00:00Z', 'Go.')", ids).lastrowid
            old.execute(
                "INSERT INTO messages VALUES (?, 0, ?)", (turn, Message(role="user", text="Go.").model_dump_json())
            )

    with closing(Conversations(path)) as conversations:
        turns = {it: (await conversations.read(it)).turns[0] for it in UNANSWERED}
        assert {it.state for it in turns.values()} == {"interrupted"}
        assert [name for name, it in turns.items() if it.may_retry] == ["asked", "job-hunt"]
        assert [it.context_id for it in await conversations.recent(scheduled=True)] == ["job-abc"]
        assert await conversations.broken_chats() == []
