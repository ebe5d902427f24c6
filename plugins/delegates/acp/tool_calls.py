"""What an agent has said about each of its tool calls."""

import json
from collections import OrderedDict
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from .messages import ToolCall, without_surrogates

KEPT_CHARACTERS = 20_000
KEPT_IN_ALL = 5_000_000
PATH_KEYS = {"path", "filepath", "absolutepath", "notebookpath", "dirpath", "parentdir", "directory", "cwd", "workdir"}


@dataclass(frozen=True)
class Action:
    """Something that the agent does, or asks for permission to do."""

    kind: str = "other"
    title: str = "an unnamed action"
    details: str = ""
    locations: tuple[str, ...] = ()
    changed_files: tuple[str, ...] = ()
    paths_in_input: tuple[str, ...] = ()
    is_logged: bool = False
    is_allowed: bool = False

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (*self.locations, *self.changed_files, *self.paths_in_input))))

    @property
    def summary(self) -> str:
        """Its title, with the files that the title does not name."""
        unnamed = [it for it in self.paths if PurePath(it).name not in self.title] if self.kind != "execute" else []
        return f"{self.title} ({', '.join(unnamed)})" if unnamed else self.title


class ToolCalls:
    def __init__(self) -> None:
        self._by_id: OrderedDict[str, Action] = OrderedDict()
        self._characters = 0

    def update(self, call: ToolCall) -> Action:
        """Add `call` to what is known of it. Only the calls that were heard of last are remembered."""
        action = self._forget(call.tool_call_id) if call.tool_call_id in self._by_id else Action()
        action = replace(action, kind=(call.kind or action.kind)[:100])
        action = replace(action, title=(call.title or action.title)[:KEPT_CHARACTERS])
        if call.locations is not None:
            action = replace(action, locations=tuple(it.path for it in call.locations))
        if call.content is not None:
            action = replace(action, changed_files=tuple(it.path for it in call.content))
        if call.raw_input is not None:
            details = json.dumps(call.raw_input, ensure_ascii=False)[:KEPT_CHARACTERS] if call.raw_input else ""
            action = replace(action, details=without_surrogates(details), paths_in_input=_paths_in(call.raw_input))
        while self._characters > KEPT_IN_ALL:
            self._forget(next(iter(self._by_id)))
        self._by_id[call.tool_call_id] = action
        self._characters += _size(call.tool_call_id, action)
        return action

    def mark(self, call_id: str, **marks: Any) -> None:
        if call_id in self._by_id:
            self._by_id[call_id] = replace(self._by_id[call_id], **marks)

    def _forget(self, call_id: str) -> Action:
        action = self._by_id.pop(call_id)
        self._characters -= _size(call_id, action)
        return action


def _size(call_id: str, action: Action) -> int:
    return sum(map(len, (call_id, action.kind, action.title, action.details, *action.paths)))


def _paths_in(given: Any) -> tuple[str, ...]:
    return tuple(
        without_surrogates(value)
        for key, value in (given.items() if isinstance(given, dict) else ())
        if key.lower().replace("_", "") in PATH_KEYS and isinstance(value, str)
    )
