"""The logins whose provider is turning jobs away, so that every team on one waits for it."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import Signal, backoff

log = logging.getLogger(__name__)

LONGEST_BACKOFF_S = 900
LONGEST_WAIT = timedelta(days=8)
"""No known limit lasts more than a week, so a later reset is a mistake."""


@dataclass
class _Outage:
    reason: str = ""
    tries: int = 0
    until: datetime | None = None


class Outages:
    def __init__(self) -> None:
        self.changed = Signal()
        self._by_login: dict[str, _Outage] = {}

    def reason(self, login: str) -> str:
        """Why the last job on `login` was turned away, until the provider is seen to answer again."""
        return self._by_login[login].reason if login in self._by_login else ""

    def must_wait(self, login: str) -> bool:
        until = self._by_login[login].until if login in self._by_login else None
        return until is not None and utc_now() < until

    def report(self, login: str, reason: str, first_wait_s: float, resets_at: datetime | None = None) -> None:
        """Jobs that were running side by side and meet the same outage count as one try."""
        outage, now = self._by_login.setdefault(login, _Outage()), utc_now()
        if resets_at and now < resets_at < now + LONGEST_WAIT:
            until, next_try = resets_at, f"at {resets_at.astimezone(now.tzinfo):%Y-%m-%d %H:%M} UTC, when it resets"
        elif self.must_wait(login):
            return
        else:
            wait_s = backoff(outage.tries + 1, first_wait_s, max(first_wait_s, LONGEST_BACKOFF_S))
            until, next_try = now + timedelta(seconds=wait_s), "by itself once the provider takes it again"
        is_news = not outage.tries or (resets_at == until and until != outage.until)
        if is_news or not outage.reason:
            outage.reason = f"{reason} Work goes on {next_try}; resuming the team tries at once (`protoagent resume`)."
        if is_news:
            log.warning("%s", outage.reason)
        outage.tries, outage.until = outage.tries + 1, until
        asyncio.get_running_loop().call_later((until - now).total_seconds(), self.changed.notify)
        self.changed.notify()

    def answered(self, login: str) -> None:
        """A job has been let in. It may yet be turned away, so the backoff stays as it is."""
        if self.reason(login) and not self.must_wait(login):
            self._by_login[login].reason = ""
            self.changed.notify()

    def ended(self, login: str) -> None:
        """A job has run to its end. That proves nothing if another was turned away since it began."""
        if login in self._by_login and not self.must_wait(login):
            del self._by_login[login]
            self.changed.notify()

    def try_at_once(self) -> None:
        for outage in self._by_login.values():
            outage.until = None
        self.changed.notify()
