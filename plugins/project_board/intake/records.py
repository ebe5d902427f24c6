"""What a team remembers of the issues that it has taken."""

import secrets
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from pydantic import Field

from protoagent.sdk import Database, Model, utc_now

from ..board.creation import NewFeature
from ..board.wire import Brief
from ..records.work_log import WorkLog


class IssueRecord(Model):
    """Saved before each act on the forge that it leads to."""

    key: str
    """Its feature's dispatch key."""
    number: int
    url: str
    claim: str = Field(default_factory=lambda: secrets.token_hex(12))
    """Names the team's comment on the issue."""
    pending: NewFeature | None = None
    """The work as it was asked for, until it is on the board."""
    feature_id: str = ""
    shown: str = ""
    """What the comment says."""
    closed_before: int | None = None
    """How often the issue had been closed when the team set out to close it."""
    finished: bool = False


class IssueRecords:
    def __init__(self, database: Database) -> None:
        self.by_key: dict[str, IssueRecord] = {}
        self._database = database

    async def open(self) -> None:
        if self._database.path.exists():
            rows = await self._database.execute("SELECT key, record FROM issues")
            self.by_key = {key: IssueRecord.model_validate_json(record) for key, record in rows}

    async def save(self, record: IssueRecord, **changes: object) -> IssueRecord:
        record = record.model_copy(update=changes)
        await self._database.execute("REPLACE INTO issues VALUES (?, ?)", record.key, record.model_dump_json())
        self.by_key[record.key] = record
        return record


async def merged_but_open(root: Path, features: Iterable[Brief]) -> list[str]:
    """The URLs of the issues that the team at `root` has yet to close. It need not be running."""
    merged = {it.id for it in features if it.ending == "merged"}
    owed: list[str] = []
    for file in root.glob("boards/*/loop.sqlite3") if merged else ():
        with closing(WorkLog(file, utc_now)) as work_log:
            records = IssueRecords(work_log.database)
            await records.open()
            owed += [it.url for it in records.by_key.values() if it.feature_id in merged and not it.finished]
    return owed


def key_of(issue_id: str) -> str:
    return f"issue:{issue_id}"
