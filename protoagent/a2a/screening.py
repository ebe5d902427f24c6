"""Which URLs may get push notifications: those with public addresses, and hosts that the config allows."""

import ipaddress
import socket
from collections.abc import Collection

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from protoagent.basics.addresses import IpAddress, ip_address
from protoagent.basics.errors import BadInput
from protoagent.basics.text import shorten
from protoagent.basics.urls import host_name, is_metadata

MAX_URL_LENGTH = 2000

# IPv6 addresses whose last 32 bits are the IPv4 address that they lead to.
_TRANSLATED = [ipaddress.ip_network(it) for it in ("64:ff9b::/96", "::/96", "::ffff:0:0:0/96")]


def is_public(address: IpAddress) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _TRANSLATED):
            return is_public(ipaddress.IPv4Address(address.packed[-4:]))
        if address.sixtofour or address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


class Screen(AbstractResolver):
    """It is also the sender's resolver, so a name that turns private after it was accepted is still refused."""

    def __init__(self, allowed_hosts: Collection[str], resolver: AbstractResolver) -> None:
        self._allowed = allowed_hosts
        self._resolver = resolver

    def check_text(self, typed: str) -> str:
        """Refuse what shows without a look-up, and give the URL's host."""
        try:
            url = URL(typed)
            host = host_name(url.raw_host or "")
        except ValueError:
            raise BadInput("The push URL is not a URL.") from None
        if url.scheme not in ("http", "https") or not host or url.user or url.password:
            raise BadInput("The push URL must look like https://host/path, with no user or password in it.")
        if len(typed) > MAX_URL_LENGTH:
            raise BadInput(f"The push URL is longer than the limit of {MAX_URL_LENGTH} characters.")
        address = ip_address(host)
        private = not is_public(address) if address else host.rpartition(".")[2] == "localhost"
        if (private or is_metadata(host)) and host not in self._allowed:
            raise _not_public(host)
        return host

    async def check(self, typed: str) -> None:
        host = self.check_text(typed)
        if host not in self._allowed and not ip_address(host):
            try:
                await self.resolve(host, family=socket.AF_UNSPEC)
            except OSError:
                raise BadInput(f"The push URL's host {shorten(host, 80)} has no address; check its spelling.") from None

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._resolver.resolve(host, port, family)
        addresses = [ip_address(it["host"]) for it in found]
        if host_name(host) not in self._allowed and not all(it and is_public(it) for it in addresses):
            raise _not_public(host)
        return found

    async def close(self) -> None:
        await self._resolver.close()


def _not_public(host: str) -> BadInput:
    return BadInput(
        f"The push URL's host {shorten(host, 80)} is not a public address; "
        "to allow it, add it to this agent's a2a.push_allowed_hosts.",
        code="push_url_refused",
    )
