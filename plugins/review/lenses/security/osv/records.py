"""An OSV record, and whether it covers a version."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cmp_to_key
from typing import Any

from cvss import CVSS2, CVSS3, CVSS4, CVSSError
from pydantic import model_validator

from protoagent.sdk import Model

from .packages import Package, name_key, package_of
from .versions import compare

_SCORERS = {"CVSS_V2": CVSS2, "CVSS_V3": CVSS3, "CVSS_V4": CVSS4}


class _Part(Model):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """YAML is read with every scalar as text, so that the version 1.10 survives; its nulls are text too."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value not in (None, "", "null", "~")}


class Score(_Part):
    type: str = ""
    score: str = ""

    def value(self) -> float | None:
        with suppress(CVSSError, KeyError):
            return float(_SCORERS[self.type](self.score).base_score)
        return None


class Range(_Part):
    type: str = ""
    events: list[dict[str, str]] = []

    def covers(self, ecosystem: str, version: str) -> bool:
        """The evaluation in OSV's schema. Events come in any order, and `introduced: 0` is below every version."""
        events = [(kind, at) for event in self.events for kind, at in event.items()]
        limits = [at for kind, at in events if kind == "limit"]
        if limits and not any(at == "*" or compare(ecosystem, version, at) < 0 for at in limits):
            return False
        passed = [
            (kind, at)
            for kind, at in events
            if (kind in ("introduced", "fixed") and at != "0" and compare(ecosystem, version, at) >= 0)
            or (kind == "last_affected" and compare(ecosystem, version, at) > 0)
        ]
        if not passed:
            return ("introduced", "0") in events
        ties = ("fixed", "introduced", "last_affected")

        def order(one: tuple[str, str], other: tuple[str, str]) -> int:
            return compare(ecosystem, one[1], other[1]) or ties.index(one[0]) - ties.index(other[0])

        return max(passed, key=cmp_to_key(order))[0] == "introduced"


class Named(_Part):
    ecosystem: str = ""
    name: str = ""
    purl: str = ""


class Specific(_Part):
    severity: Any = None


class Affected(_Part):
    package: Named = Named()
    ranges: list[Range] = []
    versions: list[str] = []
    severity: list[Score] = []
    ecosystem_specific: Specific = Specific()

    @property
    def key(self) -> tuple[str, str]:
        if not self.package.name and (package := package_of(self.package.purl)):
            return package.ecosystem, package.key
        ecosystem = self.package.ecosystem.partition(":http")[0]  # Maven and Packagist may add a registry's URL.
        return ecosystem, name_key(ecosystem, self.package.name)

    @property
    def version_ranges(self) -> list[Range]:
        return [it for it in self.ranges if it.type in ("ECOSYSTEM", "SEMVER")]

    def lists(self, version: str) -> bool:
        """Other spellings (1.0 for 1.0.0) are slow to find, and a range finds them anyway."""
        if version in self.versions:
            return True
        for listed in () if self.version_ranges else self.versions:
            with suppress(ValueError):
                if compare(self.key[0], listed, version) == 0:
                    return True
        return False

    def in_range(self, version: str) -> bool:
        return any(it.covers(self.key[0], version) for it in self.version_ranges)


class Record(_Part):
    id: str
    modified: str = ""
    withdrawn: str = ""
    summary: str = ""
    aliases: list[str] = []
    upstream: list[str] = []
    severity: list[Score] = []
    affected: list[Affected] = []
    database_specific: Specific = Specific()

    @property
    def upstream_faults(self) -> list[str]:
        """A distribution's record may mend several. Each is named once, by its CVE where the record gives CVEs."""
        cves = {found[0] for it in self.upstream if (found := re.search(r"CVE-\d+-\d+$", it))}
        return sorted(cves or set(self.upstream))

    @property
    def is_bundle(self) -> bool:
        return len(self.upstream_faults) > 1

    @property
    def is_scored(self) -> bool:
        return any(it.type in _SCORERS for it in self.severity)

    @property
    def scored_elsewhere(self) -> list[str]:
        """The ids of the records that may hold a score which this one lacks."""
        if self.withdrawn or (self.is_scored and not self.is_bundle):
            return []
        return [*self.aliases, *self.upstream_faults]

    def about(self, package: Package) -> list[Affected]:
        return [it for it in self.affected if it.key == (package.ecosystem, package.key)]

    def affects(self, package: Package, version: str) -> bool:
        """Raises ValueError when the version is not listed and cannot be placed in a range."""
        entries = self.about(package)
        return any(it.lists(version) for it in entries) or any(it.in_range(version) for it in entries)

    def fixes(self, package: Package) -> Iterator[str]:
        for entry in self.about(package):
            yield from (event["fixed"] for it in entry.version_ranges for event in it.events if "fixed" in event)

    def score(self, package: Package) -> float | None:
        return max((value for it in self._scores(package) if (value := it.value()) is not None), default=None)

    def severity_words(self, package: Package) -> set[str]:
        """What its publisher calls it, such as `moderate` or `negligible`."""
        priorities = [it.score for it in self._scores(package) if it.type == "Ubuntu"]
        specific = [self.database_specific, *(it.ecosystem_specific for it in self.about(package))]
        return {str(it).lower() for it in (*priorities, *(it.severity for it in specific))}

    def _scores(self, package: Package) -> list[Score]:
        return [*self.severity, *(score for it in self.about(package) for score in it.severity)]
