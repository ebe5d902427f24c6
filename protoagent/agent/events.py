"""What a turn tells its caller while it runs, and how it ends."""

from collections.abc import Awaitable, Callable
from typing import Literal

from protoagent.agent.usage import Usage
from protoagent.basics.models import Model


class TextStreamed(Model):
    """A piece of the model's reply has arrived."""

    type: Literal["text"] = "text"
    text: str


class ToolCalled(Model):
    """The model has called a tool."""

    type: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    arguments: str


class ToolAnswered(Model):
    """A tool that the model called has given its result."""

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
"""Anything that happens during a turn."""
OnEvent = Callable[[TurnEvent], Awaitable[None]]
"""An async function that is told each `TurnEvent`."""
Stop = Literal["answered", "length", "max_steps", "ceiling", "stopped"]


class TurnResult(Model):
    """How a turn ended, and what it used."""

    text: str
    """The model's last reply, or a sentence that says what ended the turn."""
    stop: Stop
    steps: int
    usage: Usage


async def ignore(_: TurnEvent) -> None:
    """For a caller that wants only the result."""
