"""Refuses a message that could not be stored or answered, before it has any effect."""

from a2a.server.agent_execution import RequestContext, RequestContextBuilder, SimpleRequestContextBuilder
from a2a.server.context import ServerCallContext
from a2a.server.tasks import TaskStore
from a2a.types import a2a_pb2 as pb
from a2a.utils.errors import InvalidParamsError, UnsupportedOperationError
from google.protobuf.message import DecodeError

TOO_DEEP = "The message is nested deeper than A2A's limit of about 30 objects."


class Admission(RequestContextBuilder):
    def __init__(self, tasks: TaskStore, builder: RequestContextBuilder | None) -> None:
        self._builder = builder or SimpleRequestContextBuilder()
        self._tasks = tasks

    async def build(
        self,
        context: ServerCallContext,
        params: pb.SendMessageRequest | None = None,
        task_id: str | None = None,
        context_id: str | None = None,
        task: pb.Task | None = None,
    ) -> RequestContext:
        if params:
            _check(params.message)
        # a2a-sdk would queue the message behind the task, and drop it unanswered when the task ends.
        if task_id and (named := await self._tasks.get(task_id, context)) and _is_working(named):
            raise UnsupportedOperationError("That task is still working; send the message with its contextId alone.")
        return await self._builder.build(context, params, task_id, context_id, task)


def _is_working(task: pb.Task) -> bool:
    return task.status.state == pb.TASK_STATE_WORKING


def _check(message: pb.Message) -> None:
    if not all(part.WhichOneof("content") for part in message.parts):
        raise InvalidParamsError("Each part needs one of text, data, url and raw.")
    try:
        # Protobuf builds deeper values than it reads back.
        listed = pb.ListTasksResponse(tasks=[pb.Task(history=[message])])
        pb.ListTasksResponse.FromString(listed.SerializeToString())
    except DecodeError:
        raise InvalidParamsError(TOO_DEEP) from None
