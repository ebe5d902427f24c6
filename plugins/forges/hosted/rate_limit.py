"""When a site may be asked again: what it has said of its limits, and the limits that it only documents."""

import math
import time
from collections import deque
from dataclasses import dataclass

import httpx

from protoagent.sdk import PeerError, backoff

from ..sites import SiteLimits

LONGEST_SLEEP_S = 10
FIRST_BACKOFF_S = 60
HOUR_S = 3600
MINUTE_S = 61
"""With a second to spare, since the site counts a request a little later than we do."""
WRITE_POINTS = 5
POLLS_SHARE = 0.6
"""No poll starts once this much of a minute's points is used, so that the rest is there for offers and merges."""


class Window:
    """What was used in the last `span_s` seconds."""

    def __init__(self, span_s: float, most: int) -> None:
        self._span_s = span_s
        self._most = most
        self._used: deque[float] = deque(maxlen=most)

    def use(self, now: float, amount: int = 1) -> None:
        self._used.extend([now] * amount)

    def wait_s(self, now: float, amount: int = 1) -> float:
        """How long until `amount` more fit. A window with no bound has room at once."""
        over = len(self._used) + amount - self._most
        return max(self._used[over - 1] + self._span_s - now, 0) if self._most and over > 0 else 0


@dataclass(frozen=True)
class Quota:
    limit: int
    remaining: int
    reset: float

    def wait_for_poll_s(self, now: float) -> float:
        """Polls leave a tenth alone, and spread half over the hour, so that they never use it up."""
        affordable_s = (self.remaining / self.limit - 0.1) * 2 * HOUR_S
        return max(self.reset - now - max(affordable_s, 0), 0)


class RateLimit:
    def __init__(self, name: str, limits: SiteLimits) -> None:
        self._name = name
        self._until = 0.0
        self._refusals = 0
        self._quotas: dict[str, Quota] = {}
        self._points = Window(MINUTE_S, limits.points_per_minute)
        self._kept_from_polls = round(limits.points_per_minute * (1 - POLLS_SHARE))
        self._writes_in_minute = Window(MINUTE_S, limits.writes_per_minute)
        self._writes_in_hour = Window(HOUR_S + 1, limits.writes_per_hour)

    def wait_s(self, now: float, *, writes: bool) -> float:
        """How long to sleep before a request. During a long limit it fails, and the site is not asked."""
        if self._until - now > LONGEST_SLEEP_S:
            raise self.error()
        if writes and (left := self._writes_in_hour.wait_s(now)) > LONGEST_SLEEP_S:
            problem = f"{self._name}'s hourly limit on creating content is used up until {_clock_time(now + left)}."
            raise PeerError(problem, code="rate_limited")
        waits = [self._until - now, self._points.wait_s(now, WRITE_POINTS if writes else 1)]
        return max(waits + ([self._writes_in_minute.wait_s(now), self._writes_in_hour.wait_s(now)] if writes else []))

    def wait_for_poll_s(self, now: float) -> float:
        quotas = (it.wait_for_poll_s(now) for it in self._quotas.values())
        return max(self._points.wait_s(now, self._kept_from_polls), *quotas, 0)

    def note_request(self, now: float, *, writes: bool) -> None:
        self._points.use(now, WRITE_POINTS if writes else 1)
        self._writes_in_minute.use(now, writes)
        self._writes_in_hour.use(now, writes)

    def error(self) -> PeerError:
        return PeerError(f"{self._name}'s rate limit is used up until {_clock_time(self._until)}.", code="rate_limited")

    def refused(self, now: float, response: httpx.Response) -> bool:
        """Take note of an answer, and say whether it was a refusal for asking too much."""
        headers, status = response.headers, response.status_code
        limit, remaining, reset = (_number(headers, it) for it in ("limit", "remaining", "reset"))
        if limit and remaining is not None and reset and (resource := headers.get("x-ratelimit-resource")):
            self._quotas[resource] = Quota(limit, remaining, min(reset, now + HOUR_S))
        retry_after, spent_until = headers.get("retry-after", ""), reset if remaining == 0 else None
        refused = status == 429 or (status == 403 and bool(retry_after or spent_until or "rate limit" in response.text))
        if refused and retry_after.isdecimal():
            self._until = now + min(float(retry_after), HOUR_S)
        elif spent_until:
            self._until = min(max(spent_until, now + 1), now + HOUR_S)
        elif refused:
            self._until = now + backoff(self._refusals + 1, FIRST_BACKOFF_S, HOUR_S)
        self._refusals = self._refusals + 1 if refused else 0
        return refused


def _number(headers: httpx.Headers, name: str) -> int | None:
    """GitLab leaves out the `X-`."""
    value = headers.get(f"x-ratelimit-{name}") or headers.get(f"ratelimit-{name}", "")
    return int(value) if value.isdecimal() else None


def _clock_time(moment: float) -> str:
    return time.strftime("%H:%M:%S UTC", time.gmtime(math.ceil(moment)))
