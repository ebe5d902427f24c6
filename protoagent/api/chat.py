"""POST /api/chat, which streams a turn as server-sent events, and the tools for conversations."""

import logging
import uuid
from contextlib import suppress
from typing import Annotated

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json

from protoagent.agent.agent import ModelAgent
from protoagent.agent.chat import Chat, TurnId
from protoagent.agent.conversations import Conversation, ConversationRow
from protoagent.basics.errors import Conflict, ProtoagentError
from protoagent.basics.models import FILLED, Arguments, Model, Text, Word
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


class SomeConversations(Page):
    scheduled: bool | None = Field(None, description="Only those that a schedule began, or only the others.")


class OneConversation(Arguments):
    context_id: Annotated[Text, FILLED]


class LastTurns(OneConversation, Page):
    pass


class NewMessage(Arguments):
    text: Text
    context_id: Text = Field("", description="The conversation to go on with. Empty starts one.")


class Stopping(OneConversation):
    force: bool = Field(
        False, description="Also cut off a tool that is changing something. Its outcome is then unknown."
    )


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


def conversation_tools(agent: ModelAgent, chat: Chat) -> list[Tool]:
    async def list_conversations(args: SomeConversations) -> ConversationList:
        """List the conversations with this daemon's model, the latest first."""
        return ConversationList(conversations=await agent.conversations.recent(args.limit, scheduled=args.scheduled))

    async def read_conversation(args: LastTurns) -> Conversation:
        """Read the last turns of a conversation."""
        return await agent.conversations.read(args.context_id, args.limit)

    async def send_message(args: NewMessage) -> TurnId:
        """Start a turn of this daemon's model, and return at once. The same text resumes a turn that did not finish."""
        return await chat.send(args.context_id or uuid.uuid4().hex, args.text)

    async def retry_turn(args: OneConversation) -> TurnId:
        """Resume a conversation's last turn from its last stored step. No effect is repeated."""
        return await chat.retry(args.context_id)

    async def stop_turn(args: Stopping) -> TurnId:
        """Stop a conversation's running turn, or give up one that broke off."""
        return await chat.stop(args.context_id, force=args.force)

    readers, writers = (list_conversations, read_conversation), (send_message, retry_turn, stop_turn)
    return [Tool.of(it, read_only=it in readers, for_people=True) for it in (*readers, *writers)]
