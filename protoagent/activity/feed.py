"""The stored feed."""

import sqlite3
import sys
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import Signal
from protoagent.basics.models import Model
from protoagent.basics.redaction import redact
from protoagent.basics.text import shorten
from protoagent.storage.database import Database

KEPT_EVENTS = 10_000
KEPT_KEYS = 100_000
LONGEST_TEXT = 4000

_MIGRATIONS = [
    """
    CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, body TEXT NOT NULL);
    CREATE TABLE keys (key TEXT PRIMARY KEY, event INTEGER NOT NULL);
    CREATE INDEX keys_by_event ON keys (event);
    CREATE TABLE cursors (reader TEXT PRIMARY KEY, event INTEGER NOT NULL)
    """
]


class News(Model):
    """Something to publish in the activity feed."""

    kind: str
    """One word. `merged`, `blocked` and `needs_answer` also go to the webhook."""
    text: str
    board: str = ""
    data: dict[str, Any] = {}
    key: str = Field("", exclude=True)
    """News with a key that the feed has seen is dropped, so it is safe to publish again after a crash."""


class Event(News):
    """News as the feed keeps it, with its id and time."""

    id: int
    time: datetime


class Activity:
    """`host.activity`: the stored feed of what has happened."""

    def __init__(self, path: Path, kept: int = KEPT_EVENTS) -> None:
        self.changed = Signal()
        self._database = Database(path, _MIGRATIONS)
        self._kept = kept

    async def publish(
        self, kind: str, text: str, *, key: str = "", board: str = "", data: dict[str, Any] | None = None
    ) -> None:
        await self.publish_all([News(kind=kind, text=text, key=key, board=board, data=data or {})])

    async def publish_all(self, news: Sequence[News]) -> None:
        """Store all of it in one write, which is on disk when this returns."""
        if news:
            try:
                await self._database.run(lambda connection: self._store(connection, news))
            finally:
                self.changed.notify()

    async def after(self, event_id: int, limit: int, kinds: Collection[str] = ()) -> list[Event]:
        """The first `limit` events that follow `event_id`."""
        return await self._select("id > ?", event_id, "ASC", limit, kinds)

    async def latest(self, limit: int, kinds: Collection[str] = (), before: int = sys.maxsize) -> list[Event]:
        """The last `limit` events whose ids are under `before`, oldest first."""
        return (await self._select("id < ?", before, "DESC", limit, kinds))[::-1]

    async def counts_after(self, event_id: int) -> dict[str, int]:
        """How many events of each kind follow `event_id`."""
        sql = "SELECT kind, count(*) FROM events WHERE id > ? GROUP BY kind"
        return dict(await self._database.execute(sql, event_id))

    async def last_before(self, moment: datetime) -> int:
        """The id of the last event before `moment`, or 0."""
        sql = "SELECT coalesce(max(id), 0) FROM events WHERE julianday(json_extract(body, '$.time')) < julianday(?)"
        return int((await self._database.execute(sql, moment.isoformat()))[0][0])

    async def span(self) -> tuple[int, int]:
        """The ids of the oldest and the newest event that are kept; zeros while there is none."""
        sql = "SELECT (SELECT min(id) FROM events), (SELECT max(id) FROM events)"
        ((oldest, newest),) = await self._database.execute(sql)
        return oldest or 0, newest or 0

    async def cursor(self, reader: str) -> int:
        """The last event that `reader` has dealt with. A new reader starts at the end of the feed."""
        sql = "INSERT OR IGNORE INTO cursors SELECT ?, coalesce(max(id), 0) FROM events"
        await self._database.execute(sql, reader)
        return int((await self._database.execute("SELECT event FROM cursors WHERE reader = ?", reader))[0][0])

    async def move_cursor(self, reader: str, event_id: int) -> None:
        await self._database.execute("UPDATE cursors SET event = ? WHERE reader = ?", event_id, reader)

    async def drop_cursor(self, reader: str) -> None:
        if self._database.path.exists():
            await self._database.execute("DELETE FROM cursors WHERE reader = ?", reader)

    def close(self) -> None:
        self._database.close()

    async def _select(self, where: str, event_id: int, order: str, limit: int, kinds: Collection[str]) -> list[Event]:
        of_kind = f"AND kind IN ({','.join('?' * len(kinds))})" if kinds else ""
        sql = f"SELECT id, body FROM events WHERE {where} {of_kind} ORDER BY id {order} LIMIT ?"
        rows = await self._database.execute(sql, event_id, *kinds, limit)
        return [Event.model_validate_json(body).model_copy(update={"id": event_id}) for event_id, body in rows]

    def _store(self, connection: sqlite3.Connection, news: Sequence[News]) -> None:
        newest = 0
        for it in news:
            if it.key and connection.execute("SELECT 1 FROM keys WHERE key = ?", (it.key,)).fetchone():
                continue
            text = shorten(redact(it.text), LONGEST_TEXT)
            data = {name: redact(value) if isinstance(value, str) else value for name, value in it.data.items()}
            body = Event(id=0, time=utc_now(), kind=it.kind, text=text, board=it.board, data=data).model_dump_json()
            newest = connection.execute("INSERT INTO events (kind, body) VALUES (?, ?)", (it.kind, body)).lastrowid or 0
            if it.key:
                connection.execute("INSERT INTO keys VALUES (?, ?)", (it.key, newest))
        connection.execute("DELETE FROM events WHERE id <= ?", (newest - self._kept,))
        connection.execute("DELETE FROM keys WHERE event <= ?", (newest - KEPT_KEYS,))
