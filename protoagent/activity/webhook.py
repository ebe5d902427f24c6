"""Sends the events that need a person's eye to `activity.webhook_url`, in order and at least once each."""

import asyncio
import logging
from itertools import count

import aiohttp

from protoagent.activity.feed import Activity, Event
from protoagent.basics.concurrency import backoff, listen
from protoagent.basics.errors import StorageError
from protoagent.basics.text import digest
from protoagent.config.settings import Settings
from protoagent.fleet.peers import ScreenedResolver

log = logging.getLogger(__name__)

KINDS = ("merged", "closed", "closed_unmerged", "reverted", "at_risk", "blocked", "needs_answer")
READER = "webhook"
TIMEOUT_S = 15
LONGEST_RETRY_S = 300
# These refuse the one event. Any other failure would hit the next event too, so the queue waits for it to pass.
REFUSED_FOR_GOOD = (400, 413, 422)


class Webhook:
    def __init__(self, feed: Activity, settings: Settings) -> None:
        self._feed = feed
        self._agent_name = settings.identity.name
        self._url = settings.activity.webhook_url

    async def open(self) -> None:
        """Place the cursor before anything is published. What happened while no webhook was set is never sent."""
        try:
            await (self._feed.cursor if self._url else self._feed.drop_cursor)(READER)
        except StorageError as error:
            log.error("%s", error.detail)

    async def run(self) -> None:
        if not self._url:
            return
        feed = self._feed
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=ScreenedResolver()), timeout=aiohttp.ClientTimeout(TIMEOUT_S)
        ) as session:
            with listen(feed.changed) as wakeup:
                while True:
                    events = await feed.after(await feed.cursor(READER), 100, KINDS)
                    for event in events:
                        await self._deliver(session, event)
                        await feed.move_cursor(READER, event.id)
                    if not events:
                        await wakeup.wait()

    async def _deliver(self, session: aiohttp.ClientSession, event: Event) -> None:
        event_id = digest(str(event.id), event.time.isoformat())
        body = {"event_id": event_id, "agent": self._agent_name, **event.model_dump(mode="json")}
        for failures in count(1):
            pause = backoff(failures, 0.5, LONGEST_RETRY_S)
            try:
                sending = session.post(self._url, json=body, headers={"Webhook-Id": event_id}, allow_redirects=False)
                async with sending as response:
                    if response.status < 300:
                        return
                    if response.status in REFUSED_FOR_GOOD:
                        log.warning("The webhook refused event %d with %d; it is skipped.", event.id, response.status)
                        return
                    problem, asked = f"answered {response.status}", response.headers.get("Retry-After", "")
                    pause = max(pause, min(float(asked), LONGEST_RETRY_S)) if asked.isdecimal() else pause
            except (aiohttp.ClientError, TimeoutError) as error:
                problem = f"did not answer ({type(error).__name__})"  # The error's own text holds the URL.
            if failures == 1:
                log.warning("The webhook %s; event %d and those after it wait, and are retried.", problem, event.id)
            await asyncio.sleep(pause)
