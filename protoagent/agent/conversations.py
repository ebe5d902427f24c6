"""Every turn's messages, stored one at a time under a context id."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from protoagent.agent.loop import Transcript
from protoagent.agent.messages import Message, unanswered
from protoagent.agent.progress import TurnProgress
from protoagent.agent.usage import Usage
from protoagent.basics.clock import utc_now
from protoagent.basics.errors import NotFound
from protoagent.basics.models import Model, omitted_if_empty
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
    """,
    """
    ALTER TABLE turns ADD COLUMN origin TEXT NOT NULL DEFAULT 'caller';
    ALTER TABLE turns ADD COLUMN halt TEXT;
    UPDATE turns SET origin = 'schedule' WHERE context_id = 'job-' || turn_id;
    UPDATE turns SET origin = 'limited' WHERE context_id GLOB 'pm_token:*';
    CREATE INDEX halted_chats ON turns (number) WHERE origin = 'chat' AND halt IS NOT NULL
    """,
]

Origin = Literal["chat", "caller", "limited", "schedule"]
"""A `chat` turn has nobody waiting for it, unlike a `caller`'s. The other two may use only some of the tools."""
HaltReason = Literal["interrupted", "failed", "stopped", "max_steps", "ceiling"]


class Halt(Model):
    """Why a turn has no answer. A turn is stored as interrupted when it begins, which holds if the daemon dies."""

    why: HaltReason = "interrupted"
    detail: str = ""
    partial: str = ""
    """What had arrived of the model's reply."""
    in_doubt: bool = True
    """Whether the first call with no result may have begun."""


class ConversationRow(Model):
    """One line in the list of conversations."""

    context_id: str
    title: str
    turns: int
    updated_at: datetime
    scheduled: bool = omitted_if_empty(default=False)


class StoredTurn(Model):
    turn_id: str
    started_at: datetime
    messages: list[Message]
    usage: Usage
    origin: Origin
    state: Literal["running", "answered"] | HaltReason
    halt: Halt | None = omitted_if_empty(default=None)

    @property
    def text(self) -> str:
        return self.messages[0].text

    @property
    def may_retry(self) -> bool:
        """A turn with fewer tools is retried only by what started it, which knows those tools."""
        return self.state in ("interrupted", "failed", "stopped") and self.origin in ("chat", "caller")


