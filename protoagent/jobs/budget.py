"""What a fleet's coders may spend in a day, and what they have spent."""

import asyncio
import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import Signal
from protoagent.jobs.limits import FleetLimits
from protoagent.storage.database import Database

KEPT_DAYS = 31
LONGEST_WAIT_S = 600  # A timer stands still while the machine sleeps, so the day's end is looked for again.

_MIGRATIONS = [
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, booked_on TEXT NOT NULL, settled_on TEXT, tokens INTEGER, usd REAL);
    CREATE INDEX runs_by_booking ON runs (booked_on);
    CREATE INDEX runs_by_settling ON runs (settled_on)""",
    "ALTER TABLE runs ADD COLUMN counts INTEGER NOT NULL DEFAULT 1",
]
_SPENT = """SELECT (SELECT count(*) FROM runs WHERE booked_on = ?1 AND counts), total(tokens), round(total(usd), 9)
    FROM runs WHERE settled_on = ?1"""


@dataclass(frozen=True)
class Spend:
    """Coder runs, and the tokens and US dollars that they reported."""

    runs: int = 0
    tokens: int = 0
    usd: float = 0


class Budget:
    """A run counts on the UTC day when it is booked, and its tokens and cost on the day when it is settled.

    With no `path` it counts nothing and never objects, as for a daemon that is in no team host.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.changed = Signal()
        """Sent when a budget that was spent may allow a run again."""
        self._database = Database(path, _MIGRATIONS) if path else None
        self.limits = FleetLimits()
        self._next_day: asyncio.TimerHandle | None = None

    def set_limits(self, limits: FleetLimits) -> None:
        self.limits = limits
        self.changed.notify()

    async def spent_today(self) -> Spend:
        return await self._database.run(_spent_today) if self._database else Spend()

    async def objection(self) -> str:
        """Why no coder may start now; empty if one may."""
        limits = self.limits
        if (limits.runs_per_day, limits.tokens_per_day, limits.usd_per_day) == (None, None, None):
            return ""
        if objection := _objection(await self.spent_today(), limits):
            self._announce_next_day()
        return objection

    async def book(self) -> int | None:
        """Count one coder run and give its booking, or None if the budget is spent."""
        if self._database is None:
            return 0

        def book(connection: sqlite3.Connection) -> int | None:
            if _objection(_spent_today(connection), self.limits):
                return None
            connection.execute("DELETE FROM runs WHERE booked_on < ?", [_day(utc_now() - timedelta(KEPT_DAYS))])
            return connection.execute("INSERT INTO runs (booked_on) VALUES (?)", [_day(utc_now())]).lastrowid

        if (booking := await self._database.run(book)) is None:
            self._announce_next_day()
        return booking

    async def settle(self, booking: int, tokens: int | None, cost_usd: float | None, *, counts: bool = True) -> None:
        """Record what a run used, as far as its coder said. Settling it again replaces the figures.

        Unless it `counts`, it is given back to `runs_per_day`.
        """
        if self._database:
            update = """UPDATE runs SET settled_on = coalesce(settled_on, ?), counts = ?,
                tokens = max(0, coalesce(?, tokens)), usd = max(0, coalesce(?, usd)) WHERE id = ?"""
            await self._database.execute(update, _day(utc_now()), counts, tokens, cost_usd, booking)
            if not counts:
                self.changed.notify()

    def close(self) -> None:
        if self._next_day:
            self._next_day.cancel()
        if self._database:
            self._database.close()

    def _announce_next_day(self) -> None:
        now = utc_now()
        midnight = (now + timedelta(1)).replace(hour=0, minute=0, second=0, microsecond=0)
        if self._next_day:
            self._next_day.cancel()
        delay_s = min((midnight - now).total_seconds(), LONGEST_WAIT_S)
        self._next_day = asyncio.get_running_loop().call_later(delay_s, self.changed.notify)


def _day(moment: datetime) -> str:
    return moment.date().isoformat()


def _spent_today(connection: sqlite3.Connection) -> Spend:
    runs, tokens, usd = connection.execute(_SPENT, [_day(utc_now())]).fetchone()
    return Spend(runs, int(tokens), usd)


def _objection(spent: Spend, limits: FleetLimits) -> str:
    for key, used, most in (
        ("runs_per_day", spent.runs, limits.runs_per_day),
        ("tokens_per_day", spent.tokens, limits.tokens_per_day),
        ("usd_per_day", spent.usd, limits.usd_per_day),
    ):
        if most is not None and used >= most:
            return (
                f"The fleet has used {used:,.12g} of the {most:,.12g} that portfolio.budget.{key} allows; "
                "raise it, or wait until 00:00 UTC."
            )
    return ""
