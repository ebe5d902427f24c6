"""Filing the follow-ups that a person approved: in rank order, and each once for ever in each tracker."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from protoagent.sdk import ProtoagentError

from ..estate.repository import Reviewed
from ..receipts import FilingReason, FilingReceipt, FilingRow
from ..result import Result
from ..stages.questions import Asked
from .channels import DeliveryChannels
from .config import FollowUpFiling
from .finished import FinishedReview
from .ledger import DeliveryLedger, Filing, held_ledger
from .ticket import Ticket
from .trackers import Destination, destination_of, reason_for


async def file_follow_ups(
    review: FinishedReview, channels: DeliveryChannels, wanted: FollowUpFiling, reviewed: Reviewed
) -> FilingReceipt:
    result = await asyncio.to_thread(_read_result, review)
    if result is None:
        return FilingReceipt(outcome="failed", reason="not_a_portfolio_result")
    if reason := _nothing_to_file(result, review.follow_up_question):
        return FilingReceipt(reason=reason)
    work = list(_approved(result, review, reviewed))
    try:
        destination = await destination_of(channels, wanted, reviewed)
    except ProtoagentError as error:
        review.progress(f"Nothing can be filed: {error.detail}")
        return FilingReceipt.of([_failed(it, error) if isinstance(it, Ticket) else it for it in work])
    rows: list[FilingRow] = []
    async with held_ledger(channels.ledgers, reviewed.identity) as ledger:
        clerk = _Clerk(review, destination, ledger)
        for it in work:
            room = sum(row.outcome == "filed" for row in rows) < wanted.max_issues
            rows.append(await clerk.file(it, room=room) if isinstance(it, Ticket) else it)
    return FilingReceipt.of(rows, destination.kind, destination.project)


def _read_result(review: FinishedReview) -> Result | None:
    """None also when another review has written into the same folder since."""
    with suppress(OSError, ValidationError):
        result = Result.model_validate_json((review.folder / "result.json").read_bytes())
        return result if result.runner.id == review.id else None
    return None


def _nothing_to_file(result: Result, gate: Asked) -> FilingReason:
    if not result.follow_ups:
        return "no_follow_ups"
    if gate.status == "expired":
        return "gate_expired"
    if gate.status not in ("answered", "declined"):
        return "gate_unresolved"
    return "" if gate.answer.get("approved") else "nothing_approved"


def _approved(result: Result, review: FinishedReview, reviewed: Reviewed) -> Iterator[Ticket | FilingRow]:
    """Only the recorded answer says what was approved, by whom and with what note. A row's own flags say nothing."""
    gate, seen = review.follow_up_question, set[str]()
    approved, notes = gate.answer["approved"], gate.answer.get("notes", {})
    findings = {(it.project, it.id): it for it in review.findings}
    for row in sorted((it for it in result.follow_ups if it.id in approved), key=lambda it: it.rank):
        if row.id in seen:
            yield FilingRow(id=row.id, outcome="not_filed", reason="duplicate_follow_up")
        elif not row.title.strip():
            yield FilingRow(id=row.id, outcome="not_filed", reason="invalid_row")
        else:
            finding, repository = findings.get((row.project, row.finding_id or "")), reviewed.url or review.pinned.name
            note = notes.get(row.id, "")
            yield Ticket(row, finding, repository, reviewed.identity, result.git.commit, gate.answered_by, note)
        seen.add(row.id)
    yield from (FilingRow(id=it, outcome="not_filed", reason="invalid_row") for it in approved if it not in seen)


def _failed(ticket: Ticket, error: ProtoagentError) -> FilingRow:
    return FilingRow(id=ticket.follow_up.id, outcome="failed", reason=reason_for(error))


@dataclass(frozen=True)
class _Clerk:
    review: FinishedReview
    destination: Destination
    ledger: DeliveryLedger

    async def file(self, ticket: Ticket, *, room: bool) -> FilingRow:
        follow_up = ticket.follow_up.id
        filing = (await self.ledger.read()).filed.get(self.destination.key, {}).get(follow_up)
        if filing and self._is_settled(filing):
            is_new = not self.review.is_repeat  # A run that a crash interrupted reports all that it filed.
        else:
            if not room:
                return FilingRow(id=follow_up, outcome="not_filed", reason="limit_reached")
            try:
                filing = await self._send(ticket, tried=filing is not None and filing.run == self.review.id)
            except ProtoagentError as error:
                self.review.progress(f"Could not file {follow_up}: {error.detail}")
                return _failed(ticket, error)
            is_new = True
        if is_new and filing.run == self.review.id:
            return FilingRow(id=follow_up, outcome="filed", issue=filing.issue)
        return FilingRow(id=follow_up, outcome="already_filed", reason="already_filed", issue=filing.issue)

    def _is_settled(self, filing: Filing) -> bool:
        return filing.issue is not None and (bool(filing.run) or filing.is_verified or self.destination.kind != "board")

    async def _send(self, ticket: Ticket, *, tried: bool) -> Filing:
        """If this run `tried` before a crash, an issue that is there already is its own."""
        await self._record(ticket, Filing(issue=None, run=self.review.id))
        issue, created = await self.destination.file(ticket)
        filing = Filing(issue=issue, run=self.review.id if created or tried else "", is_verified=True)
        await self._record(ticket, filing)
        return filing

    async def _record(self, ticket: Ticket, filing: Filing) -> None:
        entry = {ticket.follow_up.id: filing}
        await self.ledger.record(lambda stored: stored.filed.setdefault(self.destination.key, {}).update(entry))
