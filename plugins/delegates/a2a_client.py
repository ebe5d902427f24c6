"""Sending one A2A message and waiting for its answer.

The message goes to the URL that was registered. The agent's card is never asked where to send it, so a card
cannot lead the token to another origin.
"""

import asyncio
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from protoagent.sdk import Model, Peer, PeerError, Peers, redact, shorten

POLL_INTERVAL_S = 1
INVALID_PARAMS = -32602


class _Part(Model):
    text: str = ""
    data: Any = None


class _Parts(Model):
    parts: list[_Part] = []


class _Status(Model):
    state: str
    message: _Parts = _Parts()


class _Task(Model):
    id: str
    status: _Status
    artifacts: list[_Parts] = []


class _Sent(Model):
    task: _Task | None = None
    message: _Parts | None = None


class _Error(Model):
    code: int = 0
    message: str = ""
    data: Any = None

    @property
    def word(self) -> str:
        """The stable code that a protoagent daemon gives its refusal."""
        details = (
            (it.get("metadata") for it in self.data if isinstance(it, dict)) if isinstance(self.data, list) else ()
        )
        return next((shorten(str(it["code"]), 60) for it in details if isinstance(it, dict) and "code" in it), "")


class _Response(Model):
    result: _Task | _Sent | None = None
    error: _Error | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    data: list[Any]


async def send_message(
    peers: Peers, peer: Peer, text: str, data: Mapping[str, Any] | None = None, *, timeout_s: float
) -> Reply:
    """The agent's answer. Anything short of a completed task or a plain message raises `PeerError`."""
    deadline = time.monotonic() + timeout_s
    parts: list[Any] = [{"text": text}, {"data": data}] if data else [{"text": text}]
    message = {"role": "ROLE_USER", "messageId": str(uuid.uuid4()), "parts": parts}
    params = {"message": message, "configuration": {"historyLength": 0}}
    answer = await _call(peers, peer, "SendMessage", params, timeout_s)
    while isinstance(answer, _Task) and answer.status.state in ("TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"):
        if time.monotonic() + POLL_INTERVAL_S >= deadline:
            raise PeerError(f"{peer.name} did not finish within {timeout_s:g} s.", code="peer_timeout")
        await asyncio.sleep(POLL_INTERVAL_S)
        answer = await _call(peers, peer, "GetTask", {"id": answer.id}, deadline - time.monotonic())
    if isinstance(answer, _Parts):
        return _reply([answer])
    reply = _reply(answer.artifacts or [answer.status.message])
    if answer.status.state != "TASK_STATE_COMPLETED":
        state = shorten(answer.status.state.removeprefix("TASK_STATE_").lower(), 40)
        said = shorten(reply.text, 300) or "it gave no reason."
        raise PeerError(f"{peer.name} ended the task as {state}: {said}", code="task_failed")
    return reply


async def _call(peers: Peers, peer: Peer, method: str, params: Any, timeout_s: float) -> _Task | _Parts:
    body = {"jsonrpc": "2.0", "id": str(uuid.uuid4()), "method": method, "params": params}
    response = await peers.request(
        peer, "POST", "/a2a", _Response, body=body, headers={"A2A-Version": "1.0"}, timeout_s=timeout_s
    )
    if response.error:
        detail = f"{peer.name} refused: {shorten(redact(response.error.message), 600)}"
        if response.error.code == INVALID_PARAMS:
            raise PeerError(detail, code=redact(response.error.word) or "peer_refused", peer_status=400)
        raise PeerError(detail, code="peer_refused")
    result = response.result
    answer = (result.task or result.message) if isinstance(result, _Sent) else result
    if answer is None:
        raise PeerError(f"{peer.name} answered with neither a task nor a message.", code="peer_nonsense")
    return answer


def _reply(sources: list[_Parts]) -> Reply:
    parts = [part for source in sources for part in source.parts]
    text = "\n".join(part.text for part in parts if part.text)
    return Reply(redact(text), [part.data for part in parts if part.data is not None])
