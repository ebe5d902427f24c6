"""Why a ready feature is not started, apart from its blockers: a PM's hold, its assignee, its spec, deferrals."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from protoagent.sdk import shorten

from .beads.rows import AUTHOR, Row
from .lanes import parent_of

NEVER = datetime.max.replace(tzinfo=UTC)

_TYPED_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})([ T].+)?")


class Hold(NamedTuple):
    reason: str
    until: datetime = NEVER


def hold_on(rows: Mapping[str, Row], row: Row) -> Hold | None:
    """The hold that lasts longest. It may have passed already."""
    if row.holds:
        return Hold(held_by_pm(row))
    if row.assignee and not row.assignee.startswith(f"{AUTHOR}/"):
        return Hold(f"It is assigned to {shorten(row.assignee, 80)}; clear the assignee or requeue it to build it.")
    if not row.has_spec:
        return Hold("It has no spec; give it one to build it.")
    return max(_deferrals(rows, row), key=lambda hold: hold.until, default=None)


def held_by_pm(row: Row) -> str:
    return " ".join(reason or "A PM holds it." for _, reason in row.holds)


def _deferrals(rows: Mapping[str, Row], row: Row) -> Iterator[Hold]:
    seen: set[str] = set()
    issue: Row | None = row
    while issue and not issue.closed and issue.id not in seen:
        seen.add(issue.id)
        subject = "It" if issue is row else f"It is a part of {issue.id}, which"
        if issue.defer_until and (until := _read_date(issue.defer_until)):
            yield Hold(f"{subject} is deferred until {until:%Y-%m-%d %H:%M} UTC.", until)
        elif issue.defer_until:
            typed = shorten(issue.defer_until, 80)
            yield Hold(f'{subject} has the defer_until "{typed}", which cannot be read; write it as YYYY-MM-DD.')
        if issue.status == "deferred":
            yield Hold(f"{subject} is deferred.")
        issue = rows.get(parent_of(issue))


def _read_date(text: str) -> datetime | None:
    """Where the day and the month could be either way round, the later date counts, so nothing starts early."""
    spellings = [text.upper()]
    if typed := _TYPED_DATE.fullmatch(text.upper()):
        first, middle, last, time = typed.groups("")
        orders = [(first, middle, last)] if len(first) == 4 else [(last, middle, first), (last, first, middle)]
        spellings = [f"{year}-{month:0>2}-{day:0>2}{time}" for year, month, day in orders if len(year) == 4]
    dates = []
    for spelling in spellings:
        with suppress(ValueError, OverflowError):
            date = datetime.fromisoformat(spelling)
            dates.append((date if date.tzinfo else date.replace(tzinfo=UTC)).astimezone(UTC))
    return max(dates, default=None)
