"""Putting one reply together from a gateway's chunks."""

import re
import uuid
from collections.abc import AsyncIterator
from typing import Annotated, Any

from pydantic import Field, model_validator

from protoagent.agent.messages import Message, ToolCall
from protoagent.agent.usage import Usage
from protoagent.basics.errors import PeerError
from protoagent.basics.models import Model
from protoagent.basics.redaction import redact
from protoagent.config.settings import ModelSettings

MAX_STREAM_BYTES = 32 * 1024 * 1024

_OPEN_WORD = re.compile(r"[!-~]{0,4096}")


class _Wire(Model):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class _Function(_Wire):
    name: str = ""
    arguments: str = ""


class _CallPart(_Wire):
    index: int | None = None
    id: str = ""
    function: _Function = Field(default_factory=_Function)


class _Delta(_Wire):
    content: str = ""
    refusal: str = ""
    tool_calls: list[_CallPart] = []


class _Choice(_Wire):
    delta: _Delta = Field(default_factory=_Delta)
    message: _Delta | None = None
    """In place of `delta`, from a gateway that does not stream."""
    finish_reason: str = ""


class _Counts(_Wire):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None


class Chunk(_Wire):
    choices: list[_Choice] = []
    usage: _Counts | None = None
    error: Any = None

    @property
    def complaint(self) -> str:
        return str(self.error.get("message", self.error) if isinstance(self.error, dict) else self.error or "")


class Reply:
    def __init__(self) -> None:
        self.finish_reason = ""
        self._text: list[str] = []
        self._held = ""
        self._calls: list[ToolCall] = []
        self._by_index: dict[int | None, ToolCall] = {}
        self._counts = _Counts()

    def add(self, chunk: Chunk) -> str:
        """Gives the text that can be shown now. An unfinished word is held back, as it may be half a secret."""
        self._counts = chunk.usage or self._counts
        for choice in chunk.choices[:1]:
            delta = choice.message or choice.delta
            self.finish_reason = choice.finish_reason or self.finish_reason
            self._text.append(delta.content + delta.refusal)
            self._held += self._text[-1]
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
        text, cut = redact("".join(self._text)), self.finish_reason in ("length", "content_filter")
        return Message(role="assistant", text=text, calls=self._calls, failed=cut, usage=self._usage(settings))

    def _add_call(self, part: _CallPart) -> None:
        call = self._by_index.get(part.index)
        # Some gateways give every call the same index, or none.
        is_another = call and (part.id != call.id if part.id else part.index is None)
        if call is None or (part.function.name and is_another):
            call = self._by_index[part.index] = ToolCall()
            self._calls.append(call)
        call.id = call.id or part.id
        call.name = call.name or part.function.name
        call.arguments += part.function.arguments

    def _usage(self, settings: ModelSettings) -> Usage:
        read, written, cost = self._counts.prompt_tokens, self._counts.completion_tokens, self._counts.cost
        if cost is None and settings.prices and read is not None and written is not None:
            cost = (read * settings.prices.input + written * settings.prices.output) / 1_000_000
        return Usage(input_tokens=read, output_tokens=written, cost_usd=cost)


async def bounded(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for piece in body:
        size += len(piece)
        if size > MAX_STREAM_BYTES:
            raise PeerError("The model's reply is longer than the limit of 32 MiB.", code="model_failed")
        yield piece


async def event_data(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event. httpx's own line reader would also split at U+2028, inside a string."""
    pending = bytearray()
    async for piece in body:
        pending += piece
        if b"\n" in piece:
            *lines, pending = pending.split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and (data := bytes(line[5:].strip())):
                    yield data
