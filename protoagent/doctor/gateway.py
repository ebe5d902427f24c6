"""Asking a model gateway for its list of models, which proves the address and the key and costs no tokens."""

import asyncio
import re

import httpx

from protoagent.agent.connection import connect
from protoagent.basics.errors import BadInput, PeerError
from protoagent.basics.redaction import redact, remember_secret
from protoagent.basics.urls import agent_url
from protoagent.config.gateway import GatewayOptions
from protoagent.instance.current import environment

TIMEOUT_S = 10


async def check_gateway(api_base: str, key_variable: str, options: GatewayOptions | None = None) -> str:
    """Say that the gateway answers a request with the key in `key_variable`, or raise with the cause."""
    try:
        base = agent_url(api_base)
    except ValueError as error:
        raise BadInput(f"model.api_base {error}.", code="bad_gateway") from None
    options = options or GatewayOptions()
    key = remember_secret(environment().get(key_variable, "").strip())
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{key_variable} must be printable ASCII, to fit in a header.", code="bad_gateway")
    # Azure lists its models beside its deployments, and not under each.
    listing = re.sub(r"(?<=/openai)/deployments/[^/]+$", "", base) + "/models"
    response = await _get(listing, key, options)
    if response.status_code in (401, 403):
        cause = f"refused the key in {key_variable}" if key else "wants a key"
        mend = f"set {key_variable} to one that it accepts" if key_variable else "none was sent"
        if sent := [*options.headers, *options.headers_env]:
            mend += f", and check the headers that were sent: {', '.join(sent)}"
        raise PeerError(f"The gateway {base} {cause} ({response.status_code}); {mend}.", code="gateway_refused")
    if not response.is_success or "html" in response.headers.get("content-type", "").lower():
        raise PeerError(
            f"The gateway answered {listing} with {response.status_code} and no list of models; "
            "check model.api_base, which usually ends in /v1.",
            code="bad_gateway",
        )
    return f"{base} answers {f'with the key in {key_variable}' if key else 'without a key'}."


async def _get(url: str, key: str, options: GatewayOptions) -> httpx.Response:
    """The body is not read."""
    try:
        async with (
            asyncio.timeout(TIMEOUT_S),
            connect(url, key, options, TIMEOUT_S) as client,
            client.stream("GET", url) as response,
        ):
            return response
    except (httpx.HTTPError, TimeoutError) as error:
        cause = redact(str(error)) or f"no answer within {TIMEOUT_S} s"
        raise PeerError(
            f"The gateway at {url} cannot be reached ({cause}); start it, or mend model.api_base.",
            code="gateway_unreachable",
        ) from None
