"""Keeping an issue in step with its feature: the link to the offer, and the close once that has merged."""

from ...forges.api import IssueInbox
from ..board.beads.rows import Row
from ..board.lanes import ending_of, lane_of
from ..board.view import View
from ..loop.team import Team
from .records import IssueRecord, IssueRecords, key_of
from .taking import taken_by


class Answerer:
    """What is owed to an issue is worked out from the board each time, so no crash or outage can lose it."""

    def __init__(self, team: Team, inbox: IssueInbox, records: IssueRecords) -> None:
        self._team = team
        self._inbox = inbox
        self._records = records

    async def is_owed(self, record: IssueRecord, view: View) -> bool:
        if record.finished or not record.feature_id:
            return False
        row = view.rows.get(record.feature_id)
        return self._text(record, row) != record.shown or await self._has_merged(record, row)

    async def answer(self, record: IssueRecord, view: View) -> None:
        row, issue = view.rows.get(record.feature_id), await self._inbox.issue(record.number)
        if issue is None or key_of(issue.id) != record.key:  # It is gone, or the team has another repository now.
            await self._records.save(record, finished=True)
            return
        if (text := self._text(record, row)) != record.shown:
            await self._inbox.show(record.number, record.claim, text)
            record = await self._records.save(record, shown=text)
        if await self._has_merged(record, row):
            if issue.state == "open":
                record = await self._close_once(record)
            await self._records.save(record, finished=True)

    async def _close_once(self, record: IssueRecord) -> IssueRecord:
        """If a close went through unnoticed and a person has reopened the issue since, it stays open."""
        times = await self._inbox.times_closed(record.number)
        if record.closed_before is None:
            record = await self._records.save(record, closed_before=times)
        if times == record.closed_before:
            await self._inbox.close(record.number)
            await self._team.work_log.add_event(record.feature_id, "issue", f"Closed {record.url}.")
        return record

    def _text(self, record: IssueRecord, row: Row | None) -> str:
        if row and row.is_feature and lane_of(row) == "cancelled":
            return f"{taken_by(self._team)} Its feature, {row.id}, was cancelled."
        if row and row.is_feature and ending_of(row) in ("closed", "closed_unmerged"):
            return f"{taken_by(self._team)} Its feature, {row.id}, was closed without a merge."
        if row and row.pr_url:
            return f"{taken_by(self._team)} Its feature, {row.id}, is offered in {row.pr_url}"
        return record.shown

    async def _has_merged(self, record: IssueRecord, row: Row | None) -> bool:
        """The board's word alone is not enough, since anyone can edit its file. The feature may have been pruned."""
        if row and row.is_feature and ending_of(row) != "merged":
            return False
        if merged := await self._team.work_log.merges.of(record.feature_id):
            return merged.reverted_by is None
        if not (row and row.merge_commit):
            return False
        history, base = await self._team.repository.base_to_read()  # Another team on this board merged it.
        return await history.has(row.merge_commit) and await history.contains(base, row.merge_commit)
