"""The HTTP client for one model gateway: its key, its headers and its query."""

import ssl
from functools import cache

import httpx

from protoagent.basics.addresses import is_loopback
from protoagent.basics.errors import ConfigError
from protoagent.config.gateway import GatewayOptions, remember_credential
from protoagent.instance.current import environment


def secret_headers(options: GatewayOptions) -> dict[str, str]:
    """The values that `headers_env` names, which are masked from here on. One that is not set is empty."""
    found = {name: environment().get(variable, "") for name, variable in options.headers_env.items()}
    return {name: remember_credential(value.strip()) for name, value in found.items()}


def connect(api_base: str, key: str, options: GatewayOptions, timeout_s: float) -> httpx.AsyncClient:
    """It follows no redirect, so the key and the headers go to one origin."""
    headers = httpx.Headers({"Authorization": f"Bearer {key}"} if key else {})
    headers.update(options.headers)
    for name, value in secret_headers(options).items():
        if not (value and value.isascii() and value.isprintable()):
            problem = "must be printable ASCII" if value else "is not set"
            raise ConfigError(f"{options.headers_env[name]} {problem}; headers_env names it for the header {name}.")
        headers[name] = value
    url = httpx.URL(api_base)
    return httpx.AsyncClient(
        headers=headers,
        params=options.query,
        timeout=httpx.Timeout(timeout_s, connect=10, pool=None),
        verify=_trusted_roots() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        trust_env=not is_loopback(url.host),
    )


@cache
def _trusted_roots() -> ssl.SSLContext:
    return ssl.create_default_context()
