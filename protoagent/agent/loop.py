"""The tool-calling loop. It knows neither the registry nor the store."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from protoagent.agent.client import ModelClient
from protoagent.agent.events import OnEvent, Stop, TextStreamed, ToolAnswered, ToolCalled, TurnEvent, TurnResult, ignore
from protoagent.agent.messages import Message, ToolCall, unanswered
from protoagent.agent.progress import TurnProgress, TurnStopped
from protoagent.agent.toolbox import Toolbox, refusal
from protoagent.agent.trimming import UNKNOWN_OUTCOME, trimmed
from protoagent.agent.usage import Meter, Usage
from protoagent.tools.registry import Tool

MAX_CALLS_A_STEP = 50


@dataclass
class Transcript:
    """A turn that is kept in memory only. A subclass stores each message in `add`."""

    messages: list[Message]
    earlier: Sequence[Sequence[Message]] = ()
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    """The same for every retry of the turn. Tools' keys derive from it."""
    in_doubt: bool = True
    """Whether its first call with no result may have begun. Only a turn that halted between calls knows otherwise."""

    async def add(self, message: Message) -> None:
        self.messages.append(message)


class Turn:
    """Each message is added to the transcript before anything is done about it, so a turn can go on from any point."""

    def __init__(
        self,
        client: ModelClient,
        system: str,
        transcript: Transcript,
        tools: Iterable[Tool] = (),
        *,
        meter: Meter | None = None,
        on_event: OnEvent = ignore,
        progress: TurnProgress | None = None,
    ) -> None:
        self._client = client
        self._system = [Message(role="system", text=system)] if system else []
        self._transcript = transcript
        self._toolbox = Toolbox(tools, system, transcript.key, client.settings.max_result_bytes)
        self._meter = meter or Meter()
        self._on_event = on_event
        self._progress = progress or TurnProgress()
        self._resumed_at = len(transcript.messages)

    @property
    def in_doubt(self) -> bool:
        """What `Transcript.in_doubt` would be, if the turn ended now."""
        transcript = self._transcript
        return self._progress.calling or (transcript.in_doubt and len(transcript.messages) == self._resumed_at)

    async def run(self) -> TurnResult:
        await self._replay()
        try:
            return await self._go_on()
        except TurnStopped:
            return self._result("stopped", "A person stopped the turn before the model had answered.")

    async def _go_on(self) -> TurnResult:
        # Calls run in order, so only the first one with no result can have begun before the interruption.
        for call in unanswered(self._transcript.messages)[:1]:
            if self._transcript.in_doubt and not self._toolbox.safe_to_repeat(call):
                await self._answer(call, UNKNOWN_OUTCOME)
        while True:
            for call in unanswered(self._transcript.messages):
                await self._answer(call, self._objection(call))
            last = self._transcript.messages[-1]
            if last.role == "assistant":
                return self._result("length" if last.failed else "answered", last.text)
            if len(self._replies) >= self._client.settings.max_steps:
                return await self._stop("max_steps", f"the limit of {len(self._replies)} steps (model.max_steps)")
            if self._meter.exhausted:
                return await self._stop("ceiling", f"the cost ceiling of ${self._meter.ceiling_usd:g}")
            await self._ask()

    @property
    def _replies(self) -> list[Message]:
        return [message for message in self._transcript.messages if message.role == "assistant"]

    async def _ask(self) -> None:
        shown = trimmed(self._transcript.earlier, self._transcript.messages, self._client.settings.max_history_bytes)
        async with self._progress.step(writes=False):
            reply = await self._client.complete([*self._system, *shown], self._toolbox.schemas(shown), self._tell)
        self._meter.calls.append(reply.usage or Usage())
        self._progress.text = ""
        await self._transcript.add(reply)

    def _objection(self, call: ToolCall) -> str:
        step = self._replies[-1]
        if step.failed and call is step.calls[-1]:
            return "The reply was cut short, so this call was not made. Write less."
        if call not in step.calls[:MAX_CALLS_A_STEP]:
            return f"This call was not made: the limit is {MAX_CALLS_A_STEP} calls a step."
        return ""

    async def _answer(self, call: ToolCall, objection: str) -> None:
        async with self._progress.step(writes=self._toolbox.writes(call)):
            await self._tell(ToolCalled(id=call.id, name=call.name, arguments=call.arguments))
            self._progress.calling = True
            result = refusal(call, objection) if objection else await self._toolbox.answer(call)
        await self._transcript.add(result)
        self._progress.calling = False
        await self._tell(ToolAnswered(id=call.id, name=call.name, text=result.text, failed=result.failed))

    async def _tell(self, event: TurnEvent) -> None:
        self._progress.note(event)
        await self._on_event(event)

    async def _replay(self) -> None:
        """A caller that retries hears the whole turn, not only what is left of it."""
        calls: dict[str, ToolCall] = {}
        for message in self._transcript.messages:
            calls |= {call.id: call for call in message.calls}
            if message.role == "assistant" and message.text:
                await self._on_event(TextStreamed(text=message.text))
            elif message.role == "tool":
                call = calls[message.call_id]
                await self._on_event(ToolCalled(id=call.id, name=call.name, arguments=call.arguments))
                await self._on_event(ToolAnswered(id=call.id, name=call.name, text=message.text, failed=message.failed))

    async def _stop(self, stop: Stop, limit: str) -> TurnResult:
        text = f"The turn stopped at {limit}, before the model had answered."
        await self._on_event(TextStreamed(text=text))
        return self._result(stop, text)

    def _result(self, stop: Stop, text: str) -> TurnResult:
        usage = Usage.total(reply.usage or Usage() for reply in self._replies)
        return TurnResult(text=text, stop=stop, steps=len(self._replies), usage=usage)
