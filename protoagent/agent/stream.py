"""Putting one reply together from a gateway's chunks."""

import re
import uuid
from collections.abc import AsyncIterator
from typing import Any

from protoagent.agent.messages import Message, ToolCall
from protoagent.agent.wire import CallPart, Chunk, Counts, Delta
from protoagent.basics.errors import PeerError
from protoagent.basics.redaction import redact
from protoagent.basics.sse import EventReader
from protoagent.config.cascade import merge
from protoagent.config.settings import ModelSettings

MAX_STREAM_BYTES = 32 * 1024 * 1024

_OPEN_WORD = re.compile(r"[!-~]{0,4096}")
_ENDED_WHOLE = re.compile(r"|stop(_sequence)?|end(_turn)?|eos(_token)?|completed?|(tool|function)_(calls?|use)")
_ENDED_IN_ERROR = re.compile(r"error|abort|malformed|insufficient_system_resource")


class Reply:
    def __init__(self) -> None:
        self.finish_reason = ""
        self._text: list[str] = []
        self._held = ""
        self._calls: list[ToolCall] = []
        self._by_index: dict[int | None, ToolCall] = {}
        self._counts = Counts()
        self._reasoning = _Reasoning()

    @property
    def ended_in_error(self) -> bool:
        return bool(_ENDED_IN_ERROR.search(self.finish_reason.lower()))

    def add(self, chunk: Chunk) -> str:
        """Gives the text that can be shown now. An unfinished word is held back, as it may be half a secret."""
        self._counts = chunk.usage or self._counts
        for choice in chunk.choices[:1]:
            delta = choice.message or choice.delta
            if _ENDED_WHOLE.fullmatch(self.finish_reason.lower()):  # A proxy may add a last chunk that says "stop".
                self.finish_reason = choice.finish_reason or self.finish_reason
            self._text.append(delta.content + delta.refusal)
            self._held += self._text[-1]
            self._reasoning.add(delta)
            for part in delta.tool_calls:
                self._add_call(part)
        open_word = _OPEN_WORD.match(self._held[::-1])
        cut = len(self._held) - (open_word.end() if open_word else 0)
        shown, self._held = self._held[:cut], self._held[cut:]
        return redact(shown)

    def rest(self) -> str:
        return redact(self._held)

    def message(self, settings: ModelSettings) -> Message:
        seen = {""}
        for call in self._calls:
            if call.id in seen:
                call.id = f"call_{uuid.uuid4().hex[:24]}"
            seen.add(call.id)
            call.name, call.arguments = redact(call.name), redact(call.arguments)
        echo = self._reasoning.fields()
        return Message(
            role="assistant",
            text=redact("".join(self._text)),
            calls=self._calls,
            failed=not _ENDED_WHOLE.fullmatch(self.finish_reason.lower()),
            usage=self._counts.usage(settings.prices),
            echo=echo,
            echo_to=settings.fingerprint if echo or any(call.echo for call in self._calls) else "",
        )

    def _add_call(self, part: CallPart) -> None:
        call = self._by_index.get(part.index)
        # Some gateways give every call the same index, or none.
        is_another = call and (part.id != call.id if part.id else part.index is None)
        if call is None or (part.function.name and is_another):
            call = self._by_index[part.index] = ToolCall()
            self._calls.append(call)
        call.id = call.id or part.id
        call.name = call.name or part.function.name
        call.arguments += part.function.arguments
        if part.extra_content:
            call.echo = merge(call.echo, {"extra_content": part.extra_content})


class _Reasoning:
    """What a model thought, and its signatures. Gateways refuse the step after a tool call that comes without them."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self._details: list[dict[str, Any]] = []
        self._extra: dict[str, Any] = {}

    def add(self, delta: Delta) -> None:
        if delta.reasoning_content is not None:
            self._text.append(delta.reasoning_content)
        self._extra = merge(self._extra, delta.extra_content)
        for piece in delta.reasoning_details:
            self._add_detail(piece)

    def fields(self) -> dict[str, Any]:
        details = [it | {key: redact(str(it[key])) for key in it.keys() & {"text", "summary"}} for it in self._details]
        found = {"reasoning_details": details, "extra_content": self._extra}
        text = {"reasoning_content": redact("".join(self._text))} if self._text else {}
        return text | {name: value for name, value in found.items() if value}

    def _add_detail(self, piece: dict[str, Any]) -> None:
        """A block of text comes in pieces and its signature last. An encrypted block comes whole."""
        piece = {key: value for key, value in piece.items() if value is not None}
        last = self._details[-1] if self._details else {}
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(str(piece.get("type")))
        if words and not last.get("signature") and all(last.get(key) == piece.get(key) for key in ("type", "index")):
            last |= piece | {words: f"{last.get(words, '')}{piece.get(words, '')}"}
        else:
            self._details.append(piece)


async def bounded(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for piece in body:
        size += len(piece)
        if size > MAX_STREAM_BYTES:
            raise PeerError("The model's reply is longer than the limit of 32 MiB.", code="model_failed")
        yield piece


async def event_data(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event."""
    reader = EventReader()
    async for piece in body:
        for data in reader.data_in(piece):
            yield data
