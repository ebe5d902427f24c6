"""`host.chat`: turns that go on with nobody waiting for them, as the console's do."""

import asyncio
import logging
import uuid
from contextlib import suppress

from protoagent.agent.agent import ModelAgent
from protoagent.agent.conversations import Halt, StoredTurn
from protoagent.basics.concurrency import cancel_all
from protoagent.basics.errors import Conflict, NotFound, explained
from protoagent.basics.models import Model
from protoagent.basics.redaction import redact

log = logging.getLogger(__name__)


class TurnId(Model):
    context_id: str
    turn_id: str


class Chat:
    def __init__(self, agent: ModelAgent) -> None:
        self._agent = agent
        self._tasks: set[asyncio.Task[None]] = set()
        self._deciding = asyncio.Lock()

    async def send(self, context_id: str, text: str) -> TurnId:
        """The message of a last turn that did not finish resumes that turn, so sending again repeats no effect."""
        self._agent.check(text)
        async with self._deciding:
            last = None
            with suppress(NotFound):
                last = await self._last_turn(context_id)
            if last and last.text.split() == redact(text).split() and (last.state == "running" or last.may_retry):
                return await self._resume(context_id, last)
            if last and last.state == "running":
                raise Conflict(
                    "The last message is still being answered; wait for it, or stop it.", code="turn_running"
                )
            return await self._start(context_id, uuid.uuid4().hex, text)

    async def retry(self, context_id: str) -> TurnId:
        self._agent.require_model()
        async with self._deciding:
            last = await self._last_turn(context_id)
            if not (last.state == "running" or last.may_retry):
                raise Conflict("That turn cannot be retried; send a new message.", code="turn_over")
            return await self._resume(context_id, last)

    async def stop(self, context_id: str, *, force: bool) -> TurnId:
        """Stop the turn that is running. One that broke off is given up, and so no longer waits for a person."""
        async with self._deciding:
            last, conversations = await self._last_turn(context_id), self._agent.conversations
            if progress := conversations.running.get((context_id, last.turn_id)):
                progress.stop(force=force)
            elif last.halt and last.may_retry:
                await conversations.halt(context_id, last.turn_id, Halt(**dict(last.halt) | {"why": "stopped"}))
            else:
                raise Conflict("That turn has ended already.", code="turn_over")
            self._agent.changed.notify()
            return TurnId(context_id=context_id, turn_id=last.turn_id)

    async def close(self) -> None:
        await cancel_all(self._tasks)

    async def _last_turn(self, context_id: str) -> StoredTurn:
        return (await self._agent.conversations.read(context_id, 1)).turns[0]

    async def _resume(self, context_id: str, turn: StoredTurn) -> TurnId:
        if turn.state == "running":
            return TurnId(context_id=context_id, turn_id=turn.turn_id)
        return await self._start(context_id, turn.turn_id, turn.text)

    async def _start(self, context_id: str, turn_id: str, text: str) -> TurnId:
        """It returns once the message is stored, so that a message which was accepted is never lost."""
        stored = asyncio.get_running_loop().create_future()

        async def run() -> None:
            try:
                await self._agent.take_turn(
                    text, context_id, turn_id, "chat", on_stored=lambda: stored.set_result(None)
                )
            except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
                error = explained(failure, "A turn")
                log.warning("A turn failed: %s", error.detail)
                if not stored.done():
                    stored.set_exception(error)

        task = asyncio.create_task(run(), name=f"turn {turn_id}")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        await asyncio.shield(stored)
        return TurnId(context_id=context_id, turn_id=turn_id)
