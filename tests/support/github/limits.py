"""GitHub's limits on one account, as its guide to rate limits states them."""

import time
from dataclasses import dataclass

from tests.support.github.routing import refusal

HOURLY, POINTS_A_MINUTE, WRITES_A_MINUTE, WRITES_AN_HOUR = 5000, 900, 80, 500


@dataclass
class Use:
    at: float
    resource: str
    writes: bool
    counted: bool = True
    """A 304 is free of the hourly limit. The guide exempts it from no other, so it costs its point."""

    @property
    def points(self):
        return 5 if self.writes else 1


class Limits:
    def __init__(self):
        self.uses, self.refused = [], 0
        self.remaining = {"core": HOURLY, "graphql": HOURLY}
        self.reset = int(time.time()) + 3600

    def apply(self, use, handle):
        """What `handle()` answers, or the refusal, with the headers that say what is left."""
        if use.at >= self.reset:
            self.remaining, self.reset = dict.fromkeys(self.remaining, HOURLY), int(use.at) + 3600
        if answer := self._refusal(use):
            self.refused += 1
        else:
            answer = handle()
            use.counted = answer.status != 304
            self.remaining[use.resource] -= use.counted
            self.uses.append(use)
        left = {"Limit": HOURLY, "Remaining": self.remaining[use.resource], "Reset": self.reset}
        answer.headers = {f"X-RateLimit-{key}": it for key, it in (left | {"Resource": use.resource}).items()} | (
            answer.headers or {}
        )
        return answer

    def _refusal(self, use):
        if not self.remaining[use.resource]:
            return refusal(403, "API rate limit exceeded for user ID 1.")
        minute = [use, *(it for it in self.uses[-POINTS_A_MINUTE:] if it.at > use.at - 60)]
        too_many_writes = use.writes and (
            sum(it.writes for it in minute) > WRITES_A_MINUTE
            or sum(it.writes for it in self.uses if it.at > use.at - 3600) >= WRITES_AN_HOUR
        )
        if too_many_writes or sum(it.points for it in minute) > POINTS_A_MINUTE:
            return refusal(403, "You have exceeded a secondary rate limit.")
        return None
