"""The agent's calls to us. It is offered no file or terminal methods, so it uses its own tools."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from protoagent.sdk import cancel_all, one_line, redact, shorten

from .messages import Chunk, PermissionRequest, Spending, ToolCall
from .tool_calls import Action, ToolCalls
from .transcript import Transcript

Refusal = Callable[[Action], Awaitable[str]]
"""Gives the reason why the agent may not do something, or an empty one if it may."""


class Listener:
    def __init__(self, on_output: Callable[[str], None] | None, refusal: Refusal) -> None:
        self.said = Transcript(on_output)
        self.tokens: int | None = None
        self.cost_usd: float | None = None
        self._on_output = on_output
        self._refusal = refusal
        self._calls = ToolCalls()
        self._deciding: set[asyncio.Task[bool]] = set()
        self._stopping = False
        self._heard_at = time.monotonic()

    @property
    def silent_s(self) -> float:
        """An agent that waits for our answer is not silent."""
        return 0 if self._deciding else time.monotonic() - self._heard_at

    def heard(self) -> None:
        self._heard_at = time.monotonic()

    def note(self, text: str) -> None:
        self.said.end_line()
        if self._on_output:
            self._on_output(shorten(one_line(redact(text)), 1000) + "\n")

    def record(self, spending: Spending) -> None:
        for usage in filter(None, (spending.usage, spending.cumulative_usage)):
            self.tokens = max(self.tokens or 0, usage.total_tokens)
        if spending.cost and spending.cost.currency.upper() == "USD":
            self.cost_usd = spending.cost.amount

    async def session_update(self, params: Any) -> None:
        """An update that we cannot read shows only that the agent is alive."""
        update = params.get("update") if isinstance(params, dict) else None
        with suppress(ValidationError):
            match update:
                case {"sessionUpdate": "agent_message_chunk"}:
                    await self.said.add(Chunk.model_validate(update).content.text)
                case {"sessionUpdate": "tool_call"}:
                    action = self._calls.update(ToolCall.model_validate(update))
                    self.note(f"[{action.kind}] {action.title}")
                case {"sessionUpdate": "tool_call_update"}:
                    action = self._calls.update(call := ToolCall.model_validate(update))
                    if call.status == "failed":
                        self.note(f"[failed] {action.title}")
                case {"sessionUpdate": "usage_update"}:
                    self.record(Spending.model_validate(update))
        self.heard()

    async def request_permission(self, request: PermissionRequest) -> dict[str, Any]:
        action = self._calls.update(request.tool_call)
        by_kind = {option.kind: option.option_id for option in reversed(request.options)}
        chosen = None
        if not self._stopping:
            deciding = asyncio.create_task(self._allows(action, once="allow_once" in by_kind), name="permission")
            self._deciding.add(deciding)
            try:
                await asyncio.wait([deciding])
            finally:
                await cancel_all([deciding])
                self._deciding.discard(deciding)
                self.heard()
            if not deciding.cancelled():
                rejection = by_kind.get("reject_once", by_kind.get("reject_always"))
                chosen = by_kind["allow_once"] if deciding.result() else rejection
        return {"outcome": {"outcome": "cancelled"} if chosen is None else {"outcome": "selected", "optionId": chosen}}

    async def cancel_requests(self) -> None:
        self._stopping = True
        await cancel_all(self._deciding)

    async def _allows(self, action: Action, once: bool) -> bool:
        """`allow_always` is never chosen: the agent would stop asking, and may store that beyond this run."""
        refusal = await self._refusal(action) if once else "it cannot be allowed just once"
        self.note(f"[denied] {action.title}: {refusal}" if refusal else f"[allowed] {action.title}")
        return not refusal
