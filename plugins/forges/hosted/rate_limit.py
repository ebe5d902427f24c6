"""When a site may be asked again."""

import asyncio
import math
import time

import httpx

from protoagent.sdk import PeerError, backoff

LONGEST_SLEEP_S = 10
LONGEST_BACKOFF_S = 3600
FIRST_BACKOFF_S = 60
LONGEST_WAIT_S = 3600


class RateLimit:
    def __init__(self, name: str) -> None:
        self._name = name
        self._until = 0.0
        self._refusals = 0

    async def wait(self) -> None:
        """Sleep through a short limit. During a long one, fail without asking the site."""
        left = self._until - time.time()
        if left > LONGEST_SLEEP_S:
            raise self.error()
        if left > 0:
            await asyncio.sleep(left)

    def error(self) -> PeerError:
        when = time.strftime("%H:%M:%S", time.gmtime(math.ceil(self._until)))
        return PeerError(f"{self._name}'s rate limit is used up until {when} UTC.", code="rate_limited")

    def refused(self, response: httpx.Response) -> bool:
        """Take note of an answer, and say whether it was a refusal for asking too much."""
        headers, status = response.headers, response.status_code
        retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
        spent = headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal()
        refused = status == 429 or (status == 403 and bool(retry_after or spent or "rate limit" in response.text))
        if refused and retry_after.isdecimal():
            self._hold(float(retry_after))
        elif spent:
            self._hold(max(float(reset) - time.time(), 1))
        elif refused:
            self._hold(backoff(self._refusals + 1, FIRST_BACKOFF_S, LONGEST_BACKOFF_S))
        self._refusals = self._refusals + 1 if refused else 0
        return refused

    def _hold(self, seconds: float) -> None:
        self._until = time.time() + min(seconds, LONGEST_WAIT_S)
