"""POST /api/chat, which streams a turn as server-sent events, and the stored conversations."""

import logging
import uuid
from contextlib import suppress

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json

from protoagent.agent.agent import ModelAgent
from protoagent.basics.errors import Conflict, ProtoagentError
from protoagent.basics.models import Arguments, Text, Word
from protoagent.basics.redaction import redact
from protoagent.server.http import read_body, read_query, respond, takes
from protoagent.server.streams import event_stream, kept_alive

log = logging.getLogger(__name__)


class ChatRequest(Arguments):
    text: Text
    context_id: Word = Field("", description="The conversation to go on with. Empty starts one.")
    turn_id: Word = Field("", description="The same id resumes or replays the turn, and repeats no effect.")


class Page(Arguments):
    limit: int = Field(100, ge=1, le=10_000)


class ChatRoutes:
    def __init__(self, agent: ModelAgent, keep_alive_s: float) -> None:
        self._agent = agent
        self._keep_alive_s = keep_alive_s

    def table(self) -> list[web.RouteDef]:
        return [
            web.post("/api/chat", self.chat),
            web.get("/api/conversations", self.list_conversations),
            web.get("/api/conversations/{context_id:.+}", self.read_conversation),
        ]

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

    @takes(query=Page)
    async def list_conversations(self, request: web.Request) -> web.Response:
        return respond({"conversations": await self._agent.conversations.recent(read_query(request, Page).limit)})

    @takes(query=Page)
    async def read_conversation(self, request: web.Request) -> web.Response:
        context_id, page = request.match_info["context_id"], read_query(request, Page)
        return respond(await self._agent.conversations.read(context_id, page.limit))
