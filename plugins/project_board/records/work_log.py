"""The loop's own records: work in hand, coder runs, timelines and the pause switch. None of it is on the board."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from protoagent.sdk import Database, Model, Signal

from .budgets import Spend
from .merges import Merges
from .work import Work

KEPT_EVENTS = 200
INTERRUPTED = "interrupted"
"""The `failure` of a run that its provider turned away. Its tokens and dollars count, and the run itself does not."""

_MIGRATIONS = [
    """CREATE TABLE work (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
    CREATE TABLE runs (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, started TEXT NOT NULL,
        ended TEXT, failure TEXT, tokens INTEGER, cost_usd REAL);
    CREATE INDEX runs_by_feature ON runs (feature_id);
    CREATE INDEX runs_by_start ON runs (started);
    CREATE TABLE events (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, at TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL);
    CREATE INDEX events_by_feature ON events (feature_id);
    CREATE TABLE switches (name TEXT PRIMARY KEY)""",
    # Version 2 keeps work in the team's clone. `upgrade.py` moves it there, and then empties this table.
    """ALTER TABLE work RENAME TO work_in_worktrees;
    CREATE TABLE work (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
    CREATE TABLE merges (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
    CREATE TABLE searched (id INTEGER PRIMARY KEY, base TEXT NOT NULL)""",
    "CREATE TABLE issues (key TEXT PRIMARY KEY, record TEXT NOT NULL)",
]
_SPEND = f"""SELECT count(*) FILTER (WHERE failure IS NOT '{INTERRUPTED}'), sum(tokens), sum(cost_usd),
    count(*) FILTER (WHERE failure IS NOT '{INTERRUPTED}' AND cost_usd IS NULL) FROM runs"""
SPEND_SINCE = f"{_SPEND} WHERE started >= ?"
EVENTS_SINCE = "SELECT feature_id, text FROM events WHERE kind = ? AND at >= ? ORDER BY id"


def spend_of(row: Sequence[object]) -> Spend:
    return Spend.model_validate(dict(zip(Spend.model_fields, row, strict=True)))


class Event(Model):
    at: datetime
    kind: str
    text: str


class Run(Model):
    started: datetime
    ended: datetime | None
    failure: str | None
    tokens: int | None
    cost_usd: float | None


class WorkLog:
    def __init__(self, path: Path, clock: Callable[[], datetime]) -> None:
        self.work: dict[str, Work] = {}
        self.paused = False
        self.changed = Signal()
        """Sent when something that the board does not show has changed: a run, a build's end, the pause switch."""
        self.clock = clock
        self.database = Database(path, _MIGRATIONS)
        self.merges = Merges(self.database)

    async def open(self) -> None:
        if not self.database.path.exists():
            return
        stored = await self.database.execute("SELECT feature_id, work FROM work")
        self.work = {feature_id: Work.model_validate_json(work) for feature_id, work in stored}
        self.paused = bool(await self.database.execute("SELECT 1 FROM switches WHERE name = 'paused'"))

    def close(self) -> None:
        self.database.close()

    async def save(self, work: Work) -> None:
        self.work[work.feature_id] = work
        await self.database.execute("REPLACE INTO work VALUES (?, ?)", work.feature_id, work.model_dump_json())

    async def forget(self, feature_id: str) -> None:
        await self.database.execute("DELETE FROM work WHERE feature_id = ?", feature_id)
        self.work.pop(feature_id, None)

    async def set_paused(self, paused: bool) -> None:
        await self.database.execute(
            "REPLACE INTO switches VALUES ('paused')" if paused else "DELETE FROM switches WHERE name = 'paused'"
        )
        self.paused = paused
        self.changed.notify()

    async def start_run(self, feature_id: str) -> int:
        """A run counts from its start, so one that a crash cuts short is still paid for."""
        [(run,)] = await self.database.execute(
            "INSERT INTO runs (feature_id, started) VALUES (?, ?) RETURNING id", feature_id, self._now()
        )
        return int(run)

    async def end_run(self, run: int, failure: str, tokens: int | None, cost_usd: float | None) -> None:
        await self.database.execute(
            "UPDATE runs SET ended = ?, failure = ?, tokens = ?, cost_usd = ? WHERE id = ?",
            *(self._now(), failure, tokens, cost_usd, run),
        )

    async def runs(self, feature_id: str) -> list[Run]:
        rows = await self.database.execute(
            f"SELECT {', '.join(Run.model_fields)} FROM runs WHERE feature_id = ? ORDER BY id", feature_id
        )
        return [Run.model_validate(dict(zip(Run.model_fields, row, strict=True))) for row in rows]

    async def spent_on(self, feature_id: str) -> Spend:
        return await self._spend(f"{_SPEND} WHERE feature_id = ?", feature_id)

    async def spent_today(self) -> Spend:
        return await self._spend(SPEND_SINCE, self.clock().date().isoformat())

    async def spent_since(self, moment: datetime) -> Spend:
        return await self._spend(SPEND_SINCE, moment.isoformat())

    async def spent_ever(self) -> Spend:
        return await self._spend(SPEND_SINCE, "")

    async def add_event(self, feature_id: str, kind: str, text: str) -> None:
        await self.database.execute(
            "INSERT INTO events (feature_id, at, kind, text) VALUES (?, ?, ?, ?)", feature_id, self._now(), kind, text
        )

    async def timeline(self, feature_id: str) -> list[Event]:
        rows = await self.database.execute(
            "SELECT at, kind, text FROM events WHERE feature_id = ? ORDER BY id DESC LIMIT ?", feature_id, KEPT_EVENTS
        )
        return [Event(at=at, kind=kind, text=text) for at, kind, text in reversed(rows)]

    async def events_since(self, kind: str, moment: datetime) -> dict[str, str]:
        """The text of each feature's last event of that kind."""
        if not self.database.path.exists():
            return {}
        return dict(await self.database.execute(EVENTS_SINCE, kind, moment.isoformat()))

    async def shows_merge(self, feature_id: str) -> bool:
        """Whether the timeline has a merge since the feature was last claimed."""
        sql = "SELECT kind FROM events WHERE feature_id = ? AND kind IN ('claimed', 'merged') ORDER BY id DESC LIMIT 1"
        return await self.database.execute(sql, feature_id) == [("merged",)]

    async def _spend(self, query: str, value: str) -> Spend:
        if not self.database.path.exists():
            return Spend()
        return spend_of((await self.database.execute(query, value))[0])

    def _now(self) -> str:
        return self.clock().isoformat()
