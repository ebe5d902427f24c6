"""Runtimes past their end of life, by a dated table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from ...estate.runtimes import runtime_name, versions_in
from ...findings import SEVERITIES, Finding, Severity
from ...lenses.security.ids import finding
from ...payload import EndOfLife
from .runtimes import InUse

LONG_AGO_DAYS = 365

_TITLES = {
    "node": "Node.js",
    "dotnet": ".NET",
    "php": "PHP",
    "centos": "CentOS",
    "angularjs": "AngularJS",
    "java-image": "the Docker image java",
    "openjdk-image": "the Docker image openjdk",
    "dotnet-framework": ".NET Framework",
}


def past_their_end(found: Iterable[InUse], table: Sequence[EndOfLife], day: date) -> list[Finding]:
    """One finding for each runtime and release. An image's system is named only if its runtime is not."""
    ended = [row for row in table if row.end_of_life <= day]
    at_line: dict[tuple[str, int], Finding] = {}
    for use in found:
        for row in _rows_of(use, ended):
            at_line.setdefault((use.path, use.line), _finding(use, row, day))
    by_release: dict[str, list[Finding]] = {}
    for it in sorted(at_line.values(), key=lambda it: SEVERITIES.index(it.severity)):
        by_release.setdefault(it.id.rpartition(":")[2], []).append(it)
    return [
        first.model_copy(update={"detail": first.detail + "".join(f" Also at {it.evidence}." for it in others[:10])})
        for first, *others in by_release.values()
    ]


def _rows_of(use: InUse, ended: Sequence[EndOfLife]) -> Iterator[EndOfLife]:
    """`python:3` floats to the newest 3, so a version matches only a row that is no more precise than itself."""
    runtime, written = use.runtime, use.version
    if runtime == "dotnet" and (old := re.fullmatch(r"net([1-4]\d\d?)", written)):
        runtime, written = "dotnet-framework", ".".join(old[1].ljust(3, "0"))
    if not (versions := versions_in(runtime, written)):
        return
    version = min(versions) if use.is_minimum else max(versions)
    for row in ended:
        if runtime_name(row.runtime) == runtime:
            yield from (row for it in versions_in(runtime, row.version)[:1] if version[: len(it)] == it)


def _finding(use: InUse, row: EndOfLife, day: date) -> Finding:
    runtime = runtime_name(row.runtime)
    title = _TITLES.get(runtime) or runtime.replace("-", " ").title()
    named = f"{title}{':' if runtime.endswith('-image') else ' '}{row.version}"
    severity: Severity = "medium" if use.only_builds or (day - row.end_of_life).days < LONG_AGO_DAYS else "high"
    advice = f"Move off {named}: its support ended on {row.end_of_life}"
    if use.is_minimum:
        severity, advice = "low", f"Raise the declared minimum from {named}, whose support ended on {row.end_of_life}"
    return finding(
        "end-of-life",
        use.path,
        use.line,
        f"{runtime}-{row.version}",
        severity,
        advice,
        detail=f"{use.path} names {use.version}{' for a build stage' * use.only_builds}. It gets no security fixes.",
        mend="Move to a release that is supported, and run the tests on it.",
    )
