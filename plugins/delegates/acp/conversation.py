"""The requests of one turn: greet the agent, open a session, and send the prompt."""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from acp import RequestError
from acp.connection import Connection
from pydantic import ValidationError

from .channel import Channel
from .listener import Listener
from .messages import Initialized, NewSession, PermissionRequest, Spending, TurnEnded, first_problem

PROTOCOL_VERSION = 1
AUTH_REQUIRED = -32000
STOPS = {
    "end_turn": "",
    "max_tokens": "stopped at its token limit",
    "max_turn_requests": "stopped at its limit of model requests",
    "refusal": "refused the work",
    "cancelled": "cancelled its turn",
}


@dataclass(frozen=True)
class Ending:
    failure: str
    """Empty only if the agent finished its turn."""
    cause: str = ""


class Conversation:
    def __init__(self, channel: Channel, listener: Listener) -> None:
        self.fault: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        """Gets our own error in answering the agent, which the library would log and carry on from."""
        self._listener = listener
        self._connection = Connection(self._answer, channel)
        self._session_id = ""

    async def run(self, folder: Path, prompt: str, auth_method: str) -> Ending | None:
        """None if the agent's output ended before its turn did."""
        try:
            hello = await self._ask("initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities={})
            if (version := Initialized.model_validate(hello).protocol_version) != PROTOCOL_VERSION:
                return Ending(f"speaks ACP {version}, not {PROTOCOL_VERSION}")
            self._session_id = NewSession.model_validate(await self._new_session(folder, auth_method)).session_id
            blocks = [{"type": "text", "text": prompt}]
            reply = await self._ask("session/prompt", sessionId=self._session_id, prompt=blocks)
            self._listener.record(Spending.model_validate(reply))
            return Ending(STOPS[TurnEnded.model_validate(reply).stop_reason])
        except RequestError as error:
            failure = "is not logged in" if error.code == AUTH_REQUIRED else "answered with an error"
            return Ending(failure, f"{error} {json.dumps(error.data) if error.data else ''}")
        except ValidationError as error:
            return Ending("broke the protocol", first_problem(error))
        except ConnectionError:
            return None

    async def cancel(self) -> bool:
        """Ask the agent to stop, and say whether it had a turn to stop."""
        if self._session_id:
            await self._connection.send_notification("session/cancel", {"sessionId": self._session_id})
        await self._listener.cancel_requests()
        return bool(self._session_id)

    async def close(self) -> None:
        await self._listener.cancel_requests()
        await self._connection.close()

    async def _new_session(self, folder: Path, auth_method: str) -> Any:
        """Logs in only when told to, since doing so may replace the login that the user has stored."""
        try:
            return await self._ask("session/new", cwd=str(folder), mcpServers=[])
        except RequestError as error:
            if error.code != AUTH_REQUIRED or not auth_method:
                raise
        await self._ask("authenticate", methodId=auth_method)
        return await self._ask("session/new", cwd=str(folder), mcpServers=[])

    async def _ask(self, method: str, **params: Any) -> Any:
        result = await self._connection.send_request(method, params)
        self._listener.heard()
        return result

    async def _answer(self, method: str, params: Any, is_notification: bool) -> Any:
        if is_notification:
            return None
        if method != "session/request_permission":
            raise RequestError.method_not_found(method)
        try:
            request = PermissionRequest.model_validate(params)
        except ValidationError as error:
            raise RequestError.invalid_params({"details": first_problem(error)}) from None
        try:
            return await self._listener.request_permission(request)
        except Exception as error:  # noqa: BLE001 - the turn raises it
            if not self.fault.done():
                self.fault.set_result(error)
            raise RequestError.internal_error() from None
