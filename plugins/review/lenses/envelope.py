"""The keys that every lens's result has, and the verdict."""

from importlib.metadata import version
from typing import Any

from pydantic_core import to_jsonable_python

from ..estate.snapshot import without_credentials
from ..findings import DISCLAIMER, LENS_SCHEMAS, SEVERITIES, Check, Finding, Verdict, lens_words
from .drift import Drift, compare
from .lens import Analysis, Lens
from .project import Project


def drift_of(lens: Lens, project: Project, analysis: Analysis) -> Drift | None:
    unseen = {it.path for it in project.not_reviewed}

    def why_gone(finding: Finding) -> str | None:
        path = finding.evidence.rpartition(":")[0]
        if finding.id.startswith(analysis.not_rechecked):
            return None
        if finding.id in analysis.set_aside:
            return analysis.set_aside[finding.id]
        if path not in project.entries:
            return "its file is gone"
        if path in unseen or project.is_among(path, project.options.exclude_paths):
            return None
        return "checked again and no longer found"

    if not (previous := project.options.previous_result):
        return None
    return compare(previous, LENS_SCHEMAS[lens.slug], project.path, analysis.findings, why_gone)


def verdict_of(project: Project, analysis: Analysis, drift: Drift | None) -> Verdict:
    if analysis.fails or (drift and not drift.freeze_floor_passed):
        return "fail"
    return "pass_with_findings" if analysis.findings or analysis.unchecked or project.not_reviewed else "pass"


def verdict_words(project: Project, analysis: Analysis, drift: Drift | None) -> str:
    verdict = verdict_of(project, analysis, drift)
    return lens_words(verdict, len(analysis.findings), len(analysis.unchecked), bool(analysis.checked_nothing))


def envelope(
    lens: Lens, project: Project, analysis: Analysis, drift: Drift | None, artifacts: dict[str, str]
) -> dict[str, Any]:
    pinned = project.snapshot.pinned
    declared = project.options.model_dump(exclude_unset=True, exclude={"previous_result"})
    counts = {level: sum(it.severity == level for it in analysis.findings) for level in SEVERITIES}
    common = {
        "schema": LENS_SCHEMAS[lens.slug],
        "flow": lens.slug,
        "status": "success",
        "run_at": project.now,
        "git": {"remote": pinned.remote, "commit": pinned.commit, "branch": pinned.branch, "dirty": pinned.dirty},
        "project_path": project.path,
        "tool_versions": {"protoagent": version("protoagent"), **analysis.tool_versions},
        "inputs_declared": {
            key: without_credentials(it) if isinstance(it, str) else it for key, it in declared.items()
        },
        "runner": {"kind": None, "id": None},
        "verdict": verdict_of(project, analysis, drift),
        "standing": verdict_words(project, analysis, drift),
        "findings": analysis.findings,
        "unchecked": analysis.unchecked,
        "checked_nothing": analysis.checked_nothing,
        "counts": {"by_severity": counts},
        "drift": drift,
        "checks": [*analysis.checks, _freeze_floor(drift)],
        "assessments": analysis.assessments,
        "artifacts": artifacts,
    }
    result: dict[str, Any] = to_jsonable_python(common | analysis.keys | {"disclaimer": DISCLAIMER})
    return result


def _freeze_floor(drift: Drift | None) -> Check:
    if not drift or drift.baseline_mismatch:
        return Check(name="freeze_floor", passed=False, skipped=True, details="No earlier result to compare with.")
    details = f"Earlier findings gone unexplained: {len(drift.unexplained)}."
    return Check(name="freeze_floor", passed=drift.freeze_floor_passed, details=details)
