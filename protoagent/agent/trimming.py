"""Fitting a conversation into a budget. A tool call and its result stay or go together."""

from collections.abc import Sequence

from protoagent.agent.messages import Message, unanswered
from protoagent.agent.toolbox import refusal

LEFT_OUT = "[Left out to save room.]"
UNKNOWN_OUTCOME = "The turn was interrupted, and this call may or may not have taken effect. Look before repeating it."


def trimmed(earlier: Sequence[Sequence[Message]], turn: Sequence[Message], budget: int) -> list[Message]:
    """The turn in progress, after as many of the latest turns as fit. A turn loses its results before it is dropped."""
    latest_step = max(index for index, message in enumerate(turn) if message.role != "tool")
    kept = [*_shrunk(turn[:latest_step], budget - _size(turn[latest_step:])), *turn[latest_step:]]
    room = budget - _size(kept)
    for past in reversed(earlier):
        closed = _shrunk([*past, *(refusal(call, UNKNOWN_OUTCOME) for call in unanswered(past))], room)
        room -= _size(closed)
        if room < 0:
            break
        kept = [message for message in closed if message.text or message.calls or message.role == "tool"] + kept
    return kept


def _shrunk(messages: Sequence[Message], room: int) -> list[Message]:
    excess, kept = _size(messages) - room, []
    for message in messages:
        if excess > 0 and message.role == "tool" and message.size > len(LEFT_OUT):
            excess -= message.size - len(LEFT_OUT)
            message = message.model_copy(update={"text": LEFT_OUT})
        kept.append(message)
    return kept


def _size(messages: Sequence[Message]) -> int:
    return sum(message.size for message in messages)
