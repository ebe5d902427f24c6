"""A2A 0.3, through a2a-sdk's conversions. Its models are heavy, so this loads when a 0.3 caller first comes."""

from collections.abc import AsyncGenerator
from typing import Any

from a2a.compat.v0_3 import conversions, types
from a2a.compat.v0_3.request_handler import RequestHandler03
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import RequestHandler
from a2a.types import a2a_pb2 as pb
from a2a.utils.errors import InvalidParamsError
from google.protobuf.json_format import ParseError
from google.protobuf.message import DecodeError
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from protoagent.a2a.admission import TOO_DEEP
from protoagent.a2a.methods import converted
from protoagent.basics.errors import BadInput
from protoagent.basics.models import validate
from protoagent.basics.text import shorten

_PUSH = "tasks/pushNotificationConfig"
METHODS: dict[str, tuple[type[BaseModel], str]] = {
    "message/send": (types.SendMessageRequest, "on_message_send"),
    "message/stream": (types.SendStreamingMessageRequest, "on_message_send_stream"),
    "tasks/get": (types.GetTaskRequest, "on_get_task"),
    "tasks/cancel": (types.CancelTaskRequest, "on_cancel_task"),
    "tasks/resubscribe": (types.TaskResubscriptionRequest, "on_subscribe_to_task"),
    f"{_PUSH}/set": (types.SetTaskPushNotificationConfigRequest, "on_create_task_push_notification_config"),
    f"{_PUSH}/get": (types.GetTaskPushNotificationConfigRequest, "on_get_task_push_notification_config"),
    f"{_PUSH}/list": (types.ListTaskPushNotificationConfigRequest, "on_list_task_push_notification_configs"),
    f"{_PUSH}/delete": (types.DeleteTaskPushNotificationConfigRequest, "on_delete_task_push_notification_config"),
    "agent/getAuthenticatedExtendedCard": (types.GetAuthenticatedExtendedCardRequest, "on_get_extended_agent_card"),
}
# The SDK converts a request as it handles it, so values that protobuf cannot hold show up only then.
_UNCONVERTIBLE = (ParseError, ValueError, OverflowError)


async def call(handler: RequestHandler, method: str, params: dict[str, Any]) -> Any:
    shape, name = METHODS[method]
    try:
        request = validate(shape, {"id": 0, "params": params}, "Bad request")
        answer = getattr(RequestHandler03(handler), name)(request, ServerCallContext(state={"version": "0.3"}))
        if not isinstance(answer, AsyncGenerator):
            return _json(await answer)
        if isinstance(request, types.SendStreamingMessageRequest):
            conversions.to_core_send_message_request(types.SendMessageRequest(id=0, params=request.params))
        return converted(answer, lambda response: _json(response.result))
    except BadInput as error:
        raise InvalidParamsError(error.detail) from None
    except DecodeError:
        raise InvalidParamsError(TOO_DEEP) from None
    except _UNCONVERTIBLE as error:
        raise InvalidParamsError(shorten(f"Bad params: {error}", 300)) from None


def card_json(card: pb.AgentCard) -> Any:
    return _json(conversions.to_compat_agent_card(card))


def task_json(task: pb.Task) -> Any:
    return _json(conversions.to_compat_task(task))


def _json(value: Any) -> Any:
    return to_jsonable_python(value, by_alias=True, exclude_none=True)
