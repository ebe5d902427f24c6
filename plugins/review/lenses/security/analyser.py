"""Puts the SBOM audit, the advisory scan and the gap register together, and applies the gate."""

from typing import Any

from protoagent.sdk import BadInput, counted

from ...findings import SEVERITIES, Check
from ...markdown import code, table, text
from ..lens import Analysis
from ..project import Project
from .ids import prefix
from .options import SecurityOptions
from .osv.advisories import RATINGS
from .osv.sources import OFF, VARIABLE, chosen_source
from .practices.gaps import Gaps, find_gaps, practice_findings, tool_version
from .sboms.audit import SbomAudit, audit_sboms
from .sboms.documents import Documents, read_documents
from .vuln_scan import FAILING_SCORE, WAIVED, Row, Scan, scan
from .waivers import Waivers, waivers_of

POLICY = f"An advisory scored {FAILING_SCORE} or more fails, unless VEX clears it or it is waived."


def analyse(project: Project, options: SecurityOptions) -> Analysis:
    try:
        source = chosen_source(options.osv)
    except ValueError as error:
        raise BadInput(f"{VARIABLE} {error}.") from None
    documents, waivers = read_documents(project, options.sbom_paths), waivers_of(project, options.waivers)
    audit, scanned = audit_sboms(project, documents, options), scan(documents, source, waivers)
    gaps = find_gaps(project, options.root_workflows, options.hygiene)
    others = [*gaps.secrets, *scanned.findings, *audit.findings, *gaps.workflows]
    others += practice_findings(project, gaps, documents.paths)
    waived = {it.id: WAIVED for it in others if it not in documents.invalid and waivers.waive([it.id])}
    findings = [it for it in others if it.id not in waived]
    findings.sort(key=lambda it: (SEVERITIES.index(it.severity), it not in documents.invalid))
    failures = [it for it in scanned.rows if it.would_fail and it.is_open]
    unchecked = [*documents.unchecked, *scanned.unchecked, *audit.staleness.unchecked, *gaps.unchecked]
    unchecked += [f"{it} It was not applied." for it in waivers.invalid]
    unchecked += [f"Taken on trust: {counted(len(waivers.applied), 'waiver')}."] if waivers.applied else []
    return Analysis(
        findings=findings,
        fails=bool(documents.invalid or failures),
        unchecked=unchecked,
        keys={
            "regime_profile": None,
            "scope": _scope(project, documents),
            "sbom_audit": audit.report,
            "vuln_scan": _vuln_scan(scanned, failures, waivers),
            "gap_register": _gap_register(project, gaps),
            "evidence_storage": None,
        },
        checks=_checks(audit, scanned, failures),
        tool_versions={it: tool_version(it) for it in ("univers", "cvss", "detect-secrets", "zizmor")},
        summary=_summary(audit, scanned),
        details=_details(scanned, gaps, waivers),
        artifacts={"advisories.json": {"advisories": scanned.rows}},
        not_rechecked=(*scanned.not_rechecked, *gaps.not_rechecked, *_unread(documents, audit)),
        set_aside=scanned.set_aside | waived,
    )


def _unread(documents: Documents, audit: SbomAudit) -> list[str]:
    kinds = ("advisory", "licence", "sbom")
    stale = [prefix("stale")] if documents.unread or audit.staleness.unchecked else []
    return [f"{prefix(kind)}{path}:" for path in documents.unread for kind in kinds] + stale


def _scope(project: Project, documents: Documents) -> dict[str, Any]:
    return {
        "project_path": project.path,
        "covers": "project" if project.folder else "repository",
        "status": "audited" if documents.paths else "not_checkable",
        "reason": None if documents.paths else "no SBOM available",
        "sbom_paths": documents.paths,
    }


def _is_blind(scanned: Scan) -> bool:
    return scanned.source == OFF or (not scanned.checked and bool(scanned.unchecked))


