"""Matching packages against whichever source was chosen."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from protoagent.sdk import instance_root, listed

from .api import OsvApi
from .downloads import OsvDownloads
from .local import OsvLocal
from .packages import Package
from .sources import DOWNLOAD, OFF, Matches, Source, is_api


def match(source: str, packages: Sequence[Package]) -> Matches:
    """A process loads each source once, so many projects cost little more than one. A process serves one review."""
    if source == OFF:
        return Matches(
            unchecked=["There is no advisory source (osv is off), so no component was checked for advisories."]
        )
    matches = _reader(source, instance_root() / "cache" / "osv").match(packages)
    if names := sorted({it.name for it in matches.unknown_sources}):
        matches.unchecked.append(
            f"OSV knows a distribution's packages by their source package, and none is called {listed(names, 5)}; "
            f"without upstream= in their purls, these were left unchecked: {len(matches.unknown_sources)}."
        )
    return matches


@cache
def _reader(source: str, cache_folder: Path) -> Source:
    if source.startswith(DOWNLOAD):
        return OsvDownloads(source.removeprefix(DOWNLOAD), cache_folder)
    return OsvApi(source) if is_api(source) else OsvLocal(Path(source), cache_folder)
