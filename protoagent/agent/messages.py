"""The steps of a turn, as they are stored and as a gateway is shown them."""

from collections.abc import Sequence
from typing import Any, Literal

from protoagent.agent.usage import Usage
from protoagent.basics.errors import BadInput
from protoagent.basics.models import Model, omitted_if_empty
from protoagent.basics.parsing import parse_json


class ToolCall(Model):
    id: str = ""
    name: str = ""
    arguments: str = ""
    """As the model wrote them, so perhaps not JSON."""

    def parsed(self) -> dict[str, Any]:
        value = parse_json(self.arguments.strip().encode() or b"{}", "The arguments' text")
        if not isinstance(value, dict):
            raise BadInput("The arguments must be a JSON object.")
        return value

    def on_the_wire(self) -> dict[str, Any]:
        """Gateways refuse a whole conversation in which one call's arguments are not a JSON object."""
        try:
            arguments = self.arguments if self.parsed() else "{}"
        except BadInput:
            arguments = "{}"
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": arguments}}


class Message(Model):
    """One message of a conversation with a model."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    calls: list[ToolCall] = omitted_if_empty(default=[])
    call_id: str = omitted_if_empty(default="")
    failed: bool = omitted_if_empty(default=False)
    """A tool's result is an error, or the gateway cut the model's reply short."""
    usage: Usage | None = omitted_if_empty(default=None)

    @property
    def size(self) -> int:
        return len(self.text.encode()) + sum(len(it.name) + len(it.arguments.encode()) for it in self.calls)

    def on_the_wire(self) -> dict[str, Any]:
        wire: dict[str, Any] = {"role": self.role, "content": self.text}
        if self.calls:
            wire |= {"content": self.text or None, "tool_calls": [call.on_the_wire() for call in self.calls]}
        if self.call_id:
            wire["tool_call_id"] = self.call_id
        return wire


def unanswered(turn: Sequence[Message]) -> list[ToolCall]:
    """The calls of the turn's last step that have no result yet. Calls run, and are answered, in order."""
    for answered, message in enumerate(reversed(turn)):
        if message.role != "tool":
            return message.calls[answered:]
    return []
