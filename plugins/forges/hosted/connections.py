"""A team's one HTTP client, and its line to each site."""

import ssl
from functools import cache

import httpx

from protoagent.sdk import environment

from ..sites import Site
from .accounts import Accounts
from .rest import Rest


class Connections:
    def __init__(self, request_timeout_s: float, checks_grace_s: float, accounts: Accounts) -> None:
        self._accounts = accounts
        self.checks_grace_s = checks_grace_s
        self._timeout_s = request_timeout_s
        self._client: httpx.AsyncClient | None = None
        self._rests: dict[Site, Rest] = {}

    def rest(self, site: Site) -> Rest:
        if site not in self._rests:
            trusted = _certificates(environment().get("SSL_CERT_FILE") or None)
            self._client = self._client or httpx.AsyncClient(verify=trusted, timeout=None)
            self._rests[site] = Rest(self._client, site, self._accounts.of(site), self._timeout_s)
        return self._rests[site]

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()


@cache
def _certificates(file: str | None) -> ssl.SSLContext:
    """Loading them takes tens of milliseconds and a megabyte, so the teams of a host share them."""
    return ssl.create_default_context(cafile=file)
