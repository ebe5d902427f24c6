"""Looking for issues that have the opt-in label."""

import asyncio
import logging
import time
from dataclasses import dataclass
from datetime import datetime

from protoagent.sdk import BadInput, Model, PeerError, ProtoagentError, listed

from ...forges.api import Issue, IssueInbox, NotAsked, TakenElsewhere
from ..board.board import Board
from ..board.creation import FeatureFields
from .taking import Taker

log = logging.getLogger(__name__)

SETTLE_S = 3
"""A forge's times are whole seconds and its events can lag, so a verdict that came sooner is reached once more."""
MOST_NAMED = 5


class Taken(Model):
    issue: str
    feature: str


class PassedOver(Model):
    issue: str
    reason: str


class Look(Model):
    taken: list[Taken] = []
    not_taken: list[PassedOver] = []


@dataclass
class _Verdict:
    """What became of an issue that is not this team's. It holds until the issue changes."""

    updated_at: datetime | None
    first_seen: float
    is_final: bool = False
    reason: str = ""


class Watcher:
    """A look with no news is one listing. Only an issue that is new or has changed is read."""

    def __init__(self, inbox: IssueInbox, taker: Taker, board: Board) -> None:
        self._inbox = inbox
        self._taker = taker
        self._board = board
        self._verdicts: dict[str, dict[str, _Verdict]] = {}
        self._looking = asyncio.Lock()

    async def look(self, label: str) -> Look:
        """What it could not do is also shown among the board's warnings, until a later look can."""
        async with self._looking:
            try:
                look = await self._look(label)
            except ProtoagentError as error:
                self._warn(label, f"Issues labelled {label} cannot be taken now: {error.detail}")
                raise
            said = [f"{it.issue} is not taken: {it.reason}" for it in look.not_taken[:MOST_NAMED]]
            if rest := [it.issue for it in look.not_taken[MOST_NAMED:]]:
                said.append(f"Nor are {listed(rest, MOST_NAMED)}.")
            self._warn(label, " ".join(said))
            return look

    async def _look(self, label: str) -> Look:
        look, earlier = Look(), self._verdicts.get(label.casefold(), {})
        issues = [it for it in await self._inbox.labelled(label) if not self._taker.has(it)]
        verdicts = self._verdicts[label.casefold()] = {
            it.id: known
            if (known := earlier.get(it.id)) and known.updated_at == it.updated_at
            else _Verdict(it.updated_at, time.monotonic())
            for it in issues
        }
        for issue in issues:
            if not (verdict := verdicts[issue.id]).is_final:
                await self._judge(issue, label, verdict, look)
            if verdict.reason:
                look.not_taken.append(PassedOver(issue=issue.url, reason=verdict.reason))
        return look

    async def _judge(self, issue: Issue, label: str, verdict: _Verdict, look: Look) -> None:
        has_settled = time.monotonic() - verdict.first_seen > SETTLE_S
        try:
            verdict.reason = await self._try_to_take(issue, label, look)
        except TakenElsewhere:
            verdict.reason = ""
        except PeerError as error:
            if error.peer_status not in (403, 404, 410, 422):
                raise
            verdict.reason = error.detail  # A locked or deleted issue must not hold up those after it.
            return
        verdict.is_final = has_settled

    async def _try_to_take(self, issue: Issue, label: str, look: Look) -> str:
        """Says why not."""
        try:
            made = await self._taker.take(issue, FeatureFields(), label)
        except BadInput as error:
            return error.detail
        except NotAsked as refusal:
            if refusal.labelling is None:
                return f"{refusal.detail}."
            reason = f"{refusal.detail}. Read it again, then remove the label {label} and put it back."
            await self._inbox.explain(issue.number, refusal.labelling, f"protoagent has not taken this issue: {reason}")
            return reason
        if made.created:
            log.info("%s is now %s.", issue.url, made.row.id)
            look.taken.append(Taken(issue=issue.url, feature=made.row.id))
        return ""

    def _warn(self, label: str, warning: str) -> None:
        if self._board.set_notice(f"label {label.casefold()}", warning) and warning:
            log.warning("%s", warning)
