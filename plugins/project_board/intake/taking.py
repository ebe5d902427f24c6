"""Making one feature of an issue, whoever asks and however often."""

import asyncio

from protoagent.sdk import BadInput, Conflict, Signal, digest, one_line, validate

from ...forges.api import Issue, IssueInbox, TakenElsewhere
from ..board.creation import FeatureFields, Made, NewFeature, create_feature
from ..loop.team import Team
from .records import IssueRecord, IssueRecords, key_of

MAX_TITLE_BYTES = 500


class Taker:
    """The order is: store the text, comment on the issue, make the feature. The comment is the point of no return."""

    def __init__(self, team: Team, inbox: IssueInbox, records: IssueRecords) -> None:
        self.changed = Signal()
        self._team = team
        self._inbox = inbox
        self._records = records
        self._one_at_a_time = asyncio.Lock()

    def has(self, issue: Issue) -> bool:
        record = self._records.by_key.get(key_of(issue.id))
        return bool(record and record.feature_id)

    async def take(self, issue: Issue, fields: FeatureFields, label: str = "") -> Made:
        """With a `label`, the text is that of when it was labelled, and `NotAsked` is raised if that is no request."""
        async with self._one_at_a_time:
            try:
                return await self._take(issue, fields, label)
            finally:
                self.changed.notify()

    async def resume(self, key: str) -> None:
        """Finish what a crash or a lost answer cut short, if it got as far as the comment."""
        async with self._one_at_a_time:
            if (record := self._records.by_key[key]).pending is None:
                return
            try:
                if await self._inbox.issue(record.number) and await self._inbox.is_claimed(record.number, record.claim):
                    await self._finish(record)
                    return
            except TakenElsewhere:
                pass
            await self._records.save(record, pending=None)

    async def _take(self, issue: Issue, fields: FeatureFields, label: str) -> Made:
        key = key_of(issue.id)
        record = self._records.by_key.get(key) or IssueRecord(key=key, number=issue.number, url=issue.url)
        if row := await self._team.board.write(lambda draft: draft.keyed(digest(key))):
            return Made(row, created=False, on_board=row.id in (await self._team.board.read()).rows)
        if record.feature_id:
            raise Conflict(
                f"That issue became {record.feature_id}, which this board no longer has.", code="issue_taken"
            )
        if not (await self._inbox.is_claimed(issue.number, record.claim) and record.pending):
            if issue.state != "open":
                raise BadInput(f"{issue.url} is closed; reopen it to have it built.", code="issue_closed")
            asked = await self._inbox.as_labelled(issue.number, label) if label else issue
            record = await self._records.save(record, pending=_feature_for(asked, fields))
        return await self._finish(record)

    async def _finish(self, record: IssueRecord) -> Made:
        new, text = record.pending, taken_by(self._team)
        assert new
        await self._inbox.claim(record.number, record.claim, text)
        made = await self._team.board.write(lambda draft: create_feature(draft, new, key=record.key, ready=True))
        await self._records.save(record, pending=None, feature_id=made.row.id, shown=text)
        if made.created:
            await self._team.work_log.add_event(made.row.id, "issue", f"Taken from {record.url}.")
        return made


def taken_by(team: Team) -> str:
    return f"The protoagent team {team.name} has taken this issue."


def _feature_for(issue: Issue, fields: FeatureFields) -> NewFeature:
    """The issue gives a title and a spec, and nothing that steers the team."""
    title = one_line(issue.title).encode()[:MAX_TITLE_BYTES].decode(errors="ignore")
    spec = issue.body.replace("\r\n", "\n").replace("\0", "").strip() or title
    given = fields.model_dump(exclude_none=True) | {"title": title, "spec": spec, "source_issue": issue.url}
    return validate(NewFeature, given, "The issue cannot be a feature")
