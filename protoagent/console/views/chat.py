"""The chat page. It draws what is stored, and the reply that is arriving, so a reload changes nothing."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from protoagent.agent.conversations import Conversation, StoredTurn
from protoagent.agent.messages import Message, ToolCall
from protoagent.agent.progress import TurnProgress
from protoagent.agent.trimming import UNKNOWN_OUTCOME
from protoagent.basics.clock import utc_now
from protoagent.basics.errors import NotFound
from protoagent.host.host import Host
from protoagent.host.pages import Concern, Context, Page, Pages, Query, page_url

SHOWN_CONVERSATIONS, MOST_CONVERSATIONS = 30, 1000
SHOWN_TURNS, MOST_TURNS = 100, 10_000
STREAMING_REFRESH_S = 0.3
LONG_SILENCE_S = 20

CallState = Literal["answered", "failed", "running", "waiting", "unknown", "not_run"]


@dataclass(frozen=True)
class ShownCall:
    call: ToolCall
    state: CallState
    result: str = ""


class ChatView:
    def __init__(self, host: Host) -> None:
        self._host = host

    def pages(self) -> Pages:
        page = Page("chat", "console/chat.html", self.page, "Chat", 60)
        return Pages([page], [self._host.agent.changed], concerns=self.concerns)

    async def page(self, query: Query) -> Context:
        if not self._host.agent.configured:
            return {"model": None}
        conversations, whole = self._host.agent.conversations, bool(query.get("all"))
        conversation = Conversation(context_id=query.get("id") or uuid.uuid4().hex, turns=[], omitted=0)
        with suppress(NotFound):
            conversation = await conversations.read(conversation.context_id, MOST_TURNS if whole else SHOWN_TURNS)
        turns = [(it, conversations.running.get((conversation.context_id, it.turn_id))) for it in conversation.turns]
        limit = MOST_CONVERSATIONS if whole else SHOWN_CONVERSATIONS
        recent = await conversations.recent(limit + 1, scheduled=bool(query.get("scheduled")))
        return {
            "model": self._host.settings.model,
            "conversation": conversation,
            "turns": [(turn, list(steps_of(turn, progress)), progress) for turn, progress in turns],
            "is_silent": lambda progress: (utc_now() - progress.quiet_since).total_seconds() >= LONG_SILENCE_S,
            "recent": recent[:limit],
            "has_more": not whole and len(recent) > limit,
            **({"refresh_s": STREAMING_REFRESH_S} if any(it.state == "running" for it in conversation.turns) else {}),
        }

    async def concerns(self) -> list[Concern]:
        agent = self._host.agent
        return [
            Concern(
                f"chat {it.context_id}",
                "Unanswered",
                it.title,
                it.halt.detail or "The daemon stopped before the model had answered.",
                page_url("chat", id=it.context_id),
                "Open chat",
            )
            for it in (await agent.conversations.broken_chats() if agent.configured else [])
        ]


def steps_of(turn: StoredTurn, progress: TurnProgress | None) -> Iterator[tuple[Message, list[ShownCall]]]:
    """Each reply of the model, with what became of its calls. Calls are answered in order, right after their reply."""
    for index, reply in enumerate(turn.messages):
        if reply.role == "assistant":
            results = turn.messages[index + 1 : index + 1 + len(reply.calls)]
            answered = [_answered(call, result) for call, result in zip(reply.calls, results, strict=False)]
            left = reply.calls[len(results) :]
            yield reply, answered + [ShownCall(it, _state(turn, progress, is_next=it is left[0])) for it in left]


def _answered(call: ToolCall, result: Message) -> ShownCall:
    if result.failed and result.text.endswith(UNKNOWN_OUTCOME):
        return ShownCall(call, "unknown")
    return ShownCall(call, "failed" if result.failed else "answered", result.text)


def _state(turn: StoredTurn, progress: TurnProgress | None, *, is_next: bool) -> CallState:
    if turn.halt:
        return "unknown" if is_next and turn.halt.in_doubt else "not_run"
    return "running" if is_next and progress and progress.calling else "waiting"
