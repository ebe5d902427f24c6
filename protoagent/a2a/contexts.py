"""The context id of a message that brings none."""

import uuid

from a2a.helpers import get_text_parts
from a2a.server.agent_execution import RequestContext, SimpleRequestContextBuilder
from a2a.server.context import ServerCallContext
from a2a.types import a2a_pb2 as pb

from protoagent.basics.text import digest


class RepeatableContexts(SimpleRequestContextBuilder):
    """Derives the id from the message, so that sending it again finds its turn instead of starting a second."""

    async def build(
        self,
        context: ServerCallContext,
        params: pb.SendMessageRequest | None = None,
        task_id: str | None = None,
        context_id: str | None = None,
        task: pb.Task | None = None,
    ) -> RequestContext:
        if params and not (context_id or params.message.context_id):
            context_id = str(uuid.UUID(digest(params.message.message_id, *get_text_parts(params.message.parts))))
            params.message.context_id = context_id
        return await super().build(context, params, task_id, context_id, task)
