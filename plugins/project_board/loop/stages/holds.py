"""What keeps an open offer from merging, in words for its status."""

from protoagent.sdk import listed

from ....forges.api import RESOLVE
from ...board import transitions
from ...board.beads.rows import Row
from ...board.holds import held_by_pm
from ...board.lanes import lane_of, why_waiting
from ...board.view import View
from ...recipes.store import UNCONFIRMED
from ...records.work import Work
from .. import texts
from ..build import Build, files_named_by

HOLD_LABEL = "merge-hold"
_LEFT_QUEUE = "It left the merge queue without merging; the forge shows why. Ask for its merge to queue it again."
_COMMENT = f"A comment is unresolved. Resolve its thread or, if it has none, reply {RESOLVE}."


def objection(view: View, row: Row, build: Build, *, automatic: bool) -> str:
    """Why an open offer may not merge now; empty if it may."""
    return (
        own_objection(view, row, build, automatic=automatic)
        or _forges_objection(build.work, automatic=automatic)
        or (_why_not_its_turn(view, build) if automatic else "")
    )


def own_objection(view: View, row: Row, build: Build, *, automatic: bool) -> str:
    """The part that the forge knows nothing of."""
    work, offer = build.work, build.work.offer
    assert offer
    if row.holds:
        return held_by_pm(row)
    if automatic and (reason := _why_person_must_merge(row, work)):
        return reason
    if automatic and build.recipe and row.id not in build.team.recipes.confirmed:
        return UNCONFIRMED
    if build.recipe and build.recipe.verified_first and transitions.verdict_on(row, offer.head) != "passed":
        return "The gates of the repositories that use it have not passed against it yet."
    if work.built_from not in ("", texts.spec_digest(row)):
        return "Its spec has changed since it was built."
    return why_waiting(view.rows, view.waiting[row.id]) if row.id in view.waiting else ""


def _forges_objection(work: Work, *, automatic: bool) -> str:
    """A branch that is behind is no objection, since the merge step brings it up to date."""
    offer = work.offer
    assert offer
    if offer.checks == "failed":
        return "Its checks failed."
    if kinds := {it.kind for it in offer.requested_changes}:
        return "A reviewer's request for changes still stands." if "changes" in kinds else _COMMENT
    if offer.hold and offer.hold.kind != "behind" and (automatic or offer.hold.kind != "refused"):
        return offer.hold.text
    if offer.checks == "pending":
        return "Its checks are still running, or may yet start."
    return _LEFT_QUEUE if automatic and work.queued == offer.head else ""


def what_holds_a_persons_merge(work: Work) -> str:
    """For the status of an offer that a person is to merge."""
    if work.offer is None:
        return ""
    return _forges_objection(work, automatic=True) or (work.offer.hold.text if work.offer.hold else "")


def needs_person(row: Row, work: Work) -> bool:
    """Whether the offer will not merge by itself, however long it waits."""
    offer = work.offer
    assert offer
    held_by_forge = offer.hold.needs_person if offer.hold else work.queued == offer.head and offer.checks != "pending"
    return bool(held_by_forge or offer.requested_changes or _why_person_must_merge(row, work))


def is_behind(work: Work) -> bool:
    return bool(work.offer and work.offer.hold and work.offer.hold.kind == "behind")


def _why_not_its_turn(view: View, build: Build) -> str:
    """The next merge puts every other branch behind again, so bringing several up to date would waste their CI."""
    for other in build.team.work_log.work.values() if is_behind(build.work) else ():
        row, offer = view.rows.get(other.feature_id), other.offer
        is_updated = other is not build.work and other.caught_up and other.caught_up == other.head
        is_being_checked = offer and (other.stage != "offered" or offer.checks == "pending")
        if is_updated and is_being_checked and row and lane_of(row) == "in_review" and not needs_person(row, other):
            return f"Its branch is brought up to date once the checks of {row.id} are over."
    return ""


def _why_person_must_merge(row: Row, work: Work) -> str:
    """What a recipe's command alone has changed is the user's own doing, so protected files do not hold it."""
    if HOLD_LABEL in row.labels:
        return f"It has the label {HOLD_LABEL}."
    if work.coded and work.offer and work.screened and work.screened.head == work.offer.head:
        named = files_named_by(row)
        if unnamed := [f"{path} {why}" for path, why in work.screened.protected.items() if path not in named]:
            return f"It waits for a person to merge it, because {listed(unnamed, limit=5)}."
    return ""