def _vuln_scan(scanned: Scan, failures: list[Row], waivers: Waivers) -> dict[str, Any]:
    blind = _is_blind(scanned)
    return {
        "db_versions": {"osv": scanned.source_version},
        "inventory": {
            "components": scanned.components,
            "checked": scanned.checked,
            "source_matrix": {"osv": scanned.source},
            "negative_control": None,
        },
        "findings": scanned.rows,
        "counts_by_severity": {
            level: sum(it.is_open and it.severity == level for it in scanned.rows) for level in RATINGS
        },
        "art14_candidates": None,
        "reporting": None,
        "gate": {
            "policy": POLICY,
            "passed": None if blind else not failures,
            "passed_before_waivers": None if blind else not any(it.would_fail for it in scanned.rows),
            "vex_suppressed": [it.id for it in scanned.rows if it.vex_suppressed],
            "waivers_applied": waivers.applied,
            "unwaived_failures": list(dict.fromkeys(it.id for it in failures)),
            "waivers_invalid": waivers.invalid,
            "waivers_unmatched": waivers.unmatched,
        },
    }


def _gap_register(project: Project, gaps: Gaps) -> dict[str, Any]:
    searched = not any(it.id == "secrets_hygiene" and it.status == "not_checkable" for it in gaps.items)
    return {
        "ran": True,
        "repo": project.snapshot.pinned.remote,
        "items": [it for it in gaps.items if it.status != "not_checkable"],
        "secrets_findings": [{"id": it.id, "evidence": it.evidence} for it in gaps.secrets],
        "secrets_findings_count": len(gaps.secrets) if searched else None,
        "not_checkable": [{"id": it.id, "reason": it.note} for it in gaps.items if it.status == "not_checkable"],
        "resolved": [],
        "ready": all(it.status == "met" for it in gaps.items),
    }


def _checks(audit: SbomAudit, scanned: Scan, failures: list[Row]) -> list[Check]:
    report, blind, compared = audit.report, _is_blind(scanned), audit.staleness.compared
    elements = f"Missing: {', '.join(report.minimum_elements.missing) or 'none'}."
    matched = f"{scanned.checked} of {counted(scanned.components, 'component')} checked."
    rows = [
        ("sbom_valid", bool(report.valid), report.valid is None, f"{counted(len(report.source), 'SBOM')} read."),
        ("minimum_elements", report.minimum_elements.passed, not report.source, elements),
        ("sbom_matches_manifest", not audit.staleness.findings, not compared, f"Compared: {len(compared)}."),
        ("advisory_coverage", not scanned.unchecked, blind, matched),
        ("advisory_gate", not failures, blind, f"{POLICY} Failing: {len(failures)}."),
    ]
    return [Check(name=name, passed=ok and not skipped, skipped=skipped, details=it) for name, ok, skipped, it in rows]


def _summary(audit: SbomAudit, scanned: Scan) -> str:
    read = [f"{code(it.path)} ({it.format} {text(it.spec_version)})" for it in audit.report.source]
    against = (
        f"{scanned.checked:,} of {counted(scanned.components, 'component')} checked against {code(scanned.source)}"
    )
    newest = f", whose newest record is of {text(scanned.source_version[:10])}" if scanned.source_version else ""
    found = counted(sum(it.is_open for it in scanned.rows), "open advisory")
    outcome = "No advisories were checked." if _is_blind(scanned) else f"{against}{newest}: {found}."
    return f"Read {', '.join(read) or 'no SBOM'}. {outcome}"


def _details(scanned: Scan, gaps: Gaps, waivers: Waivers) -> str:
    parts = []
    if cleared := [it for it in scanned.rows if it.vex_suppressed]:
        rows = [(text(it.id), text(it.pkg), text(it.vex_justification or it.vex_status or "")) for it in cleared]
        parts += ["## Cleared by VEX", table(["Advisory", "Package", "Why"], rows)]
    if waivers.applied:
        waived = [(text(it.id), text(it.reason), text(it.author), str(it.date)) for it in waivers.applied]
        parts += ["## Waived", table(["What", "Why", "By", "On"], waived)]
    register = [(code(it.id), it.status.replace("_", " "), code(it.evidence or ""), text(it.note)) for it in gaps.items]
    return "\n\n".join([*parts, "## Gap register", table(["Practice", "Status", "Evidence", "Note"], register)])
