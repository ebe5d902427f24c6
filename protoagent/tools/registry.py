"""The tool registry. A tool is a typed async function, and every way of calling tools goes through here."""

import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, get_type_hints

from pydantic import BaseModel

from protoagent.basics.callers import current_caller
from protoagent.basics.errors import Forbidden, NotFound, ProtoagentError
from protoagent.basics.models import Arguments, validate
from protoagent.basics.text import did_you_mean, shorten

ToolFunction = Callable[[Any], Awaitable[BaseModel]]


class NoArguments(Arguments):
    """The arguments of a tool that takes none."""


@dataclass(frozen=True)
class Tool:
    """A typed async function that can be called by HTTP, MCP, the command line, a model or a schedule."""

    name: str
    description: str
    arguments: type[BaseModel]
    result: type[BaseModel]
    read_only: bool
    function: ToolFunction
    on_demand: bool = False
    """Rarely used, so among the first whose schema a model must ask for when not all of them fit."""
    for_people: bool = False
    """It is a person's to decide or to see, so neither the daemon's own model nor a schedule is given it."""
    outcomes: Counter[str] = field(default_factory=Counter, compare=False)
    """How many calls were `ok`, `refused` or `failed`."""

    @classmethod
    def of(
        cls, function: ToolFunction, *, read_only: bool = False, on_demand: bool = False, for_people: bool = False
    ) -> "Tool":
        """The function's name, docstring and two annotations are the tool's name, description and schemas."""
        hints = get_type_hints(function)
        result = hints.pop("return")
        (arguments,) = hints.values()
        description = " ".join((inspect.getdoc(function) or "").split())
        return cls(function.__name__, description, arguments, result, read_only, function, on_demand, for_people)

    @property
    def keyed(self) -> bool:
        """Whether it takes an optional `key`, with which a repeated call has no second effect."""
        key = self.arguments.model_fields.get("key")
        return not (self.read_only or key is None or key.is_required())

    async def call(self, arguments: Any) -> BaseModel:
        outcome = "failed"
        try:
            result = await self.function(validate(self.arguments, arguments, f"Bad arguments for {self.name}"))
            outcome = "ok"
            return result
        except ProtoagentError as error:
            outcome = "refused" if error.status < 500 else outcome
            raise
        finally:
            self.outcomes[outcome] += 1


class Tools:
    """To a caller with the narrow PM token, only the tools that were opened to it exist."""

    def __init__(self) -> None:
        self._all: dict[str, Tool] = {}
        self._for_pm: dict[str, Tool] = {}

    @property
    def _tools(self) -> dict[str, Tool]:
        return self._for_pm if current_caller.get().narrow else self._all

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __contains__(self, name: str) -> bool:
        return name in self._tools

    def add(self, tool: Tool, *, for_pm: bool = False) -> None:
        if tool.name in self._all:
            raise ValueError(f"a tool named {tool.name} already exists")
        self._all[tool.name] = tool
        if for_pm:
            self._for_pm[tool.name] = tool

    def get(self, name: str) -> Tool:
        if name in self._all and name not in self._tools:
            raise Forbidden(f"The PM token does not reach {name}; use auth.token.")
        if name not in self._tools:
            raise NotFound(
                f"This daemon has no tool named {shorten(name, 80)}{did_you_mean(name, self._tools)}; "
                "check that this is the right daemon (--url), and that its plugin was enabled when it started.",
                code="unknown_tool",
            )
        return self._tools[name]
