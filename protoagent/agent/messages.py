"""The steps of a turn, as they are stored and as a gateway is shown them."""

import json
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
    echo: dict[str, Any] = omitted_if_empty(default={})
    """As a message's `echo`."""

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
        function = {"name": self.name, "arguments": arguments}
        return {"id": self.id, "type": "function", "function": function, **self.echo}


class Message(Model):
    """One message of a conversation with a model."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    calls: list[ToolCall] = omitted_if_empty(default=[])
    call_id: str = omitted_if_empty(default="")
    failed: bool = omitted_if_empty(default=False)
    """A tool's result is an error, or the gateway cut the model's reply short."""
    usage: Usage | None = omitted_if_empty(default=None)
    echo: dict[str, Any] = omitted_if_empty(default={})
    """Fields of the model's reply that its gateway wants back as they came, such as signed reasoning."""
    echo_to: str = omitted_if_empty(default="")
    """The fingerprint of that gateway and model. Any other may refuse those fields."""

    @property
    def size(self) -> int:
        echoes = [it for it in (self.echo, *(call.echo for call in self.calls)) if it]
        texts = [self.text, *(it.name + it.arguments for it in self.calls), *map(json.dumps, echoes)]
        return sum(len(text.encode()) for text in texts)

    def without_echo(self) -> "Message":
        if not self.echo_to:
            return self
        calls = [call.model_copy(update={"echo": {}}) for call in self.calls]
        return self.model_copy(update={"calls": calls, "echo": {}, "echo_to": ""})

    def on_the_wire(self) -> dict[str, Any]:
        wire: dict[str, Any] = {"role": self.role, "content": self.text, **self.echo}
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
