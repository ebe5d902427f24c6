"""Sends a task's events to its webhooks: in order, with retries, and never holding the task up."""

import asyncio
import logging
from collections import deque
from typing import Any

import aiohttp
from a2a.server.context import ServerCallContext
from a2a.server.tasks import PushNotificationEvent, PushNotificationSender, TaskStore
from a2a.types import a2a_pb2 as pb
from pydantic_core import to_json

from protoagent.a2a import v03
from protoagent.a2a.methods import event_json
from protoagent.a2a.push_configs import Config, PushConfigs, Webhook
from protoagent.a2a.screening import Screen
from protoagent.a2a.task_store import RUNNING_STATES
from protoagent.basics.concurrency import cancel_all
from protoagent.basics.errors import ProtoagentError

log = logging.getLogger(__name__)

RETRY_DELAYS_S = (0.5, 2, 8, 30, 120)
TIMEOUT_S = 10
BACKLOG = 100
DRAIN_S = 1


class PushSender(PushNotificationSender):
    def __init__(self, configs: PushConfigs, tasks: TaskStore, screen: Screen) -> None:
        self._configs = configs
        self._tasks = tasks
        self._screen = screen
        self._backlogs: dict[tuple[str, str], deque[tuple[bytes, bool]]] = {}
        """For each webhook, the bodies to send, and whether each tells of the task's end."""
        self._workers: set[asyncio.Task[None]] = set()
        self._session: aiohttp.ClientSession | None = None

    async def send_notification(self, task_id: str, event: PushNotificationEvent) -> None:
        for webhook in await self._configs.webhooks(task_id):
            await self._queue(task_id, webhook, event)

    async def resume(self) -> None:
        """Send the whole task to each webhook that an earlier daemon did not get to tell of its end."""
        for task, config_id in await self._configs.unsent_ends():
            for webhook in await self._configs.webhooks(task.id):
                if webhook.config.id == config_id:
                    await self._queue(task.id, webhook, task)

    async def _queue(self, task_id: str, webhook: Webhook, event: PushNotificationEvent) -> None:
        if body := await self._body(webhook, event):
            key = (task_id, webhook.config.id)
            if key not in self._backlogs:
                self._backlogs[key] = deque(maxlen=BACKLOG)
                worker = asyncio.create_task(self._work(*key), name=f"A2A push for {task_id}")
                self._workers.add(worker)
                worker.add_done_callback(self._workers.discard)
            is_end = isinstance(event, pb.Task | pb.TaskStatusUpdateEvent) and event.status.state not in RUNNING_STATES
            self._backlogs[key].append((to_json(body), is_end))

    async def close(self) -> None:
        if self._workers:
            await asyncio.wait(self._workers, timeout=DRAIN_S)
        await cancel_all(self._workers)
        if self._session:
            await self._session.close()

    async def _body(self, webhook: Webhook, event: PushNotificationEvent) -> Any:
        """A 1.0 webhook gets each event. A 0.3 one gets the whole task, when its status changes."""
        if webhook.version != "0.3":
            return event_json(event)
        if isinstance(event, pb.TaskArtifactUpdateEvent):
            return None
        task = await self._tasks.get(webhook.config.task_id, ServerCallContext())
        return v03.task_json(task) if task else None

    async def _work(self, task_id: str, config_id: str) -> None:
        backlog = self._backlogs[task_id, config_id]
        try:
            while backlog:
                body, is_end = backlog.popleft()
                if problem := await self._deliver(task_id, config_id, body):
                    log.warning("A push notification for task %s was not delivered: %s", task_id, problem)
                    while len(backlog) > 1:  # The newest says how the task stands, so it gets its own tries.
                        backlog.popleft()
                if is_end:
                    await self._configs.note_end_sent(task_id, config_id)
        except ProtoagentError as error:
            log.warning("Push notifications for task %s were dropped: %s", task_id, error.detail)
        finally:
            del self._backlogs[task_id, config_id]

    async def _deliver(self, task_id: str, config_id: str, body: bytes) -> str:
        """What went wrong, if anything. The config is read for each try, since it may be changed or deleted."""
        problem = ""
        for delay in (0, *RETRY_DELAYS_S):
            await asyncio.sleep(delay)
            configs = [it.config for it in await self._configs.webhooks(task_id) if it.config.id == config_id]
            if not configs:
                return ""
            try:
                status = await self._post(configs[0], body)
            except (aiohttp.ClientError, TimeoutError) as error:
                problem = f"the webhook could not be reached ({type(error).__name__})."
                continue
            problem = "" if status < 300 else f"the webhook answered {status}."
            if status < 500 and status not in (408, 429):
                break
        return problem

    async def _post(self, config: Config, body: bytes) -> int:
        self._screen.check_text(config.url)
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=self._screen),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_S),
        )
        headers = {"Content-Type": "application/json"}
        if config.token:
            headers["X-A2A-Notification-Token"] = config.token
        if config.authentication.credentials:
            headers["Authorization"] = f"{config.authentication.scheme or 'Bearer'} {config.authentication.credentials}"
        async with self._session.post(config.url, data=body, headers=headers, allow_redirects=False) as response:
            return response.status
