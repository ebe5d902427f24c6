"""The agent's calls to us. It is offered no file or terminal methods, so it uses its own tools."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from protoagent.sdk import cancel_all, one_line, redact, shorten

from ..jobs import Job
from .messages import Chunk, PermissionRequest, Spending, ToolCall
from .meter import Meter
from .signals import Ending, Signals
from .tool_calls import Action, ToolCalls
from .transcript import Transcript

Refusal = Callable[[Action], Awaitable[str]]
"""Gives the reason why the agent may not do something, or an empty one if it may."""
_CHANGES = ("edit", "delete", "move")


class Listener:
    def __init__(self, job: Job, meter: Meter, refusal: Refusal, *, must_ask: bool) -> None:
        self.said = Transcript(job.on_output)
        self.meter = meter
        self.signals = Signals()
        self.just_refused = False
        """It has said and tried nothing since it was refused something."""
        self.ended: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()
        """Gets the reason if the agent must be stopped."""
        self._must_ask = must_ask
        self._job = job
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

    def end(self, ending: Ending) -> None:
        if not self.ended.done():
            self.ended.set_result(ending)

    def note(self, text: str) -> None:
        self.said.end_line()
        if self._job.on_output:
            self._job.on_output(shorten(one_line(redact(text)), 1000) + "\n")

    def record(self, spending: Spending) -> None:
        self.meter.record(spending)
        if any(self.meter.total(cut_short=True)):
            self._tell_spend()

    async def notified(self, method: str, params: Any) -> None:
        if method == "session/update":
            await self._session_update(params)
        elif method == "quota/status_update":
            self.signals.quota(params)

    async def _session_update(self, params: Any) -> None:
        """An update that we cannot read shows only that the agent is alive."""
        update = params.get("update") if isinstance(params, dict) else None
        with suppress(ValidationError):
            match update:
                case {"sessionUpdate": "agent_message_chunk"}:
                    self._goes_on()
                    await self.said.add(Chunk.model_validate(update).content.text)
                case {"sessionUpdate": "tool_call"}:
                    self._goes_on()
                    self._tell_spend()
                    self._follow(ToolCall.model_validate(update))
                case {"sessionUpdate": "tool_call_update"}:
                    self._follow(ToolCall.model_validate(update))
                case {"sessionUpdate": "session_info_update"}:
                    self.signals.session_info(update)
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
                self.just_refused = not deciding.result()
                self._calls.mark(request.tool_call.tool_call_id, is_logged=True, is_allowed=deciding.result())
        return {"outcome": {"outcome": "cancelled"} if chosen is None else {"outcome": "selected", "optionId": chosen}}

    async def cancel_requests(self) -> None:
        self._stopping = True
        await cancel_all(self._deciding)

    def _follow(self, call: ToolCall) -> None:
        """An agent that is still writing a call's input announces it under a stand-in title, such as "Terminal"."""
        action = self._calls.update(call)
        is_known = call.status != "pending" or call.raw_input is None
        if not action.is_logged and (is_known or call.status == "completed"):
            self.note(f"[{action.kind}] {action.summary}")
            self._calls.mark(call.tool_call_id, is_logged=True)
        if call.status == "failed":
            self.note(f"[failed] {action.summary}")
        if call.status in ("completed", "failed"):
            self.meter.tool_ended()
        is_unasked = call.status == "completed" and action.kind in _CHANGES and not action.is_allowed
        if is_unasked and self._must_ask:
            self.end(Ending("changed a file without asking for permission", action.summary))

    def _goes_on(self) -> None:
        self.just_refused, self.signals.retrying = False, ""

    def _tell_spend(self) -> None:
        if self._job.on_spend:
            self._job.on_spend(*self.meter.total(cut_short=True))

    async def _allows(self, action: Action, once: bool) -> bool:
        """`allow_always` is never chosen: the agent would stop asking, and may store that beyond this run."""
        refusal = await self._refusal(action) if once else "it cannot be allowed just once"
        self.note(f"[denied] {action.summary}: {refusal}" if refusal else f"[allowed] {action.summary}")
        return not refusal
