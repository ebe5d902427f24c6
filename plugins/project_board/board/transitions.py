"""Moving a feature between lanes. Each runs under the file's lock, so its check and its change are one step."""

from typing import Literal, get_args

from protoagent.sdk import BadInput

from .beads import close_reasons
from .beads.draft import Draft, Issue
from .beads.rows import ATTEMPT_LABEL, BLOCKED_COMMENT, Row, noted
from .beads.stops import LANE_LABELS, REVERTED_NOTE, STOPPED_NOTE
from .holds import hold_on
from .lanes import ending_of, lane_of, waits
from .view import attempts_of
from .wire import LaneName, in_words

Resume = Literal["continue", "changes", "fresh", "as_is", "redo"]
"""How a feature that was sent back to ready is to be taken up."""
RESUME_NOTE = "resume"
VERDICT_NOTE = "verdict"
BROKE_COMMENT = "broke: "
KEPT_ATTEMPTS = 20
UNFINISHED: tuple[LaneName, ...] = ("backlog", "ready", "in_progress", "in_review", "blocked")

_CANCELLED_LABELS = ("cancelled", "canceled")


def make_ready(draft: Draft, feature_id: str) -> None:
    row = _in_lane(draft, feature_id, ("backlog", "ready"), "readied")
    _check_buildable(row)
    with draft.edit(feature_id) as issue:
        issue.set(status="open", defer_until=None)
        issue.label(add=["ready"], drop=["in-review", *_CANCELLED_LABELS])


def requeue(draft: Draft, feature_id: str, findings: str = "", how: Resume = "continue") -> None:
    _check_buildable(_in_lane(draft, feature_id, UNFINISHED, "requeued"))
    with draft.edit(feature_id) as issue:
        _to_ready(issue)
        issue.note(RESUME_NOTE, [] if how == "continue" else [how])
        issue.note(VERDICT_NOTE, [])
        if findings:
            issue.comment(f"findings: {findings}")


def request_changes(draft: Draft, feature_id: str, comment: str) -> None:
    if (lane := lane_of(draft.feature(feature_id))) != "in_review":
        mend = "; edit its spec, or retry it with a comment" if lane in UNFINISHED else ""
        raise BadInput(f"{feature_id} is {in_words(lane)}, so it has no offer to send back{mend}.", code="wrong_lane")
    requeue(draft, feature_id, comment, "changes")


def record_verdict(draft: Draft, feature_id: str, commit: str, failure: str) -> None:
    with draft.edit(feature_id) as issue:
        issue.note(VERDICT_NOTE, [f"{commit} {'failed' if failure else 'passed'}"])
        if failure:
            issue.comment(BROKE_COMMENT + failure)


def verdict_on(row: Row, commit: str) -> Literal["passed", "failed"] | None:
    notes = noted(row.record().get("notes"), VERDICT_NOTE)
    return "passed" if f"{commit} passed" in notes else "failed" if f"{commit} failed" in notes else None


def how_to_resume(row: Row) -> Resume:
    asked = noted(row.record().get("notes"), RESUME_NOTE)
    return next((it for it in get_args(Resume) if it in asked), "continue")


def block(draft: Draft, feature_id: str, reason: str, *, back_to_ready: bool = False) -> None:
    """Blocked is a flag over the lane, which unblocking shows again."""
    _in_lane(draft, feature_id, UNFINISHED, "blocked")
    with draft.edit(feature_id) as issue:
        if back_to_ready:
            _to_ready(issue)
        issue.label(add=["blocked"])
        issue.note(STOPPED_NOTE, [issue.timestamp])
        issue.comment(BLOCKED_COMMENT + (reason.strip() or "Blocked by hand; unblock it to go on."))


def unblock(draft: Draft, feature_id: str) -> None:
    row = _in_lane(draft, feature_id, UNFINISHED, "unblocked")
    with draft.edit(feature_id) as issue:
        issue.label(drop=["blocked"])
        if row.status == "blocked":
            issue.set(status="open")


def cancel(draft: Draft, feature_id: str, reason: str) -> None:
    row = _in_lane(draft, feature_id, (*UNFINISHED, "cancelled"), "cancelled")
    if not row.closed:
        with draft.edit(feature_id) as issue:
            _close(issue, f"cancelled: {reason}" if reason else "cancelled")
            issue.label(add=["cancelled"])


def delete(draft: Draft, feature_id: str, reason: str) -> None:
    """Leave a tombstone. br takes a removed line for no change at all."""
    row = _in_lane(draft, feature_id, (*UNFINISHED, "cancelled"), "deleted")
    with draft.edit(feature_id) as issue:
        issue.set(status="tombstone", deleted_at=issue.timestamp, deleted_by="protoagent", delete_reason=reason)
        issue.set(original_type=row.issue_type)
        issue.note(STOPPED_NOTE, [issue.timestamp])


def claim(draft: Draft, feature_id: str, assignee: str, how: Resume = "continue") -> bool:
    """Take a ready feature. False if it has stopped being one since the caller looked."""
    row = draft.rows.get(feature_id)
    if not row or not row.is_feature or not row.buildable or lane_of(row) != "ready":
        return False
    if how_to_resume(row) != how:
        return False
    hold = hold_on(draft.rows, row)
    if (hold and hold.until > draft.now) or (row.edges and feature_id in waits(draft.rows)):
        return False
    with draft.edit(feature_id) as issue:
        issue.set(status="in_progress", assignee=assignee)
        issue.label(drop=LANE_LABELS)
        issue.note(RESUME_NOTE, [])
    return True


