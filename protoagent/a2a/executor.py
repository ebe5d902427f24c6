"""Turns an A2A message into a skill's answer."""

import logging
import uuid

from a2a.helpers import get_data_parts, new_data_part, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import a2a_pb2 as pb
from a2a.utils.errors import InternalError, InvalidParamsError

from protoagent.a2a.skills import SkillReply, Skills
from protoagent.errors import BadInput, ProtoagentError
from protoagent.redaction import redact
from protoagent.text import listed

log = logging.getLogger(__name__)


class SkillExecutor(AgentExecutor):
    """A refusal leaves as a JSON-RPC error: some callers take every task with text in it for success."""

    def __init__(self, skills: Skills) -> None:
        self._skills = skills

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        try:
            reply = await self._answer(context.message)
        except ProtoagentError as error:
            kind = InvalidParamsError if error.status < 500 else InternalError
            raise kind(redact(error.detail), data={"code": error.code}) from None
        except Exception:
            log.exception("An A2A message could not be answered")
            raise InternalError("The daemon hit a fault of its own; its log has the details.") from None
        parts = [new_text_part(reply.text), new_data_part(dict(reply.data))]
        task = pb.Task(
            id=context.task_id,
            context_id=context.context_id,
            status=pb.TaskStatus(state=pb.TASK_STATE_COMPLETED),
            artifacts=[pb.Artifact(artifact_id=str(uuid.uuid4()), parts=parts)],
            history=[context.message],
        )
        task.status.timestamp.GetCurrentTime()
        await event_queue.enqueue_event(task)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id or "", context.context_id or "").cancel()

    async def _answer(self, message: pb.Message) -> SkillReply:
        for data in get_data_parts(message.parts):
            if isinstance(data, dict) and "skill" in data:
                return await self._skills.get(str(data.pop("skill"))).answer(data)
        skills = listed(skill.id for skill in self._skills)
        raise BadInput(f"This agent takes a data part that names one of its skills ({skills}), not free text.")
