"""The JSON-RPC methods of A2A 1.0. A streaming one gives a generator of results."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import RequestHandler
from a2a.types import a2a_pb2 as pb
from a2a.utils.errors import InvalidParamsError
from a2a.utils.proto_utils import to_stream_response
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import DecodeError

from protoagent.a2a.admission import TOO_DEEP
from protoagent.basics.text import shorten

METHODS: dict[str, tuple[Any, str]] = {
    "SendMessage": (pb.SendMessageRequest, "on_message_send"),
    "SendStreamingMessage": (pb.SendMessageRequest, "on_message_send_stream"),
    "GetTask": (pb.GetTaskRequest, "on_get_task"),
    "ListTasks": (pb.ListTasksRequest, "on_list_tasks"),
    "CancelTask": (pb.CancelTaskRequest, "on_cancel_task"),
    "SubscribeToTask": (pb.SubscribeToTaskRequest, "on_subscribe_to_task"),
    "CreateTaskPushNotificationConfig": (pb.TaskPushNotificationConfig, "on_create_task_push_notification_config"),
    "GetTaskPushNotificationConfig": (pb.GetTaskPushNotificationConfigRequest, "on_get_task_push_notification_config"),
    "ListTaskPushNotificationConfigs": (
        pb.ListTaskPushNotificationConfigsRequest,
        "on_list_task_push_notification_configs",
    ),
    "DeleteTaskPushNotificationConfig": (
        pb.DeleteTaskPushNotificationConfigRequest,
        "on_delete_task_push_notification_config",
    ),
    "GetExtendedAgentCard": (pb.GetExtendedAgentCardRequest, "on_get_extended_agent_card"),
}
# Protobuf's JSON leaves out empty fields, even those that A2A requires.
_REQUIRED: dict[str, dict[str, Any]] = {
    "ListTasks": {"tasks": [], "nextPageToken": "", "totalSize": 0},
    "ListTaskPushNotificationConfigs": {"configs": []},
}


async def call(handler: RequestHandler, method: str, params: dict[str, Any]) -> Any:
    shape, name = METHODS[method]
    answer = getattr(handler, name)(_read_params(params, shape), ServerCallContext())
    if isinstance(answer, AsyncGenerator):
        return converted(answer, event_json)
    result = await answer
    if method == "SendMessage":
        return event_json(result)
    return _REQUIRED.get(method, {}) | ({} if result is None else MessageToDict(result))


def event_json(event: Any) -> dict[str, Any]:
    return MessageToDict(to_stream_response(event))


async def converted(events: AsyncGenerator[Any, None], convert: Callable[[Any], Any]) -> AsyncGenerator[Any, None]:
    async with aclosing(events):
        async for event in events:
            yield convert(event)


def _read_params(given: dict[str, Any], shape: Any) -> Any:
    try:
        return ParseDict(given, shape(), ignore_unknown_fields=True)
    except DecodeError:
        raise InvalidParamsError(TOO_DEEP) from None
    except (ParseError, TypeError, ValueError, OverflowError) as error:
        raise InvalidParamsError(shorten(f"Bad params: {error}", 300)) from None