def count_attempt(draft: Draft, feature_id: str) -> None:
    earlier = attempts_of(draft.feature(feature_id))
    kept = [f"{ATTEMPT_LABEL}{number}" for number in (*earlier, max(earlier, default=0) + 1)][-KEPT_ATTEMPTS:]
    with draft.edit(feature_id) as issue:
        issue.label(add=kept, drop=lambda label: label.startswith(ATTEMPT_LABEL) and label not in kept)


def send_to_review(draft: Draft, feature_id: str, pr_url: str) -> None:
    if lane_of(draft.feature(feature_id)) == "in_progress":
        with draft.edit(feature_id) as issue:
            issue.label(add=["in-review"])
            _link_pull_request(draft, issue, pr_url)


def take_back_from_review(draft: Draft, feature_id: str, assignee: str) -> None:
    if lane_of(draft.feature(feature_id)) == "in_review":
        with draft.edit(feature_id) as issue:
            issue.set(status="in_progress", assignee=assignee)
            issue.label(drop=["in-review"])


def mark_merged(draft: Draft, feature_id: str, pr_url: str, commit: str) -> None:
    """A close by hand becomes a merge too. A cancelled feature stays so, and so does the revert of this very merge."""
    row = draft.feature(feature_id)
    if lane_of(row) == "cancelled" or ending_of(row) == "merged":
        return
    if row.closed and (commit or "unknown") in noted(row.record().get("notes"), REVERTED_NOTE):
        return
    with draft.edit(feature_id) as issue:
        _close(issue, close_reasons.merged(pr_url, commit))
        issue.label(drop=_CANCELLED_LABELS)
        _link_pull_request(draft, issue, pr_url)


def mark_reverted(draft: Draft, feature_id: str, commit: str) -> None:
    """`commit` undid the feature's merge; it is empty if the base was reset. Only a merged feature is changed."""
    row = draft.feature(feature_id)
    if ending_of(row) == "merged":
        with draft.edit(feature_id) as issue:
            issue.set(close_reason=close_reasons.reverted(issue.record["close_reason"], commit))
            issue.note(REVERTED_NOTE, [row.merge_commit or "unknown"])


def mark_restored(draft: Draft, feature_id: str) -> None:
    """The revert was itself undone. Only a reverted feature is changed."""
    if ending_of(draft.feature(feature_id)) == "reverted":
        with draft.edit(feature_id) as issue:
            issue.set(close_reason=close_reasons.restored(issue.record["close_reason"]))
            issue.note(REVERTED_NOTE, [])


def confirm_done(draft: Draft, feature_id: str, reason: str) -> None:
    """Record that nothing needs to merge, which releases dependents. One that releases them already is left as it is.

    It also closes an unfinished feature, so a caller that is not a person checks `ending_of` in the same write.
    """
    row = _in_lane(draft, feature_id, (*UNFINISHED, "done"), "marked done")
    if ending_of(row) not in ("merged", "closed"):
        with draft.edit(feature_id) as issue:
            _close(issue, ": ".join(filter(None, (close_reasons.MARKED_DONE, reason.strip()))))
            issue.label(drop=_CANCELLED_LABELS)


def _in_lane(draft: Draft, feature_id: str, lanes: tuple[LaneName, ...], verb: str) -> Row:
    row = draft.feature(feature_id)
    if (lane := lane_of(row)) not in lanes:
        state = "has merged" if ending_of(row) == "merged" else f"is {in_words(lane)}"
        raise BadInput(f"{feature_id} {state}, so it cannot be {verb}.", code="wrong_lane")
    return row


def _check_buildable(row: Row) -> None:
    if not row.buildable:
        raise BadInput(
            f"{row.id} is an epic or is pinned, and is never built; ready its features.", code="not_buildable"
        )
    if not row.has_spec:
        raise BadInput(f"{row.id} has no spec; give it one first.", code="no_spec")


def _to_ready(issue: Issue) -> None:
    issue.set(status="open", assignee=None)
    issue.label(add=["ready"], drop=["in-review", "blocked", *_CANCELLED_LABELS])


def _close(issue: Issue, reason: str) -> None:
    if earlier := issue.record.get("close_reason"):
        issue.comment(f"It had been closed with the reason: {earlier}")
    issue.set(status="closed", closed_at=issue.timestamp, close_reason=reason)
    issue.label(drop=LANE_LABELS)
    issue.note(STOPPED_NOTE, [issue.timestamp])


def _link_pull_request(draft: Draft, issue: Issue, url: str) -> None:
    """external_ref must be short and unique, and may already hold a tracker's id; the notes are the other place."""
    if not url or url == draft.feature(issue.record["id"]).pr_url:
        return
    issue.note("pr", [url])
    if not issue.record.get("external_ref") and len(url.encode()) <= 200 and url.split() == [url]:
        taken = any(row.pr_url == url for row in draft.rows.values())
        issue.set(external_ref=None if taken else url)
