"""Where advisories come from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from protoagent.sdk import BadInput, environment

if TYPE_CHECKING:
    from .packages import Package
    from .records import Record

PUBLIC_DOWNLOADS = "https://storage.googleapis.com/osv-vulnerabilities"
DOWNLOAD = "download:"
"""Before a URL, it says that `<URL>/<ecosystem>/all.zip` is there. A bare URL is an API."""
VARIABLE = "PROTOAGENT_OSV"
OFF = "off"


@dataclass
class Matches:
    records: "dict[Package, list[Record]]" = field(default_factory=dict)
    """Only the packages that were really checked have an entry."""
    partly_checked: "set[Package]" = field(default_factory=set)
    """Those among them for which some record could not be judged."""
    unknown_sources: "list[Package]" = field(default_factory=list)
    """Unchecked, since they may be built from a source package of another name."""
    aliased: "dict[str, Record]" = field(default_factory=dict)
    """Records that unscored matches name as aliases or as upstream, which may hold a score."""
    unchecked: list[str] = field(default_factory=list)
    version: str | None = None
    """When the source's newest record was modified, if it can tell."""

    def is_checked(self, package: "Package") -> bool:
        return package in self.records and package not in self.partly_checked

    def add(self, other: "Matches") -> None:
        self.records |= other.records
        self.partly_checked |= other.partly_checked
        self.unknown_sources += other.unknown_sources
        self.aliased |= other.aliased
        self.unchecked += other.unchecked
        self.version = max(self.version or "", other.version or "") or None


class Source(Protocol):
    def match(self, packages: "Sequence[Package]") -> Matches:
        """Never raises for the source's own faults: they are sentences in `unchecked`."""


def is_api(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def clean_source(typed: str) -> str:
    """`off`, `download:URL`, an API's URL or an absolute path. Empty stays empty, and means the default."""
    if typed.lower() in ("", OFF):
        return typed.lower()
    if typed.lower().startswith(DOWNLOAD) and "://" in typed:
        return DOWNLOAD + _clean_url(typed[len(DOWNLOAD) :].strip())
    if "://" not in typed:
        return str(Path(os.path.expanduser(typed)).absolute())  # noqa: PTH111 - pathlib raises on an unknown ~user.
    url = _clean_url(typed)
    if url.lower() in (PUBLIC_DOWNLOADS, "https://osv-vulnerabilities.storage.googleapis.com"):
        return DOWNLOAD + url.lower()  # Whoever names the downloads has not asked to send package names.
    return url.removesuffix("/querybatch").removesuffix("/v1")


def check_readable(typed: str, called: str) -> None:
    """Refuse a folder or zip that is not there, which a lens would only report as unchecked."""
    if "://" not in typed and typed.strip().lower() != OFF and not os.access(clean_source(typed.strip()), os.R_OK):
        mend = "give a URL, a folder or zip of OSV records, or off"
        raise BadInput(f"{called} is {typed}, which cannot be read; {mend}.")


def chosen_source(typed: str) -> str:
    return typed or clean_source(environment().get(VARIABLE, "").strip()) or DOWNLOAD + PUBLIC_DOWNLOADS


def _clean_url(typed: str) -> str:
    if not is_api(typed):
        raise ValueError("must be an http or https URL, download:URL, a folder, a zip file, or off")
    parts = urlsplit(typed)
    if not parts.hostname or parts.username or parts.password or parts.query or parts.port == 0:
        raise ValueError("must be a URL with a host, and without credentials or a query")
    if parts.path.lower().endswith(".zip"):
        raise ValueError("must not name one zip file; give download:URL, where URL/PyPI/all.zip is PyPI's")
    return typed.rstrip("/")
