"""POST /api/chat, which streams a turn as server-sent events, and the stored conversations."""

import logging
import uuid
from contextlib import suppress

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json

from protoagent.agent.agent import ModelAgent
from protoagent.agent.conversations import Conversation, ConversationRow
from protoagent.basics.errors import Conflict, ProtoagentError
from protoagent.basics.models import Arguments, Model, Text, Word
from protoagent.basics.redaction import redact
from protoagent.server.http import read_body, takes
from protoagent.server.streams import event_stream, kept_alive
from protoagent.tools.registry import Tool

log = logging.getLogger(__name__)


class ChatRequest(Arguments):
    text: Text
    context_id: Word = Field("", description="The conversation to go on with. Empty starts one.")
    turn_id: Word = Field("", description="The same id resumes or replays the turn, and repeats no effect.")


class Page(Arguments):
    limit: int = Field(100, ge=1, le=10_000)


class OneConversation(Page):
    context_id: Text


class ConversationList(Model):
    conversations: list[ConversationRow]


class ChatRoutes:
    def __init__(self, agent: ModelAgent, keep_alive_s: float) -> None:
        self._agent = agent
        self._keep_alive_s = keep_alive_s

    def table(self) -> list[web.RouteDef]:
        return [web.post("/api/chat", self.chat)]

    @takes(ChatRequest)
    async def chat(self, request: web.Request) -> web.StreamResponse:
        asked = await read_body(request, ChatRequest)
        self._agent.check(asked.text)
        turn_id = asked.turn_id or uuid.uuid4().hex
        context_id = asked.context_id or turn_id  # So that a retry which names only its turn finds it.
        if await self._agent.conversations.opening(context_id, turn_id) not in (None, redact(asked.text)):
            raise Conflict("That turn began with another message; send the same one, or leave out the turn's id.")
        response = event_stream()

        async def send(event: object) -> None:
            await response.write(b"data: " + to_json(event) + b"\n\n")

        with suppress(ConnectionError):  # The caller left, which stops the turn at its next event.
            await response.prepare(request)
            await send({"type": "start", "context_id": context_id, "turn_id": turn_id})
            try:
                async with kept_alive(response, self._keep_alive_s):
                    result = await self._agent.run_turn(
                        asked.text, context_id=context_id, turn_id=turn_id, on_event=send
                    )
            except ProtoagentError as error:
                log.warning("A turn failed: %s", error.detail)
                await send({"type": "error", "detail": redact(error.detail), "code": error.code})
            else:
                await send({"type": "done", **dict(result)})
        return response


def conversation_tools(agent: ModelAgent) -> list[Tool]:
    async def list_conversations(args: Page) -> ConversationList:
        """List the conversations with this daemon's model, the latest first."""
        return ConversationList(conversations=await agent.conversations.recent(args.limit))

    async def read_conversation(args: OneConversation) -> Conversation:
        """Read the last turns of a conversation."""
        return await agent.conversations.read(args.context_id, args.limit)

    return [Tool.of(it, read_only=True, for_people=True) for it in (list_conversations, read_conversation)]
