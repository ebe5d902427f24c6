"""What a turn tells its caller while it runs, and how it ends."""

from collections.abc import Awaitable, Callable
from typing import Literal

from protoagent.agent.usage import Usage
from protoagent.basics.models import Model


class TextStreamed(Model):
    type: Literal["text"] = "text"
    text: str


class ToolCalled(Model):
    type: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    arguments: str


class ToolAnswered(Model):
    type: Literal["tool_result"] = "tool_result"
    id: str
    name: str
    text: str
    failed: bool


class Retrying(Model):
    """The gateway failed and is asked again. Text streamed since the last event of another type is void."""

    type: Literal["retry"] = "retry"
    detail: str
    wait_s: float


TurnEvent = TextStreamed | ToolCalled | ToolAnswered | Retrying
OnEvent = Callable[[TurnEvent], Awaitable[None]]
Stop = Literal["answered", "length", "max_steps", "ceiling"]


class TurnResult(Model):
    text: str
    """The model's last reply, or a sentence that says which limit ended the turn."""
    stop: Stop
    steps: int
    usage: Usage


async def ignore(_: TurnEvent) -> None:
    """For a caller that wants only the result."""
