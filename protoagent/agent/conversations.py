"""Every turn's messages, stored one at a time under a context id."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from protoagent.agent.loop import Transcript
from protoagent.agent.messages import Message
from protoagent.agent.usage import Usage
from protoagent.basics.clock import utc_now
from protoagent.basics.errors import NotFound
from protoagent.basics.models import Model
from protoagent.basics.text import digest, one_line, shorten
from protoagent.storage.database import Database

MOST_EARLIER_TURNS = 100

_MIGRATIONS = [
    """
    CREATE TABLE turns (
        number INTEGER PRIMARY KEY, context_id TEXT NOT NULL, turn_id TEXT NOT NULL, started_at TEXT NOT NULL,
        title TEXT NOT NULL, UNIQUE (context_id, turn_id)
    );
    CREATE INDEX turns_in_order ON turns (context_id, number);
    CREATE TABLE messages (
        turn INTEGER NOT NULL, position INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (turn, position)
    )
    """
]


class ConversationRow(Model):
    """One line in the list of conversations."""

    context_id: str
    title: str
    turns: int
    updated_at: datetime


class StoredTurn(Model):
    turn_id: str
    started_at: datetime
    messages: list[Message]
    usage: Usage


class Conversation(Model):
    """A stored conversation, with its latest turns."""

    context_id: str
    turns: list[StoredTurn]
    omitted: int
    """How many older turns there are."""


@dataclass(kw_only=True)
class _StoredTranscript(Transcript):
    database: Database
    number: int

    async def add(self, message: Message) -> None:
        position, body = len(self.messages), message.model_dump_json()
        await self.database.execute("INSERT INTO messages VALUES (?, ?, ?)", self.number, position, body)
        await super().add(message)


class Conversations:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _MIGRATIONS)

    async def open_turn(self, context_id: str, turn_id: str, text: str) -> Transcript:
        """A new turn that starts with `text`, or all that is stored of the turn with this id."""

        def work(db: sqlite3.Connection) -> Transcript:
            row = (context_id, turn_id, utc_now().isoformat(), shorten(one_line(text[:500]), 80))
            is_new = db.execute("INSERT OR IGNORE INTO turns VALUES (NULL, ?, ?, ?, ?)", row).rowcount
            (number,) = db.execute("SELECT number FROM turns WHERE context_id = ? AND turn_id = ?", row[:2]).fetchone()
            if is_new:
                opening = Message(role="user", text=text).model_dump_json()
                db.execute("INSERT INTO messages VALUES (?, 0, ?)", (number, opening))
            before = db.execute(
                "SELECT number FROM turns WHERE context_id = ? AND number < ? ORDER BY number DESC LIMIT ?",
                (context_id, number, MOST_EARLIER_TURNS),
            ).fetchall()
            earlier = [_messages(db, it) for (it,) in reversed(before)]
            key = digest(context_id, turn_id)
            return _StoredTranscript(_messages(db, number), earlier, key, database=self._database, number=number)

        return await self._database.run(work)

    async def opening(self, context_id: str, turn_id: str) -> str | None:
        """The text that a turn began with, if there is such a turn."""
        rows = await self._database.execute(
            "SELECT body FROM turns JOIN messages ON turn = number AND position = 0 "
            "WHERE context_id = ? AND turn_id = ?",
            context_id,
            turn_id,
        )
        return Message.model_validate_json(rows[0][0]).text if rows else None

    async def recent(self, limit: int = 50) -> list[ConversationRow]:
        """The conversations that were added to last, the latest first."""
        rows = await self._database.execute(
            """
            SELECT context_id, (SELECT title FROM turns WHERE number = first), turns, updated_at
            FROM (
                SELECT context_id, min(number) first, max(number) last, count(*) turns, max(started_at) updated_at
                FROM turns GROUP BY context_id
            ) ORDER BY last DESC LIMIT ?
            """,
            limit,
        )
        return [ConversationRow(context_id=it[0], title=it[1], turns=it[2], updated_at=it[3]) for it in rows]

    async def read(self, context_id: str, limit: int = 100) -> Conversation:
        """A conversation's last `limit` turns, the oldest first."""

        def work(db: sqlite3.Connection) -> Conversation:
            query = "SELECT number, turn_id, started_at FROM turns WHERE context_id = ? ORDER BY number"
            rows = db.execute(query, (context_id,)).fetchall()
            if not rows:
                raise NotFound(f"No conversation has the id {shorten(context_id, 80)}.", code="unknown_conversation")
            turns = []
            for number, turn_id, started_at in rows[-limit:]:
                messages = [message.without_echo() for message in _messages(db, number)]
                usage = Usage.total(it.usage for it in messages if it.usage)
                turns.append(StoredTurn(turn_id=turn_id, started_at=started_at, messages=messages, usage=usage))
            return Conversation(context_id=context_id, turns=turns, omitted=len(rows) - len(turns))

        return await self._database.run(work)

    def close(self) -> None:
        self._database.close()


def _messages(db: sqlite3.Connection, number: int) -> list[Message]:
    rows = db.execute("SELECT body FROM messages WHERE turn = ? ORDER BY position", (number,))
    return [Message.model_validate_json(body) for (body,) in rows]
