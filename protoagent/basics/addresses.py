"""What a host's spelling means. Every client command loads this, so it imports only the standard library."""

import ipaddress
import socket

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address


def ip_address(host: str) -> IpAddress | None:
    """The address that `host` spells, in any form that a resolver accepts (0x7f.1 too); None for a name."""
    unzoned = host.partition("%")[0]
    try:
        address = ipaddress.ip_address(socket.getaddrinfo(unzoned, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    except (OSError, ValueError):
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = ip_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def reachable_host(bound: str) -> str:
    """Where this machine reaches a server that listens on `bound`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)
