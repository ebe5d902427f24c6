"""What has happened since the reader last looked at the overview. The browser remembers when that was."""

from dataclasses import dataclass
from datetime import datetime

from protoagent.sdk import Activity, Model, Query, Since, utc_now, validate

from ...reports.morning import DEFAULT_SINCE

# The kinds of event that are counted by name, in the order in which they are shown.
NEWS = {
    "merged": "merged",
    "offered": "offered",
    "blocked": "blocked",
    "reverted": "reverted",
    "at_risk": "built on a reverted merge",
    "closed": "closed by hand",
    "closed_unmerged": "closed, not merged",
    "cancelled": "cancelled",
    "released": "released from hold",
    "new": "new",
    "needs_answer": "asked",
    "unreachable": "became unreachable",
    "job_failed": "failed on schedule",
}


class _Asked(Model):
    since: Since


@dataclass(frozen=True)
class LastLook:
    since: datetime
    now: datetime
    news: list[tuple[str, int, str]]
    """Each kind of event that there was, with its count and its wording."""
    incomplete: bool
    """The feed no longer reaches back that far."""


async def last_look(activity: Activity, query: Query) -> LastLook:
    now = utc_now()
    since = validate(_Asked, {"since": query.get("since") or DEFAULT_SINCE}, "The address").since
    last_seen, (oldest, _) = await activity.last_before(since), await activity.span()
    counts = await activity.counts_after(last_seen)
    news = [(kind, counts[kind], wording) for kind, wording in NEWS.items() if kind in counts]
    if others := sum(count for kind, count in counts.items() if kind not in NEWS):
        news.append(("", others, "other"))
    return LastLook(since, now, news, incomplete=not last_seen and oldest > 1)
