"""The files that a lens leaves under evidence/."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from ..findings import DISCLAIMER, Finding
from ..markdown import code, table, text
from .drift import Drift
from .envelope import verdict_words
from .lens import Analysis, Lens
from .project import Project


def write_artifacts(
    folder: Path, lens: Lens, project: Project, analysis: Analysis, drift: Drift | None
) -> dict[str, str]:
    """Gives the envelope's `artifacts`: the last word of each name (`drift` for drift-report.md) and its path."""
    files: dict[str, Any] = {
        lens.report: _report(lens, project, analysis, drift),
        "findings.json": {"findings": analysis.findings},
        "inventory.json": {"opened": list(project.opened), "not_own": project.not_own, "skipped": project.not_reviewed},
        **({"drift-report.md": _drift_report(project, analysis, drift)} if drift else {}),
        **analysis.artifacts,
    }
    (folder / "evidence").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        data = f"{content.strip()}\n\n{DISCLAIMER}".encode() if name.endswith(".md") else to_json(content, indent=2)
        (folder / "evidence" / name).write_bytes(data + b"\n")
    roles = {lens.report: "report", "drift-report.md": "drift"}
    return {roles.get(name) or Path(name).stem.rpartition("-")[2]: f"evidence/{name}" for name in files}


def _report(lens: Lens, project: Project, analysis: Analysis, drift: Drift | None) -> str:
    verdict = verdict_words(project, analysis, drift)
    parts = [f"# {lens.title}: {code(project.path)}", f"Verdict: **{verdict}**.", analysis.summary]
    if analysis.checked_nothing:
        parts.append(f"Nothing was checked: {analysis.checked_nothing}.")
    if drift:
        parts.append(_drift_line(drift))
    parts += ["## Findings", _findings(analysis.findings)]
    if analysis.unchecked:
        parts += ["## Not checked", "\n".join(f"- {text(it)}" for it in analysis.unchecked)]
    return "\n\n".join(filter(None, [*parts, analysis.details]))


def _findings(findings: Iterable[Finding]) -> str:
    rows = [
        (
            it.severity,
            text(it.title) + " (from a model)" * it.by_model,
            code(it.evidence),
            text(f"{it.detail} {it.recommendation}"),
        )
        for it in findings
    ]
    return table(["Severity", "Finding", "Evidence", "What to know"], rows) if rows else "None."


def _drift_line(drift: Drift) -> str:
    if drift.baseline_mismatch:
        return "The previous result is of another lens or project, so nothing was compared."
    line = f"Since the previous result: {len(drift.new)} new, {len(drift.persisting)} persisting"
    broken = f" The freeze floor is broken: {len(drift.unexplained)} not checked again." if drift.unexplained else ""
    return f"{line}, {len(drift.resolved)} resolved.{broken}"


def _drift_report(project: Project, analysis: Analysis, drift: Drift) -> str:
    by_id = {it.id: it for it in analysis.findings}
    resolved = [(text(it.title), code(it.evidence), it.reason) for it in drift.resolved]
    parts = [f"# Drift: {code(project.path)}", _drift_line(drift)]
    parts += ["## New", _findings(by_id[it] for it in drift.new)]
    parts += ["## Persisting", _findings(by_id[it] for it in drift.persisting)]
    parts += ["## Resolved", table(["Finding", "Was at", "Why"], resolved) if resolved else "None."]
    if drift.unexplained:
        parts += ["## Not checked again", "\n".join(f"- {code(it)}" for it in drift.unexplained)]
    return "\n\n".join(parts)
