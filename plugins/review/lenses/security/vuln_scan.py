"""Components against advisories, less VEX and waivers. One finding for each component, since one upgrade mends it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from protoagent.sdk import Model, counted, listed

from ...findings import Finding, Severity
from .ids import finding, prefix
from .osv.advisories import RATINGS, Advisory, Rating, advisories_of, first_clear_version
from .osv.matching import match
from .osv.packages import Package
from .sboms.documents import Documents
from .sboms.sbom import Component, Sbom, Statement
from .sboms.vex import clears, statement_on
from .waivers import Waivers

WAIVED = "waived, not mended"
CLEARED = "cleared by VEX, not mended"
FAILING_SCORE = 9.0

_SEVERITY: dict[Rating, Severity] = {
    "critical": "high",
    "high": "high",
    "medium": "medium",
    "unknown": "medium",
    "low": "low",
}


class Row(Model):
    """One advisory in one component."""

    id: str
    pkg: str
    version: str
    severity: Rating
    cvss: float | None
    epss: None = None
    kev: None = None
    fix_version: str | None
    vex_status: str | None
    vex_statement_id: str | None
    vex_justification: str | None
    vex_suppressed: bool
    sources: list[str] = ["osv"]
    match_kind: str = "purl"
    waived: bool
    aliases: list[str]
    summary: str
    evidence: str

    @property
    def is_open(self) -> bool:
        return not (self.vex_suppressed or self.waived)

    @property
    def would_fail(self) -> bool:
        return not self.vex_suppressed and (self.cvss or 0) >= FAILING_SCORE


@dataclass
class Scan:
    source: str
    source_version: str | None = None
    components: int = 0
    checked: int = 0
    rows: list[Row] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    not_rechecked: list[str] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)


def scan(documents: Documents, source: str, waivers: Waivers) -> Scan:
    places: dict[Package, list[tuple[Sbom, Component]]] = defaultdict(list)
    unmatchable: dict[str, set[str]] = defaultdict(set)
    for sbom in documents.sboms:
        for it in sbom.components:
            why = it.package.why_unmatchable if it.package else "a malformed purl" if it.purl else "no purl"
            if it.package and not why:
                places[it.package].append((sbom, it))
            elif not it.is_subject:
                unmatchable[why].add(it.label)
    matches = match(source, sorted(places, key=lambda it: it.purl))
    components = len(places) + sum(map(len, unmatchable.values()))
    result = Scan(source, matches.version, components, sum(map(matches.is_checked, places)))
    result.unchecked = matches.unchecked + [
        f"{counted(len(labels), 'component')} with {why} could not be matched: {listed(sorted(labels), 5)}."
        for why, labels in sorted(unmatchable.items())
    ]
    ranked = []
    for package, where in places.items():
        if not matches.is_checked(package):
            result.not_rechecked += _finding_ids(package, where)
        advisories = advisories_of(package, matches.records.get(package, []), matches.aliased)
        rows = [_row(it, package, where, documents.statements, waivers) for it in advisories]
        result.rows += rows
        if still_open := [it for it, row in zip(advisories, rows, strict=True) if row.is_open]:
            worst, shipped = still_open[0], any(it.is_shipped for _, it in where)
            rank = (not shipped, RATINGS.index(worst.rating), -(worst.cvss or 0), -len(still_open), package.purl)
            ranked.append((rank, _finding(package, *where[0], still_open, shipped)))
        elif rows:
            reason = WAIVED if any(it.waived for it in rows) else CLEARED
            result.set_aside |= dict.fromkeys(_finding_ids(package, where), reason)
    result.rows.sort(key=lambda it: (RATINGS.index(it.severity), -(it.cvss or 0), it.pkg, it.version, it.id))
    result.findings = list({it.id: it for _, it in sorted(ranked, key=lambda it: it[0])}.values())
    return result


def _slug(package: Package) -> str:
    return f"{package.type}/{package.key}@{package.version}"


def _finding_ids(package: Package, where: Sequence[tuple[Sbom, Component]]) -> list[str]:
    return [f"{prefix('advisory')}{sbom.path}:{_slug(package)}" for sbom, _ in where]


def _row(
    advisory: Advisory,
    package: Package,
    where: Sequence[tuple[Sbom, Component]],
    statements: Sequence[Statement],
    waivers: Waivers,
) -> Row:
    said = (statement_on(advisory.names, component, sbom, statements) for sbom, component in where)
    statement = min(filter(None, said), key=clears, default=None)
    cleared = bool(statement and clears(statement))
    return Row(
        id=advisory.id,
        pkg=package.name,
        version=package.version,
        severity=advisory.rating,
        cvss=advisory.cvss,
        fix_version=advisory.fix_version,
        vex_status=statement.status if statement else None,
        vex_statement_id=statement.evidence if statement else None,
        vex_justification=(statement.justification or None) if statement else None,
        vex_suppressed=cleared,
        waived=not cleared and waivers.waive([*advisory.names, *_finding_ids(package, where)], package),
        aliases=advisory.aliases,
        summary=advisory.summary,
        evidence=f"{where[0][0].path}:{where[0][1].line}",
    )


def _finding(package: Package, sbom: Sbom, component: Component, found: list[Advisory], shipped: bool) -> Finding:
    worst, fixable = found[0], [it for it in found if it.fix_version]
    target = first_clear_version(package, [record for it in fixable for record in it.records])
    named = f"{'Go' if (package.ecosystem, package.name) == ('Go', 'stdlib') else package.name} {package.version}"
    reason = _scored(worst) + (f" and {len(found) - 1} more" if found[1:] else "")
    severity, mend = (
        _SEVERITY[worst.rating],
        "If it cannot affect this product, say why in a VEX statement or a waiver.",
    )
    if malware := next((it for it in found if it.is_malware), None):
        title, severity = f"Remove {named}: it is reported as malicious ({malware.id})", "high"
    elif target:
        left = len(found) - len(fixable)
        title = f"Upgrade {named} to {target} or later: {reason}" + (f" ({left} without a fix)" if left else "")
    else:
        title = f"Assess or replace {named}: no fixed version is recorded for {reason}"
    lines = (
        f"{_scored(it)}, {f'fixed in {it.fix_version}' if it.fix_version else 'no fix recorded'}"
        + (f": {it.summary.rstrip('.')}" if it.summary else "")
        for it in found[:8]
    )
    detail = (
        ("" if shipped else "Used only in development. ") + "; ".join(lines) + ("; and more." if found[8:] else ".")
    )
    return finding("advisory", sbom.path, component.line, _slug(package), severity, title, detail=detail, mend=mend)


def _scored(advisory: Advisory) -> str:
    return advisory.id + ("" if advisory.cvss is None else f" (CVSS {advisory.cvss})")
