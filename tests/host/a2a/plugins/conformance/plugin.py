"""The kit says what it wants of the agent by the start of each message's id."""

import asyncio

from a2a.helpers import new_data_part, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.tasks import TaskUpdater
from a2a.types import a2a_pb2 as pb

FILE = {"filename": "output.txt", "media_type": "text/plain"}
ARTIFACTS = {
    "tck-artifact-text": [new_text_part("Generated text content")],
    "tck-artifact-file-url": [pb.Part(url="https://example.com/output.txt", **FILE)],
    "tck-artifact-file": [pb.Part(raw=b"output", **FILE)],
    "tck-artifact-data": [new_data_part({"key": "value", "count": 42})],
    "tck-stream-001": [new_text_part("Stream hello from TCK")],
    "tck-stream-003": [new_text_part("Stream task lifecycle")],
    "tck-stream-ordering-001": [new_text_part("Ordered output")],
    "tck-stream-artifact-text": [new_text_part("Streamed text content")],
    "tck-stream-artifact-file": [pb.Part(raw=b"output", **FILE)],
    "tck-stream-artifact-chunked": [new_text_part("chunk-1 "), new_text_part("chunk-2")],
}


class Scenarios(AgentExecutor):
    async def execute(self, context, event_queue):
        asks = context.message.message_id.startswith
        if asks("tck-message-response"):
            await event_queue.enqueue_event(new_text_message("Direct message response", context_id=context.context_id))
            return
        if not context.current_task:
            task = pb.Task(id=context.task_id, context_id=context.context_id, history=[context.message])
            task.status.state = pb.TASK_STATE_SUBMITTED
            await event_queue.enqueue_event(task)
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.start_work()
        chunks = next((parts for start, parts in ARTIFACTS.items() if asks(start)), [])
        for number, part in enumerate(chunks):
            await task.add_artifact([part], "output", append=number > 0, last_chunk=number == len(chunks) - 1)
        if asks("test-resubscribe-message-id"):
            await asyncio.sleep(4)
        if asks("tck-input-required"):
            await task.requires_input()
        elif asks("tck-reject-task"):
            await task.reject(task.new_agent_message([new_text_part("rejected")]))
        else:
            await task.complete(task.new_agent_message([new_text_part("Hello from TCK")]))

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def register(registry):
    registry.register_executor(Scenarios())
