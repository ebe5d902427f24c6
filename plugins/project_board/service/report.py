"""What a team has merged and spent since some time."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

from protoagent.sdk import BadInput, Model

from ..board.beads.rows import Row, instant, parse_line
from ..board.lanes import ending_of
from ..board.view import View
from ..board.wire import Item
from ..records.budgets import Spend
from ..records.work_log import SPEND_SINCE, spend_of


class MergedItem(Item):
    at: datetime


class TeamReport(Model):
    merged: list[MergedItem] = []
    spend: Spend = Spend()


def merged_since(rows: Iterable[Row], since: datetime) -> list[MergedItem]:
    """Only a line that was changed lately is parsed. Its time may be written in any zone, hence the day before."""
    lately = (max(since, instant("")) - timedelta(days=1)).date().isoformat()
    done = (row for row in rows if row.is_feature and row.updated_at >= lately and ending_of(row) == "merged")
    timed = ((instant(str(row.record().get("closed_at") or "")), row) for row in done)
    return [MergedItem(at=at, **dict(Item.of(View().brief(row)))) for at, row in timed if at >= since]


def report_on_disk(board_file: Path, root: Path, since: datetime) -> TeamReport:
    """That of a team which has been disposed of, from its board and its instance root. Blocks."""
    report, rows = TeamReport(), []
    for line in board_file.read_bytes().splitlines() if board_file.exists() else ():
        with suppress(BadInput):
            rows.append(parse_line(line))
    report.merged = merged_since(filter(None, rows), since)
    for path in root.glob("boards/*/loop.sqlite3"):
        with closing(sqlite3.connect(path)) as database:
            report.spend += spend_of(database.execute(SPEND_SINCE, (since.isoformat(),)).fetchone())
    return report
