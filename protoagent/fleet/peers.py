"""HTTP calls to other agents. Each way that one can fail becomes a sentence here, once."""

import asyncio
import json
import os
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import aiohttp
from aiohttp.abc import ResolveResult
from pydantic import BaseModel, ValidationError
from yarl import URL

from protoagent.basics.errors import PeerError
from protoagent.basics.redaction import redact
from protoagent.basics.text import shorten
from protoagent.basics.urls import is_metadata

M = TypeVar("M", bound=BaseModel)

MAX_REPLY_BYTES = 512 * 1024 * 1024
PARSED_OFF_LOOP_BYTES = 256 * 1024


@dataclass(frozen=True)
class Peer:
    """Another agent to call: its name, URL and token."""

    name: str
    url: str
    token: str = field(default="", repr=False)


class ScreenedResolver(aiohttp.ThreadedResolver):
    """Refuses a name that leads to a metadata address."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if any(is_metadata(result["host"]) for result in found):
            raise OSError(None, "its name leads to a link-local or cloud metadata address")
        return found


class Peers:
    """One connection pool for the whole fleet. Redirects are never followed, so a token goes to one origin."""

    def __init__(self) -> None:
        self._opened: aiohttp.ClientSession | None = None

    @property
    def _session(self) -> aiohttp.ClientSession:
        """Opened at the first request, which most teams never make."""
        self._opened = self._opened or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=ScreenedResolver()),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
        )
        return self._opened

    async def close(self) -> None:
        if self._opened:
            await self._opened.close()

    async def request(
        self,
        peer: Peer,
        method: str,
        path: str,
        reply: type[M],
        *,
        timeout_s: float,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> M:
        """Send one request and parse its answer as `reply`. `path`, with its query, is already URL-encoded."""
        sent = {**(headers or {}), **({"Authorization": f"Bearer {peer.token}"} if peer.token else {})}
        payload = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        if payload:
            sent["Content-Type"] = "application/json"
        url = URL(peer.url + path, encoded=True)
        try:
            async with (
                asyncio.timeout(timeout_s),
                self._session.request(method, url, data=payload, headers=sent, allow_redirects=False) as response,
            ):
                data = await _read(peer, response)
        except TimeoutError:
            raise PeerError(f"{peer.name} did not answer within {timeout_s:g} s.", code="peer_timeout") from None
        except aiohttp.ClientConnectorCertificateError as error:
            cause = getattr(error.certificate_error, "verify_message", "").rstrip(".")
            raise PeerError(
                f"The certificate of {peer.name} at {peer.url} is not trusted ({cause}); "
                "mend it or, for a private CA, name that in SSL_CERT_FILE and restart.",
                code="peer_unreachable",
            ) from None
        except aiohttp.ClientConnectorError as error:
            raise PeerError(
                f"{peer.name} cannot be reached at {peer.url} ({_cause(error.os_error)}); check that it is running.",
                code="peer_unreachable",
            ) from None
        except aiohttp.ClientError:
            raise PeerError(f"{peer.name} broke off its reply.", code="peer_broke_off") from None
        if response.status >= 300:
            raise _refusal(peer, url.path, response.status, data)
        try:
            if len(data) > PARSED_OFF_LOOP_BYTES:
                return await asyncio.to_thread(reply.model_validate_json, data)
            return reply.model_validate_json(data)
        except ValidationError as error:
            invalid = error.errors()[0]["type"] == "json_invalid"
            what = f"{response.content_type} that is not valid JSON" if invalid else "JSON of an unexpected shape"
            raise PeerError(
                f"{peer.name} answered {url.path} with {what}; check that {peer.url} is an agent.",
                code="peer_nonsense",
            ) from None


async def _read(peer: Peer, response: aiohttp.ClientResponse) -> bytearray:
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > MAX_REPLY_BYTES:
            raise PeerError(f"{peer.name} sent more than the limit of 512 MB.", code="too_large")
    return data


def _cause(error: OSError) -> str:
    plain = isinstance(error, ConnectionError) and error.errno
    return os.strerror(error.errno or 0).lower() if plain else error.strerror or str(error)


def _refusal(peer: Peer, path: str, status: int, data: bytearray) -> PeerError:
    if status < 400:
        detail = f"{peer.name} answered with a redirect ({status}), which is not followed; register its final URL."
        return PeerError(detail, code="peer_redirected", peer_status=status)
    if status == 401:
        detail = (
            f"{peer.name} refused the token (401); edit the remote to set it (`protoagent fleet edit --token-env`)."
        )
        return PeerError(detail, code="peer_unauthorized", peer_status=status)
    try:
        problem = _Problem.model_validate_json(data)
    except ValidationError:
        return PeerError(f"{peer.name} answered {status} at {path}.", code="peer_refused", peer_status=status)
    verb = "says" if status in (400, 409) else f"answered {status}"
    detail = f"{peer.name} {verb}: {shorten(redact(problem.detail), 600)}"
    return PeerError(detail, code=shorten(redact(problem.code), 60), peer_status=status)


class _Problem(BaseModel, defer_build=True):
    detail: str
    code: str = "peer_refused"
