"""The SBOMs themselves: validity, NTIA's minimum elements, licences and staleness."""

from collections.abc import Iterator
from dataclasses import dataclass

from protoagent.sdk import Model, counted, listed

from ....findings import Finding, Verdict
from ...project import Project
from ..ids import finding
from ..options import SecurityOptions
from .documents import Documents
from .licences import licence_findings
from .sbom import Component, Sbom
from .staleness import Staleness, compare_with_manifests


class Source(Model):
    path: str
    format: str
    spec_version: str
    components: int


class MinimumElements(Model):
    passed: bool
    missing: list[str]


class Coverage(Model):
    components: int
    with_purl: int
    with_license: int
    manifests_compared: list[str]


class SbomReport(Model):
    source: list[Source]
    valid: bool | None
    minimum_elements: MinimumElements
    coverage: Coverage
    license_flags: list[str]
    verdict: Verdict


@dataclass
class SbomAudit:
    report: SbomReport
    findings: list[Finding]
    staleness: Staleness


def audit_sboms(project: Project, documents: Documents, options: SecurityOptions) -> SbomAudit:
    sboms, own_licence = _distinct(documents.sboms), _own_licence(project)
    staleness = compare_with_manifests(project, documents.sboms)
    licences = [it for sbom in sboms for it in licence_findings(sbom, options.denied_licenses, own_licence)]
    findings = [*documents.invalid, *staleness.findings, *(it for sbom in sboms for it in _gaps(sbom)), *licences]
    missing = list(dict.fromkeys(name for sbom in sboms for name in _missing_elements(sbom)))
    components = [it for sbom in sboms for it in sbom.dependencies]
    open_ended = findings or documents.unchecked or staleness.unchecked
    report = SbomReport(
        source=[
            Source(path=it.path, format=it.format, spec_version=it.spec_version, components=len(it.dependencies))
            for it in documents.sboms
        ],
        valid=False if documents.invalid else True if sboms and not documents.unread else None,
        minimum_elements=MinimumElements(passed=bool(sboms) and not missing, missing=missing),
        coverage=Coverage(
            components=len(components),
            with_purl=sum(it.package is not None for it in components),
            with_license=sum(bool(it.licences) for it in components),
            manifests_compared=staleness.compared,
        ),
        license_flags=[it.title for it in licences],
        verdict="fail" if documents.invalid else "pass_with_findings" if open_ended else "pass",
    )
    return SbomAudit(report, findings, staleness)


def _distinct(sboms: list[Sbom]) -> list[Sbom]:
    """One SBOM saved in two formats has its gaps reported once."""
    first: dict[frozenset[str], Sbom] = {}
    for sbom in sboms:
        listing = frozenset(it.package.purl if it.package else it.label for it in sbom.dependencies)
        first.setdefault(listing | frozenset(_missing_elements(sbom)), sbom)
    return list(first.values())


def _own_licence(project: Project) -> str:
    names = ("LICENSE", "LICENCE", "COPYING")
    paths = [it for it in project.entries if project.relative(it).upper().startswith(names)]
    return next(iter(project.read_many(sorted(paths, key=len, reverse=True)[:1]).values()), "")


def _missing_elements(sbom: Sbom) -> dict[str, list[Component]]:
    """Each with the components that lack it; with none when it is the document's."""
    lacking = {
        "supplier": [it for it in sbom.dependencies if not it.has_supplier],
        "name": [it for it in sbom.dependencies if not it.name],
        "version": [it for it in sbom.dependencies if not (it.version or (it.package and it.package.version))],
        "identifier": [it for it in sbom.dependencies if not (it.purl or it.has_other_identifier)],
    }
    held = {"relationships": sbom.has_relationships, "author": sbom.has_author, "timestamp": sbom.has_timestamp}
    return {name: it for name, it in lacking.items() if it} | {name: [] for name, it in held.items() if not it}


def _gaps(sbom: Sbom) -> Iterator[Finding]:
    if not sbom.dependencies:
        yield finding("sbom", sbom.path, 1, "empty", "low", f"Check how {sbom.path} is made: it lists no dependency")
    if malformed := [it for it in sbom.components if it.purl and not it.package]:
        title = f"Correct the malformed purl of {listed(sorted(it.label for it in malformed), 3)} in {sbom.path}"
        mend = "A component without a well-formed purl cannot be matched against advisories."
        yield finding("sbom", sbom.path, malformed[0].line, "malformed-purl", "medium", title, mend=mend)
    if missing := _missing_elements(sbom):
        total = len(sbom.dependencies)
        parts = [
            f"{name} ({len(it):,} of {counted(total, 'component')})" if it else name for name, it in missing.items()
        ]
        detail = " ".join(
            f"No {name}: {listed(sorted(one.label for one in it), 5)}." for name, it in missing.items() if it
        )
        line = next((it[0].line for it in missing.values() if it), 1)
        title = f"Add the missing minimum elements to {sbom.path}: {', '.join(parts)}"
        yield finding("sbom", sbom.path, line, "minimum-elements", "low", title, detail=detail)
