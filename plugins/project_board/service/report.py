"""What a team has merged and spent since some time."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

from protoagent.sdk import BadInput, Model, omitted_if_empty

from ..board.beads.rows import Row, instant, parse_line
from ..board.lanes import ending_of
from ..board.view import View
from ..board.wire import Item
from ..records.budgets import Spend
from ..records.work_log import EVENTS_SINCE, SPEND_SINCE, spend_of


class MergedItem(Item):
    at: datetime


class TeamReport(Model):
    merged: list[MergedItem] = []
    reverted: list[Item] = omitted_if_empty(default_factory=list)
    spend: Spend = Spend()

    def note_left_out(self, texts: Mapping[str, str]) -> None:
        for it in self.merged:
            it.reason = texts.get(it.id, it.reason)


def merged_since(rows: Iterable[Row], since: datetime) -> list[MergedItem]:
    timed = ((instant(row.closed_at), row) for row in _ended_lately(rows, "merged", since))
    return [MergedItem(at=at, **dict(Item.of(View().brief(row)))) for at, row in timed if at >= since]


def endings_since(rows: Collection[Row], since: datetime) -> TeamReport:
    reverted = (row for row in _ended_lately(rows, "reverted", since) if instant(row.updated_at) >= since)
    return TeamReport(merged=merged_since(rows, since), reverted=[Item.of(View().brief(row)) for row in reverted])


def _ended_lately(rows: Iterable[Row], ending: str, since: datetime) -> Iterator[Row]:
    """Only these times need parsing. A time may be written in any zone, hence the day before."""
    lately = (max(since, instant("")) - timedelta(days=1)).date().isoformat()
    return (row for row in rows if row.is_feature and row.updated_at >= lately and ending_of(row) == ending)


def report_on_disk(board_file: Path, root: Path, since: datetime) -> TeamReport:
    """That of a team which has been disposed of, from its board and its instance root. Blocks."""
    rows = []
    for line in board_file.read_bytes().splitlines() if board_file.exists() else ():
        with suppress(BadInput):
            rows.append(parse_line(line))
    report = endings_since(list(filter(None, rows)), since)
    for path in root.glob("boards/*/loop.sqlite3"):
        with closing(sqlite3.connect(path)) as database:
            report.spend += spend_of(database.execute(SPEND_SINCE, (since.isoformat(),)).fetchone())
            report.note_left_out(dict(database.execute(EVENTS_SINCE, ("left_out", since.isoformat()))))
    return report
