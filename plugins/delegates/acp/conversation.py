"""The requests of one turn: greet the agent, open a session, and send the prompt."""

import asyncio
import json
from pathlib import Path
from typing import Any

from acp import RequestError
from acp.connection import Connection
from pydantic import ValidationError

from ..presets import Stance
from .channel import Channel
from .listener import Listener
from .messages import Initialized, NewSession, PermissionRequest, Spending, TurnEnded, first_problem
from .settings import AcpSettings
from .signals import AUTH_REQUIRED, WANTS_TYPED_FAILURES, Ending

PROTOCOL_VERSION = 1
MOST_NUDGES = 3
NUDGE = "That was not allowed. Go on with the work without it, or say why you cannot."
STOPS = {
    "end_turn": "",
    "max_tokens": "stopped at its token limit",
    "max_turn_requests": "stopped at its limit of model requests",
    "refusal": "refused the work",
    "cancelled": "cancelled its turn",
}


class Conversation:
    def __init__(self, channel: Channel, listener: Listener) -> None:
        self.fault: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        """Gets our own error in answering the agent, which the library would log and carry on from."""
        self._listener = listener
        self._connection = Connection(self._answer, channel)
        self._session_id = ""
        self._stopping = False

    async def run(self, settings: AcpSettings, folder: Path, prompt: str, *, confined: bool) -> Ending | None:
        """None if the agent's output ended before its turn did."""
        try:
            return await self._open(settings, folder, confined) or await self._work(prompt)
        except RequestError as error:
            cause = f"{error} {json.dumps(error.data) if error.data else ''}"
            return Ending.by(self._listener.signals.in_error(error.code, str(error), error.data), cause)
        except ValidationError as error:
            return Ending("broke the protocol", first_problem(error))
        except ConnectionError:
            return None

    async def cancel(self) -> bool:
        """Ask the agent to stop, and say whether it had a turn to stop."""
        self._stopping = True
        if self._session_id:
            await self._connection.send_notification("session/cancel", {"sessionId": self._session_id})
        await self._listener.cancel_requests()
        return bool(self._session_id)

    async def close(self) -> None:
        await self._listener.cancel_requests()
        await self._connection.close()

    async def _open(self, settings: AcpSettings, folder: Path, confined: bool) -> Ending | None:
        """Open a session that asks as the policy needs, or give the ending that prevents it."""
        wanted = WANTS_TYPED_FAILURES if settings.preset == "codex" else {}
        greeting = await self._ask("initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities=wanted)
        hello = Initialized.model_validate(greeting)
        if hello.protocol_version != PROTOCOL_VERSION:
            return Ending(f"speaks ACP {hello.protocol_version}, not {PROTOCOL_VERSION}")
        stance = settings.stance(hello.agent_info.name if hello.agent_info else "", confined=confined)
        session = NewSession.model_validate(await self._new_session(folder, settings.login_method(), stance))
        modes = [it.id for it in session.modes.available_modes] if session.modes else []
        if stance.mode in modes:
            await self._ask("session/set_mode", sessionId=session.session_id, modeId=stance.mode)
        elif stance.mode and modes and settings.must_ask:
            return Ending(f"has no mode {stance.mode}, so it cannot be made to ask for permission")
        self._session_id = session.session_id
        return None

    async def _work(self, prompt: str) -> Ending:
        """Some agents end their turn at a refusal, and what they leave must not pass for finished work."""
        for text in (prompt, *[NUDGE] * MOST_NUDGES):
            self._listener.just_refused = False
            blocks = [{"type": "text", "text": text}]
            reply = await self._ask("session/prompt", sessionId=self._session_id, prompt=blocks)
            self._listener.record(Spending.model_validate(reply))
            stop_reason = TurnEnded.model_validate(reply).stop_reason
            if broke := self._listener.signals.in_result(reply):
                return broke
            if self._stopping or not (self._listener.just_refused and stop_reason in ("end_turn", "cancelled")):
                return Ending(STOPS[stop_reason])
        return Ending("stopped each time that it was refused permission")

    async def _new_session(self, folder: Path, auth_method: str, stance: Stance) -> Any:
        """Logs in only when told to, since doing so may replace the login that the user has stored."""
        meta = {"_meta": stance.session_meta} if stance.session_meta else {}
        params = {"cwd": str(folder), "mcpServers": [], **meta}
        try:
            return await self._ask("session/new", **params)
        except RequestError as error:
            if error.code != AUTH_REQUIRED or not auth_method:
                raise
        await self._ask("authenticate", methodId=auth_method)
        return await self._ask("session/new", **params)

    async def _ask(self, method: str, **params: Any) -> Any:
        result = await self._connection.send_request(method, params)
        self._listener.heard()
        return result

    async def _answer(self, method: str, params: Any, _is_notification: bool) -> Any:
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
