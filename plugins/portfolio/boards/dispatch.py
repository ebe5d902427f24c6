"""Sending one feature now."""

import uuid
from datetime import datetime, timedelta

from protoagent.sdk import Conflict, Document, Host, JsonFile, Model, PeerError, digest, utc_now

from ...project_board.api import Created, CreateFeature
from .client import BoardClient

INTENT_LIFETIME = timedelta(days=30)


class Intent(Model):
    key: str
    at: datetime


class Intents(Document):
    unanswered: dict[str, Intent] = {}


class Dispatcher:
    """A dispatch with no key of its own is given one, which is kept until the team has answered.

    So the same call, made again after a timeout or a crash, cannot make a second feature.
    """

    def __init__(self, host: Host) -> None:
        self._file = JsonFile(host.root / "portfolio_dispatches.json", Intents)

    async def send(self, board: BoardClient, request: CreateFeature) -> Created:
        if request.key:
            return await _send(board, request)
        call, now = digest(board.agent.id, request.model_dump_json()), utc_now()
        async with self._file.edit() as stored:
            stored.unanswered = {
                it: intent for it, intent in stored.unanswered.items() if now - intent.at < INTENT_LIFETIME
            }
            intent = stored.unanswered.setdefault(call, Intent(key=str(uuid.uuid4()), at=now))
        try:
            created = await _send(board, request.model_copy(update={"key": intent.key}))
        except Conflict:
            await self._answered(call)
            raise
        await self._answered(call)
        return created

    async def _answered(self, call: str) -> None:
        async with self._file.edit() as stored:
            stored.unanswered.pop(call, None)


async def _send(board: BoardClient, request: CreateFeature) -> Created:
    async def as_it_is() -> CreateFeature:
        return request

    try:
        created = await board.dispatch(as_it_is)
    except PeerError as error:
        if error.code == "title_taken":
            raise Conflict(error.detail, code=error.code) from None
        if error.code == "not_ready":
            raise
        detail = f"{error.detail.rstrip('.')}. It does not count as dispatched, and is safe to send again."
        raise PeerError(detail, code=error.code) from None
    assert created
    return created
