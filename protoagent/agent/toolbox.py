"""The tools of one turn: which are shown to the model, and what happens when it calls one."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import Field

from protoagent.agent.client import compact_json
from protoagent.agent.messages import Message, ToolCall
from protoagent.agent.schemas import decoded, function_schema
from protoagent.basics.callers import unattended
from protoagent.basics.errors import BadInput, explained
from protoagent.basics.models import Arguments, Model, TextList, validate
from protoagent.basics.redaction import redact
from protoagent.basics.text import did_you_mean, digest, shorten
from protoagent.tools.registry import Tool

SCHEMA_BUDGET_BYTES = 8500
LOAD_TOOLS = "load_tools"


class _Wanted(Arguments):
    names: TextList = Field(min_length=1)


class _Loaded(Model):
    loaded: list[str]


class Toolbox:
    """Schemas past the budget are held back: the model sees those tools' names, and loads the ones it wants.

    The tools that the prompt names go first, and those marked `on_demand` last.
    """

    def __init__(self, tools: Iterable[Tool], prompt: str, turn_key: str, max_result_bytes: int) -> None:
        named = set(re.findall(r"\w+", prompt))
        self._tools = {it.name: it for it in sorted(tools, key=lambda it: (it.name not in named, it.on_demand))}
        self._turn_key = turn_key
        self._max_result_bytes = max_result_bytes
        self._held_back: list[str] = []
        size = 0
        for tool in self._tools.values():
            size += len(compact_json(function_schema(tool)).encode())
            if size > SCHEMA_BUDGET_BYTES:
                self._held_back.append(tool.name)
        if self._held_back:
            description = f"Get more tools before calling them: {', '.join(self._held_back)}."
            self._tools[LOAD_TOOLS] = Tool(LOAD_TOOLS, description, _Wanted, _Loaded, True, self._load)

    def schemas(self, messages: Sequence[Message]) -> list[dict[str, Any]]:
        """What has been loaded is read from the messages, so it holds for a resumed turn and for later turns."""
        hidden = set(self._held_back)
        for call in (call for message in messages for call in message.calls):
            hidden.discard(call.name)
            if call.name == LOAD_TOOLS:
                with suppress(BadInput):
                    hidden -= set(validate(_Wanted, call.parsed(), "").names)
        return [function_schema(tool) for name, tool in self._tools.items() if name not in hidden]

    def safe_to_repeat(self, call: ToolCall) -> bool:
        tool = self._tools.get(call.name)
        return tool is None or tool.read_only or tool.keyed

    def writes(self, call: ToolCall) -> bool:
        tool = self._tools.get(call.name)
        return tool is not None and not tool.read_only

    async def answer(self, call: ToolCall) -> Message:
        """Every failure goes back to the model, which can mend its call or tell the person."""
        try:
            tool = self._allowed(call.name)
            with unattended():
                text = (await tool.call(self._arguments(tool, call))).model_dump_json()
        except Exception as error:  # noqa: BLE001 - `explained` logs a bug
            return refusal(call, self._fitted(explained(error, f"The tool {call.name}").detail))
        return Message(role="tool", call_id=call.id, text=self._fitted(text))

    def _allowed(self, name: str) -> Tool:
        if name not in self._tools:
            raise BadInput(
                f"{shorten(name, 80)} is not a tool that this turn may use{did_you_mean(name, self._tools)}."
            )
        return self._tools[name]

    def _arguments(self, tool: Tool, call: ToolCall) -> dict[str, Any]:
        """The key comes from what is asked, not from the step, so asking again after a timeout is harmless too."""
        arguments = decoded(tool, call.parsed())
        if tool.keyed:
            arguments.pop("key", None)
            arguments["key"] = digest(self._turn_key, tool.name, json.dumps(arguments, sort_keys=True))
        return arguments

    def _fitted(self, text: str) -> str:
        data = redact(text).encode()
        if len(data) <= self._max_result_bytes:
            return data.decode()
        note = f"\n[Cut short: the whole is {len(data)} bytes. Ask for less.]"
        return data[: self._max_result_bytes - len(note)].decode(errors="ignore") + note

    async def _load(self, wanted: _Wanted) -> _Loaded:
        return _Loaded(loaded=[self._allowed(name).name for name in wanted.names])


def refusal(call: ToolCall, why: str) -> Message:
    return Message(role="tool", call_id=call.id, text=f"Error: {why}", failed=True)
