"""A2A messages that nothing else takes start a turn."""

from protoagent.agent.agent import ModelAgent
from protoagent.agent.events import Retrying, TextStreamed, ToolCalled, TurnEvent
from protoagent.basics.errors import Conflict
from protoagent.basics.text import digest, listed, shorten
from protoagent.tools.skills import ReplyStream, SkillReply, Skills, TextHandler, TextMessage

CUT_SHORT = "\n\n[The answer was cut short. Ask the agent to go on.]"


def free_text_handler(agent: ModelAgent, skills: Skills) -> TextHandler:
    def takes(message: TextMessage) -> bool:
        return bool(message.text.strip()) and (agent.configured or skills.executor is None)

    async def answer(message: TextMessage, stream: ReplyStream) -> SkillReply:
        try:
            agent.check(message.text)
        except Conflict as error:
            names = listed(skill.id for skill in skills)
            raise Conflict(f"{error.detail} Skills that need no model: {names}.", code=error.code) from None
        await stream.note("Working on it.")
        result = await agent.run_turn(
            message.text,
            context_id=message.context_id,
            turn_id=digest(message.message_id, message.text),
            on_event=_Relay(stream).send,
        )
        if result.stop in ("max_steps", "stopped"):
            raise Conflict(result.text, code=result.stop)
        text = result.text + (CUT_SHORT if result.stop == "length" else "")
        return SkillReply(text, result.model_dump(exclude={"text"}))

    return TextHandler(takes, answer)


class _Relay:
    def __init__(self, stream: ReplyStream) -> None:
        self._stream = stream
        self._in_text = False

    async def send(self, event: TurnEvent) -> None:
        if isinstance(event, TextStreamed):
            await self._stream.text(event.text)
        elif self._in_text:
            await self._stream.text("\n\n")
        self._in_text = isinstance(event, TextStreamed)
        if isinstance(event, ToolCalled):
            await self._stream.note(f"Calling {shorten(event.name, 80)}.")
        elif isinstance(event, Retrying):
            await self._stream.note(f"{event.detail} Trying again.")
