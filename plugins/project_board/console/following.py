"""How a page follows a feature's log, on a team and on its PM."""

from protoagent.sdk import Query

REFRESH_S = {"in_progress": 1, "in_review": 2}
"""By lane. A log sends no signal as it grows."""


def offset_in(query: Query) -> int:
    offset = query.get("offset", "")
    return int(offset) if offset.isdecimal() and len(offset) < 16 else 0
