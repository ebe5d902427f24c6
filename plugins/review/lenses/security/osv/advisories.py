"""Records of the same fault become one advisory, with one score and one fixed version."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cmp_to_key, partial
from typing import Literal

from protoagent.sdk import one_line, shorten

from .packages import Package
from .records import Record
from .versions import compare

Rating = Literal["critical", "high", "medium", "low", "unknown"]
RATINGS: tuple[Rating, ...] = ("critical", "high", "medium", "unknown", "low")

_BANDS: tuple[tuple[float, Rating], ...] = ((9.0, "critical"), (7.0, "high"), (4.0, "medium"), (0.0, "low"))
_OTHER_WORDS = {"moderate": "medium", "negligible": "low"}


@dataclass
class Advisory:
    id: str
    """Its CVE if it has one."""
    aliases: list[str]
    records: list[Record]
    cvss: float | None
    rating: Rating
    fix_version: str | None
    summary: str

    @property
    def names(self) -> set[str]:
        return {it.upper() for it in (self.id, *self.aliases)}

    @property
    def is_malware(self) -> bool:
        return any(it.startswith("MAL-") for it in self.names)


def advisories_of(package: Package, records: Sequence[Record], aliased: Mapping[str, Record]) -> list[Advisory]:
    """The worst first."""
    groups: list[tuple[set[str], list[Record]]] = []
    for record in (it for it in records if not it.withdrawn):
        for names in _faults(record):
            joined = [group for group in groups if group[0] & names]
            groups = [group for group in groups if not group[0] & names]
            groups.append((names.union(*(it for it, _ in joined)), [record, *(one for _, it in joined for one in it)]))
    merged = [_merge(package, names, members, aliased) for names, members in groups]
    return sorted(merged, key=lambda it: (RATINGS.index(it.rating), -(it.cvss or 0), it.id))


def _faults(record: Record) -> list[set[str]]:
    """The names of each fault that it is about. Those of a bundle stay apart, or one waiver would clear them all."""
    if record.is_bundle:
        return [{it} for it in record.upstream_faults]
    return [{record.id, *record.aliases, *record.upstream, *record.upstream_faults}]


def _merge(package: Package, names: set[str], records: list[Record], aliased: Mapping[str, Record]) -> Advisory:
    records = sorted({it.id: it for it in records}.values(), key=lambda it: (it.is_bundle, it.id))
    known = [*records, *(aliased[it] for it in sorted(names) if it in aliased and not aliased[it].withdrawn)]
    # A bundle is rated as its worst fault, which may be another one.
    cvss, rating = _rated(package, [it for it in known if not it.is_bundle])
    if rating == "unknown":
        cvss, rating = _rated(package, known)
    own = {it.id for it in records}
    ordered = sorted(names, key=lambda it: (not it.startswith("CVE-"), it not in own, it))
    first, *rest = map(one_line, [*ordered, *sorted(own - names)])
    summary = shorten(one_line(next((it.summary for it in known if it.summary), "")), 160)
    return Advisory(first, rest, records, cvss, rating, first_clear_version(package, records), summary)


def _rated(package: Package, records: Sequence[Record]) -> tuple[float | None, Rating]:
    cvss = max((score for it in records if (score := it.score(package)) is not None), default=None)
    if cvss is not None:
        return cvss, next(band for floor, band in _BANDS if cvss >= floor)
    words = {_OTHER_WORDS.get(word, word) for it in records for word in it.severity_words(package)}
    return None, next((it for it in RATINGS if it in words), "unknown")


def first_clear_version(package: Package, records: Sequence[Record]) -> str | None:
    """The lowest later version that a record calls fixed and that none of them still covers."""
    order = partial(compare, package.ecosystem)
    # A record that knows of no fix may only be older than its alias, which does.
    fixed = [it for it in records if any(it.fixes(package))]
    clear = []
    for version in {version for it in fixed for version in it.fixes(package)}:
        with suppress(ValueError):
            if order(version, package.version) > 0 and not any(it.affects(package, version) for it in fixed):
                clear.append(version)
    return one_line(min(sorted(clear), key=cmp_to_key(order))) if clear else None