class BrokenChat(Model):
    context_id: str
    title: str
    halt: Halt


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
        self.running: dict[tuple[str, str], TurnProgress] = {}
        """The turns under way, by their context id and turn id."""
        self._database = Database(path, _MIGRATIONS)

    async def open_turn(self, context_id: str, turn_id: str, text: str, origin: Origin = "caller") -> Transcript:
        """A new turn that starts with `text`, or all that is stored of the turn with this id."""

        def work(db: sqlite3.Connection) -> Transcript:
            row = (context_id, turn_id, utc_now().isoformat(), shorten(one_line(text[:500]), 80), origin)
            is_new = db.execute("INSERT OR IGNORE INTO turns VALUES (NULL, ?, ?, ?, ?, ?, NULL)", row).rowcount
            query = "SELECT number, halt FROM turns WHERE context_id = ? AND turn_id = ?"
            number, halt = db.execute(query, row[:2]).fetchone()
            db.execute(
                "UPDATE turns SET origin = ?, halt = ? WHERE number = ?", (origin, Halt().model_dump_json(), number)
            )
            if is_new:
                opening = Message(role="user", text=text).model_dump_json()
                db.execute("INSERT INTO messages VALUES (?, 0, ?)", (number, opening))
            before = db.execute(
                "SELECT number FROM turns WHERE context_id = ? AND number < ? ORDER BY number DESC LIMIT ?",
                (context_id, number, MOST_EARLIER_TURNS),
            ).fetchall()
            earlier = [_messages(db, it) for (it,) in reversed(before)]
            key, in_doubt = digest(context_id, turn_id), _halt(halt).in_doubt
            return _StoredTranscript(
                _messages(db, number), earlier, key, in_doubt, database=self._database, number=number
            )

        return await self._database.run(work)

    async def halt(self, context_id: str, turn_id: str, halt: Halt | None) -> None:
        """Record how a turn ended: None if the model answered."""
        query = "UPDATE turns SET halt = ? WHERE context_id = ? AND turn_id = ?"
        await self._database.execute(query, halt and halt.model_dump_json(), context_id, turn_id)

    async def broken_chats(self) -> list[BrokenChat]:
        """The conversations whose last turn broke off with nobody waiting for it, and was not retried or given up."""
        if not self._database.path.exists():
            return []
        running = set(self.running)
        rows = await self._database.execute(
            "SELECT context_id, turn_id, title, halt FROM turns it WHERE origin = 'chat' AND halt IS NOT NULL "
            "AND number = (SELECT max(number) FROM turns WHERE context_id = it.context_id)"
        )
        running |= self.running.keys()
        halted = (BrokenChat(context_id=it[0], title=it[2], halt=_halt(it[3])) for it in rows if it[:2] not in running)
        return [it for it in halted if it.halt.why in ("interrupted", "failed")]

    async def opening(self, context_id: str, turn_id: str) -> str | None:
        """The text that a turn began with, if there is such a turn."""
        rows = await self._database.execute(
            "SELECT body FROM turns JOIN messages ON turn = number AND position = 0 "
            "WHERE context_id = ? AND turn_id = ?",
            context_id,
            turn_id,
        )
        return Message.model_validate_json(rows[0][0]).text if rows else None

    async def recent(self, limit: int = 50, *, scheduled: bool | None = None) -> list[ConversationRow]:
        """The conversations that were added to last, the latest first. `scheduled` picks a schedule's, or the rest."""
        rows = await self._database.execute(
            """
            SELECT context_id, (SELECT title FROM turns WHERE number = first), turns, updated_at, scheduled
            FROM (
                SELECT context_id, min(number) first, max(number) last, count(*) turns, max(started_at) updated_at,
                    min(origin = 'schedule') scheduled
                FROM turns GROUP BY context_id
            ) WHERE scheduled = coalesce(?, scheduled) ORDER BY last DESC LIMIT ?
            """,
            scheduled,
            limit,
        )
        return [ConversationRow(**dict(zip(ConversationRow.model_fields, it, strict=True))) for it in rows]

    async def read(self, context_id: str, limit: int = 100) -> Conversation:
        """A conversation's last `limit` turns, the oldest first."""
        was_running = set(self.running)  # A turn may end while its row is being read.

        def work(db: sqlite3.Connection) -> Conversation:
            query = "SELECT number, turn_id, started_at, origin, halt FROM turns WHERE context_id = ? ORDER BY number"
            rows = db.execute(query, (context_id,)).fetchall()
            if not rows:
                raise NotFound(f"No conversation has the id {shorten(context_id, 80)}.", code="unknown_conversation")
            turns = []
            for number, turn_id, started_at, origin, halt in rows[-limit:]:
                messages = [message.without_echo() for message in _messages(db, number)]
                usage = Usage.total(it.usage for it in messages if it.usage)
                turn = StoredTurn(
                    turn_id=turn_id,
                    started_at=started_at,
                    messages=messages,
                    usage=usage,
                    origin=origin,
                    state="answered",
                )
                if messages[-1].role != "assistant" or unanswered(messages):
                    if (context_id, turn_id) in was_running or (context_id, turn_id) in self.running:
                        turn.state = "running"
                    else:
                        turn.halt = _halt(halt)
                        turn.state = turn.halt.why
                turns.append(turn)
            return Conversation(context_id=context_id, turns=turns, omitted=len(rows) - len(turns))

        return await self._database.run(work)

    def close(self) -> None:
        self._database.close()


def _halt(stored: str | None) -> Halt:
    return Halt.model_validate_json(stored or "{}")


def _messages(db: sqlite3.Connection, number: int) -> list[Message]:
    rows = db.execute("SELECT body FROM messages WHERE turn = ? ORDER BY position", (number,))
    return [Message.model_validate_json(body) for (body,) in rows]
