"""Ports on this machine's loopback."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_HOST = r"(?:\blocalhost|\b127(?:\.\d+){3}|\[::1\]|(?<![\w:])::1)"
_ADDRESS = re.compile(rf"{_HOST}[\"')]*(?::|,\s*(?:port=)?|,? port )(\d{{1,5}})\b|\b(https?)://{_HOST}(?![:\w.])")
_LISTENING = "0A"


def loopback_ports(texts: Iterable[str]) -> set[int]:
    """The ports that the texts name, in URLs or as programs print them."""
    found = [it for text in texts for it in _ADDRESS.findall(text)]
    return {port for number, scheme in found if 0 < (port := int(number or (80, 443)[scheme == "https"])) < 2**16}


def listening_ports() -> set[int]:
    """Read from the kernel's table, so nothing is connected to."""
    ports = set()
    for name in ("tcp", "tcp6"):
        with suppress(OSError):
            rows = (line.split() for line in Path("/proc/net", name).read_text().splitlines()[1:])
            ports |= {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTENING}
    return ports
