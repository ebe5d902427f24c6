"""What answers A2A messages: skills take typed requests, and text handlers take those that name no skill."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from protoagent.basics.errors import BadInput
from protoagent.basics.text import listed, shorten

if TYPE_CHECKING:
    from a2a.server.agent_execution import AgentExecutor


@dataclass(frozen=True)
class SkillReply:
    """What a skill answers an A2A message with: text, and optional data."""

    text: str
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Skill:
    """`answer` gets the message's data part less its `skill` key, and raises a `ProtoagentError` to refuse."""

    id: str
    description: str
    answer: Callable[[dict[str, Any]], Awaitable[SkillReply]]


@dataclass(frozen=True)
class TextMessage:
    """An A2A message that names no skill, as a text handler gets it."""

    text: str
    """The message's text parts, joined by newlines."""
    message_id: str
    context_id: str
    """The caller's, or a new one."""


class ReplyStream(Protocol):
    """The first call of either method opens the task, which the caller can then follow and cancel."""

    async def text(self, chunk: str) -> None:
        """Send the next piece of the answer. Pieces are batched, so single tokens are fine."""

    async def note(self, progress: str) -> None:
        """Say what is being done. It becomes the working task's status message."""


@dataclass(frozen=True)
class TextHandler:
    """The `SkillReply` is the whole answer, and replaces whatever text was streamed.

    A `ProtoagentError` from `answer` is a JSON-RPC error until it has streamed something, and a failed task after.
    Cancelling the task cancels `answer`.
    """

    takes: Callable[[TextMessage], bool]
    answer: Callable[[TextMessage, ReplyStream], Awaitable[SkillReply]]


class Skills:
    def __init__(self) -> None:
        self._skills: dict[str, Skill] = {}
        self.text_handlers: list[TextHandler] = []
        self.fallback: TextHandler | None = None
        """The host's own handler, asked after the plugins'."""
        self.executor: AgentExecutor | None = None
        """Gets the messages that no skill or plugin's handler takes, in place of the fallback."""

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills.values())

    def add(self, skill: Skill) -> None:
        self._skills[skill.id] = skill

    def get(self, skill_id: str) -> Skill:
        if skill_id not in self._skills:
            raise BadInput(
                f"This agent has no skill named {shorten(skill_id, 80)} (its skills: {listed(self._skills)}); "
                "check its plugins.enabled.",
                code="unknown_skill",
            )
        return self._skills[skill_id]

    def handler_for(self, message: TextMessage) -> TextHandler | None:
        fallback = None if self.executor else self.fallback
        return next((it for it in (*self.text_handlers, fallback) if it and it.takes(message)), None)
