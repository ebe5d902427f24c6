"""One streamed call to an OpenAI-compatible gateway, retried as the gateway asks."""

import asyncio
import json
import logging
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from pydantic import ValidationError

from protoagent.agent.connection import connect, secret_headers
from protoagent.agent.events import OnEvent, Retrying, TextStreamed, ignore
from protoagent.agent.messages import Message
from protoagent.agent.stream import Reply, bounded, event_data
from protoagent.agent.wire import Chunk, complaint, status_in
from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import backoff
from protoagent.basics.errors import BadInput, ConfigError, PeerError
from protoagent.basics.parsing import parse_json
from protoagent.basics.redaction import redact, remember_secret
from protoagent.basics.text import one_line, shorten
from protoagent.config.settings import ModelSettings

log = logging.getLogger(__name__)

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 120

_MENDS = {
    **dict.fromkeys((400, 422), "check the model's name, and set extra_body if it needs a field added or left out"),
    **dict.fromkeys((401, 403), "check OPENAI_API_KEY, or a delegate's api_key"),
    402: "add credit at the gateway",
}


class _Passing(Exception):
    """A failure that may not happen again."""

    def __init__(self, cause: str, wait_s: float | None = None, status: int = 502) -> None:
        super().__init__(cause)
        self.wait_s, self.status = wait_s, status


class ModelClient:
    """Asks an OpenAI-compatible gateway for a model's next message, with retries."""

    def __init__(self, settings: ModelSettings, key: str) -> None:
        self.settings = settings
        self._key = remember_secret(key.strip())
        secret_headers(settings)
        self._http: httpx.AsyncClient | None = None

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]] = (), on_event: OnEvent = ignore
    ) -> Message:
        """The model's next message. Only a reply that arrived whole is given, so a retry repeats no effect."""
        body = self._body(messages, tools)
        attempt = 0
        while True:
            try:
                return await self._attempt(body, on_event)
            except _Passing as failure:
                wait_s = backoff(attempt + 1, FIRST_WAIT_S, 30) if failure.wait_s is None else failure.wait_s
                if wait_s > LONGEST_WAIT_S:
                    raise self._error(f"{failure}; try again in {wait_s:.0f} s, as it asks", failure.status) from None
                if attempt == self.settings.max_retries:
                    raise self._error(f"{failure}; check that it is running, and try again", failure.status) from None
                detail = self._error(str(failure)).detail
            attempt += 1
            log.warning("%s Trying again in %.1f s.", detail, wait_s)
            await on_event(Retrying(detail=detail, wait_s=wait_s))
            await asyncio.sleep(wait_s)

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()

    def _body(self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]]) -> bytes:
        settings = self.settings
        shown = [it if it.echo_to == settings.fingerprint else it.without_echo() for it in messages]
        body: dict[str, Any] = {"model": settings.name, "messages": [it.on_the_wire() for it in shown], "stream": True}
        if settings.extra_body.get("stream", True):
            body["stream_options"] = {"include_usage": True}
        body |= settings.extra_body | {"tools": tools or None}
        return compact_json({name: value for name, value in body.items() if value is not None}).encode()

    async def _attempt(self, body: bytes, on_event: OnEvent) -> Message:
        self._http = self._http or self._connect()
        url, headers = f"{self.settings.api_base}/chat/completions", {"Content-Type": "application/json"}
        try:
            async with self._http.stream("POST", url, content=body, headers=headers) as answer:
                if not answer.is_success:
                    raise await self._refusal(answer)
                reply = await self._read(answer, on_event)
        except httpx.TimeoutException:
            raise _Passing("did not answer in time") from None
        except httpx.HTTPError as error:
            raise _Passing(f"could not be reached or broke off ({_quote(str(error) or 'no reason')})") from None
        except ValidationError:
            raise self._error("did not answer with a chat completion; check api_base") from None
        if reply.ended_in_error:
            raise _Passing(f"failed in mid-reply (finish_reason {_quote(reply.finish_reason)})")
        if rest := reply.rest():
            await on_event(TextStreamed(text=rest))
        return reply.message(self.settings)

    async def _read(self, answer: httpx.Response, on_event: OnEvent) -> Reply:
        reply = Reply()

        async def take(data: bytes) -> None:
            chunk = Chunk.model_validate_json(data)
            if failure := chunk.failure:
                cause = f"failed in mid-reply ({_quote(complaint(failure) or str(failure))})"
                raise self._failure(status_in(failure) or 500, cause)
            if text := reply.add(chunk):
                await on_event(TextStreamed(text=text))

        if "text/event-stream" not in answer.headers.get("content-type", "").lower():
            await take(await _whole(answer))
            if not reply.finish_reason:
                raise self._error("did not answer with a chat completion; check api_base")
            return reply
        done = False
        async for data in event_data(bounded(answer.aiter_bytes())):
            done = done or data == b"[DONE]"
            if not done:
                await take(data)
        if not (done or reply.finish_reason):
            raise _Passing("broke off in mid-reply")
        return reply

    async def _refusal(self, answer: httpx.Response) -> Exception:
        status, said = answer.status_code, _quote(_cause_in(await _whole(answer)))
        cause = f"answered {status} ({said})" if said else f"answered {status}"
        return self._failure(status, cause, asked_wait(answer.headers))

    def _failure(self, status: int, cause: str, wait_s: float | None = None) -> Exception:
        if status in (408, 429) or status >= 500:
            return _Passing(cause, wait_s, status)
        return self._error(
            f"{cause}; {_MENDS.get(status, 'check api_base and name, and query if it needs one')}", status
        )

    def _connect(self) -> httpx.AsyncClient:
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError("The model's key must be printable ASCII; check OPENAI_API_KEY.")
        return connect(self.settings.api_base, self._key, self.settings, self.settings.timeout_s)

    def _error(self, problem: str, status: int | None = None) -> PeerError:
        return PeerError(
            f"The model gateway at {self.settings.api_base} {problem}.", code="model_failed", peer_status=status
        )


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def asked_wait(headers: httpx.Headers) -> float | None:
    """The seconds that `Retry-After-Ms`, or `Retry-After` as a number or a date, asks for."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) / per_second):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, TypeError):
        return max((parsedate_to_datetime(headers["retry-after"]) - utc_now()).total_seconds(), 0)
    return None


async def _whole(answer: httpx.Response) -> bytes:
    return b"".join([piece async for piece in bounded(answer.aiter_bytes())])


def _cause_in(body: bytes) -> str:
    """A page of HTML says nothing that its status does not."""
    text = body.decode(errors="replace").strip()
    with suppress(BadInput):
        return complaint(parse_json(body, "The error")) or text
    return "" if text.startswith("<") else text


def _quote(said: str) -> str:
    """Masked before it is cut, since half a key would not be recognised."""
    return shorten(one_line(redact(said)), 300).rstrip(".")
