"""Keeping stopped work stopped when the file goes back in time.

The daemon notes the time in each line that it closes or blocks. A person who reopens or unblocks that line leaves the
note there. An edit of an older copy, from a git stash or a database that is behind, does not have it.
"""

from datetime import datetime

from .rows import ATTEMPT_LABEL, BLOCKED_COMMENT, HOLD_NOTE, KEY_NOTE, LONG_AGO, Record, Row, instant, noted

STOPPED_NOTE = "stopped"
REVERTED_NOTE = "reverted-merge"
LANE_LABELS = ("ready", "in-review", "blocked")
MAYBE_WITHDRAWN = (
    f"{BLOCKED_COMMENT}Its line left the board's file, by a deletion or a rollback. Unblock it to go on, or cancel it."
)


def is_under_way(row: Row) -> bool:
    """Whether a loop would build or merge it with no further word from a person."""
    wanted = row.status in ("in_progress", "hooked") or (row.status == "open" and "ready" in row.labels)
    return wanted and row.buildable and "blocked" not in row.labels


def misses_stop(theirs: Row, ours: Row) -> bool:
    """Whether `theirs` was made from a copy that is older than our closing or blocking of the issue.

    A close of a copy that is older than our building counts too, since it would hide the unmerged work.
    """
    if theirs.status == "tombstone":
        return False
    if theirs.closed and not ours.closed:
        built = ours.label_values(ATTEMPT_LABEL) and not theirs.label_values(ATTEMPT_LABEL)
        return bool(built) and theirs.close.kind == "by hand"
    if ours.closed:
        still_stopped = theirs.closed and theirs.close == ours.close
    else:
        still_stopped = "blocked" in theirs.labels or "blocked" not in ours.labels
    if still_stopped:
        return False
    if (stopped := _stopped_at(ours)) > LONG_AGO:
        return _stopped_at(theirs) < stopped
    # A line that was closed without the note still had its lane's labels taken off, so those give an old copy away.
    closed_here = ours.close.kind == "merged" or "cancelled" in ours.labels
    reopened = "cancelled" in theirs.labels or "close_reason" in theirs.record()
    return closed_here and is_under_way(theirs) and not reopened


def with_stop(theirs: Row, ours: Row) -> Record:
    """Their edit, with our labels and notes, in the lane that we left the issue in unless they closed it first."""
    mine, edited = ours.record(), theirs.record()
    ended = edited if theirs.closed and not ours.closed else mine
    record = mine | edited | {key: ended.get(key) for key in ("status", "assignee", "closed_at", "close_reason")}
    added = [it for it in edited.get("labels") or [] if str(it).strip().lower() not in LANE_LABELS]
    record["labels"] = list(dict.fromkeys([*(mine.get("labels") or []), *added]))
    notes = str(edited.get("notes") or "").splitlines()
    own = (
        f"{tag}: {value}"
        for tag in ("pr", KEY_NOTE, HOLD_NOTE, REVERTED_NOTE)
        for value in noted(mine.get("notes"), tag)
    )
    record["notes"] = "\n".join([*notes, *(line for line in own if line not in notes)])
    comments = mine.get("comments") or []
    known = [it.get("id") for it in comments]
    record["comments"] = [it for it in edited.get("comments") or [] if it.get("id") not in known] + comments
    return {key: value for key, value in record.items() if value not in (None, "", [])}


def _stopped_at(row: Row) -> datetime:
    return max(map(instant, noted(row.record().get("notes"), STOPPED_NOTE)), default=LONG_AGO)
