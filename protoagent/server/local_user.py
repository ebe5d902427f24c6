"""Which user of this machine is at the other end of a connection, as Linux's table of sockets has it."""

import ipaddress
import struct
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from aiohttp import web

TRIES = 3  # The table is read in pieces, and a row can be missed while other sockets come and go.

_known: WeakKeyDictionary[object, int | None] = WeakKeyDictionary()


def local_user(request: web.Request) -> int | None:
    """The caller's uid; None for a caller on another machine, and on a system that does not say."""
    if (transport := request.transport) is None:
        return None
    if transport not in _known:
        ends = (transport.get_extra_info("peername"), transport.get_extra_info("sockname"))
        owners = (_owner(*ends) for _ in range(TRIES if all(ends) else 0))
        _known[transport] = next((it for it in owners if it is not None), None)
    return _known[transport]


def _owner(theirs: tuple[str, int], ours: tuple[str, int]) -> int | None:
    # An IPv6 socket can connect to an IPv4 address, and is then listed with the mapped form of it.
    for table, prefix in [("tcp6", "")] if ":" in ours[0] else [("tcp", ""), ("tcp6", "::ffff:")]:
        wanted = " ".join(_as_listed(prefix + host, port) for host, port, *_ in (theirs, ours))
        with suppress(OSError), Path("/proc/net", table).open() as rows:
            for row in rows:
                if wanted in row:
                    return int(row.split()[7])
    return None


def _as_listed(host: str, port: int) -> str:
    words = struct.iter_unpack("=I", ipaddress.ip_address(host).packed)
    return "".join(f"{word:08X}" for (word,) in words) + f":{port:04X}"
