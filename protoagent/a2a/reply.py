"""One message's answer, as task events."""

import asyncio
import uuid

from a2a.helpers import new_data_part, new_text_part
from a2a.server.agent_execution import RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import a2a_pb2 as pb

from protoagent.basics.concurrency import cancel_all
from protoagent.basics.redaction import redact
from protoagent.tools.skills import SkillReply

BATCH_S = 0.1
REFUSAL_GRACE_S = 1


class TaskReply:
    """Every event saves the whole task, so chunks go out in batches, and an unstreamed answer is one event."""

    def __init__(self, context: RequestContext, queue: EventQueue) -> None:
        self.opened = False
        self._context = context
        self._queue = queue
        self._updater = TaskUpdater(queue, context.task_id or "", context.context_id or "")
        self._artifact_id = str(uuid.uuid4())
        self._unsent: list[str] = []
        self._appending = False
        self._timer: asyncio.Task[None] | None = None
        self._opener: asyncio.Task[None] | None = None

    async def open(self) -> None:
        if not self.opened:
            self.opened = True
            await self._queue.enqueue_event(self._task(pb.TASK_STATE_WORKING))

    def open_soon(self) -> None:
        """For a caller that asked not to wait. A prompt refusal still reaches it as an error."""

        async def wait_and_open() -> None:
            await asyncio.sleep(REFUSAL_GRACE_S)
            await self.open()

        self._opener = asyncio.create_task(wait_and_open(), name="A2A reply opener")

    async def text(self, chunk: str) -> None:
        if chunk:
            await self.open()
            self._unsent.append(chunk)
            if not self._timer or self._timer.done():
                self._timer = asyncio.create_task(self._send_batches(), name="A2A reply batches")

    async def note(self, progress: str) -> None:
        await self.open()
        await self._flush()
        await self._updater.start_work(self._message(progress))

    async def finish(self, reply: SkillReply) -> None:
        parts = [new_text_part(reply.text), *([new_data_part(dict(reply.data))] if reply.data else [])]
        await self.close()
        if self.opened:
            await self._updater.add_artifact(parts, self._artifact_id, append=False, last_chunk=True)
            await self._updater.complete()
        else:
            task = self._task(pb.TASK_STATE_COMPLETED)
            task.artifacts.add(artifact_id=self._artifact_id, parts=parts)
            await self._queue.enqueue_event(task)

    async def fail(self, why: str, code: str) -> None:
        await self.close()
        await self._flush()
        message = self._message(why)
        message.metadata["code"] = code
        await self._updater.failed(message)

    async def close(self) -> None:
        await cancel_all(it for it in (self._timer, self._opener) if it)

    async def _send_batches(self) -> None:
        while self._unsent:
            await self._flush()
            await asyncio.sleep(BATCH_S)

    async def _flush(self) -> None:
        if self._unsent:
            text, self._unsent = "".join(self._unsent), []
            append, self._appending = self._appending, True
            await self._updater.add_artifact([new_text_part(text)], self._artifact_id, append=append)

    def _message(self, text: str) -> pb.Message:
        return self._updater.new_agent_message([new_text_part(redact(text))])

    def _task(self, state: pb.TaskState) -> pb.Task:
        assert self._context.message
        task = pb.Task(
            id=self._context.task_id,
            context_id=self._context.context_id,
            status=pb.TaskStatus(state=state),
            history=[self._context.message],
        )
        task.status.timestamp.GetCurrentTime()
        return task
