"""Hands an A2A message to the skill, text handler or executor that takes it."""

from a2a.helpers import get_data_parts, get_text_parts
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.utils.errors import A2AError, InternalError, InvalidParamsError

from protoagent.a2a.reply import TaskReply
from protoagent.basics.errors import BadInput, ProtoagentError, explained
from protoagent.basics.redaction import redact
from protoagent.basics.text import listed
from protoagent.tools.skills import SkillReply, Skills, TextMessage


class SkillExecutor(AgentExecutor):
    """A refusal leaves as a JSON-RPC error: some callers take every task with text in it for success."""

    def __init__(self, skills: Skills) -> None:
        self._skills = skills
        self._answering: set[str | None] = set()

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        reply = TaskReply(context, event_queue)
        self._answering.add(context.task_id)
        try:
            if answer := await self._answer(context, reply):
                await reply.finish(answer)
            elif self._skills.executor:
                self._answering.discard(context.task_id)
                await self._skills.executor.execute(context, event_queue)
        except A2AError:
            raise
        except Exception as error:  # noqa: BLE001 - `explained` logs a bug
            await _refuse(reply, explained(error, "An A2A message"))
        finally:
            self._answering.discard(context.task_id)
            await reply.close()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        if self._skills.executor and context.task_id not in self._answering:
            await self._skills.executor.cancel(context, event_queue)
        else:
            await TaskUpdater(event_queue, context.task_id or "", context.context_id or "").cancel()

    async def _answer(self, context: RequestContext, reply: TaskReply) -> SkillReply | None:
        """None leaves the message to the raw executor."""
        assert context.message
        parts = context.message.parts
        for data in get_data_parts(parts):
            if isinstance(data, dict) and "skill" in data:
                return await self._skills.get(str(data.pop("skill"))).answer(data)
        message = TextMessage("\n".join(get_text_parts(parts)), context.message.message_id, context.context_id or "")
        if handler := self._skills.handler_for(message):
            if context.configuration and context.configuration.return_immediately:
                reply.open_soon()
            return await handler.answer(message, reply)
        if self._skills.executor:
            return None
        skills = listed(skill.id for skill in self._skills)
        raise BadInput(f"This agent takes a data part that names one of its skills ({skills}), not free text.")


async def _refuse(reply: TaskReply, error: ProtoagentError) -> None:
    if reply.opened:
        return await reply.fail(error.detail, error.code)
    kind = InvalidParamsError if error.status < 500 else InternalError
    raise kind(redact(error.detail), data={"code": error.code}) from None
