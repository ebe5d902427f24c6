"""Which repository a review was of, by a name that is the same however it was reached."""

import re
from dataclasses import dataclass
from pathlib import Path

from .snapshot import Pinned, is_url, without_credentials

_URL = re.compile(r"(?:\w[\w+.-]*://(?P<host>[^/]*?)(?::\d+)?/|[^@]+@(?P<ssh_host>[^:]+):/?)(?P<path>.*)", re.DOTALL)


def identity(place: str) -> str:
    """`host/owner/name` for any form of URL, so that SSH and HTTPS agree. A folder is its path."""
    found = _URL.fullmatch(without_credentials(place)) if is_url(place) else None
    if found is None:
        return place
    path = found["path"].strip("/").removesuffix(".git")
    return f"{host}/{path}".lower() if (host := found["host"] or found["ssh_host"]) else f"/{path}"


@dataclass(frozen=True)
class Reviewed:
    pinned: Pinned
    ambiguous: bool = False
    """The flow lists several repositories, and the payload did not choose."""
    configured_branch: str = ""

    @property
    def url(self) -> str:
        """Empty for a folder whose origin is missing, or is another folder."""
        return remote if is_url(remote := self.pinned.remote or "") else ""

    @property
    def identity(self) -> str:
        return identity(self.url) or str(Path(self.pinned.source, self.pinned.remote or "").resolve())
