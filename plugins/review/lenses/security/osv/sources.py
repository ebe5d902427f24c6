"""Where advisories come from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from protoagent.sdk import environment

if TYPE_CHECKING:
    from .packages import Package
    from .records import Record

PUBLIC_API = "https://api.osv.dev"
VARIABLE = "PROTOAGENT_OSV"
OFF = "off"


@dataclass
class Matches:
    records: "dict[Package, list[Record]]" = field(default_factory=dict)
    """Only the packages that were really checked have an entry."""
    aliased: "dict[str, Record]" = field(default_factory=dict)
    """Records that unscored matches name as aliases, which may hold a score."""
    unchecked: list[str] = field(default_factory=list)
    version: str | None = None
    """When the source's newest record was modified, if it can tell."""


class Source(Protocol):
    def match(self, packages: "Sequence[Package]") -> Matches:
        """Never raises for the source's own faults: they are sentences in `unchecked`."""


def is_api(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def clean_source(typed: str) -> str:
    """`off`, a URL or an absolute path. Empty stays empty, and means the default."""
    if typed.lower() in ("", OFF):
        return typed.lower()
    if not is_api(typed):
        if "://" in typed:
            raise ValueError("must be an http or https URL, a folder, a zip file, or off")
        return str(Path(os.path.expanduser(typed)).absolute())  # noqa: PTH111 - pathlib raises on an unknown ~user.
    parts = urlsplit(typed)
    if not parts.hostname or parts.username or parts.password or parts.query or parts.port == 0:
        raise ValueError("must be a URL with a host, and without credentials or a query")
    return typed.rstrip("/").removesuffix("/querybatch").removesuffix("/v1")


def chosen_source(typed: str) -> str:
    return typed or clean_source(environment().get(VARIABLE, "").strip()) or PUBLIC_API
