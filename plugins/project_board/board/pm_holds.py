"""What a PM tells a feature of its blockers on other boards: that it must wait, and what they shipped.

Both are kept in the feature's own line, so they last through a restart of either side and reach any team on the board.
"""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import ValidationError

from .beads.draft import Draft, Issue
from .beads.rows import HOLD_NOTE, Row, noted
from .wire import PmHold, Shipped

SHIPPED_NOTE = "blocker"


def set_hold(draft: Draft, feature_id: str, hold: PmHold, shipped: Sequence[Shipped] | None) -> None:
    """A hold with no reason is lifted, and with no id either, so are those of every PM."""
    row = draft.feature(feature_id)
    if row.closed and hold.reason:
        return
    with draft.edit(feature_id) as issue:
        others = {key: reason for key, reason in row.holds if hold.id and key != hold.id}
        note_holds(issue, others | ({hold.id or "pm": hold.reason} if hold.reason else {}), shipped)


def note_holds(issue: Issue, reasons: dict[str, str], shipped: Sequence[Shipped] | None) -> None:
    issue.note(HOLD_NOTE, [f"{key} {reason}" for key, reason in sorted(reasons.items())])
    if shipped is not None:
        issue.note(SHIPPED_NOTE, [it.model_dump_json(exclude_defaults=True) for it in shipped])


def shipped_for(row: Row) -> list[Shipped]:
    """A line of the notes that only looks like ours is a person's."""
    found = []
    for text in noted(row.record().get("notes"), SHIPPED_NOTE):
        with suppress(ValidationError):
            found.append(Shipped.model_validate_json(text))
    return found
