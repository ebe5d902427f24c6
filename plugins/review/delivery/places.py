"""Every place where a review's follow-ups have been filed. Its result has room only for the latest."""

from dataclasses import dataclass

from ..estate.repository import Reviewed
from ..receipts import FiledIssue
from ..result import Result
from .channels import DeliveryChannels
from .ledger import ledger_of


@dataclass(frozen=True)
class Place:
    issue: FiledIssue
    board: str
    """Empty for a forge's issue, and for a feature whose board is no longer known."""


async def places_of(result: Result, reviewed: Reviewed, channels: DeliveryChannels) -> dict[str, list[Place]]:
    """By follow-up id."""
    filed, receipt = (await ledger_of(channels.ledgers, reviewed.identity).read()).filed, result.follow_up_filing
    last_board = receipt.project or "" if receipt and receipt.tracker == "board" else ""
    last_issues = [row.issue for row in receipt.rows] if receipt else []
    places: dict[str, list[Place]] = {}
    for follow_up in result.follow_ups:
        own = places[follow_up.id] = [
            Place(filing.issue, tracker.removeprefix("board:") if tracker.startswith("board:") else "")
            for tracker, filings in filed.items()
            if (filing := filings.get(follow_up.id)) and filing.issue and (filing.run or filing.is_verified)
        ]
        if (issue := follow_up.filed_issue) and all(it.issue != issue for it in own):  # The ledger can be lost.
            own.append(Place(issue, last_board if issue in last_issues else ""))
    return places
