"""What a model's reading left, and how it joins a lens's own analysis: it can only add."""

from dataclasses import replace
from typing import Literal

from protoagent.sdk import Model, digest

from ...findings import SEVERITIES, Check, Finding
from ..lens import Analysis
from ..project import Project


class ModelNotes(Model):
    status: Literal["finished", "stopped", "failed", "unavailable"]
    problem: str = ""
    """A sentence, unless it finished."""
    findings: list[Finding] = []
    dropped: int = 0
    """Reports that were refused, most often because the quote was not at the pointer."""
    files_read: list[str] = []
    calls: int = 0
    cost_usd: float | None = 0.0
    ceiling_usd: float | None = None


def line_mark(line: str) -> str:
    """The end of the id of a model's finding: the same wherever the line moves, and however the model words it."""
    return digest(*line.split())[:12]


def with_notes(analysis: Analysis, notes: ModelNotes | None, lens: str, project: Project) -> Analysis:
    """The lens's findings, their order among themselves, and whether they fail the project all stay as they were."""
    # A finding about the whole project points at some file's first line, and says nothing of that line.
    taken = {it.evidence for it in analysis.findings if it.evidence.rpartition(":")[0] in it.id}
    by_id = {it.id: it for it in [*_still_there(lens, project), *(notes.findings if notes else ())]}
    added = [it for it in by_id.values() if it.evidence not in taken]
    findings = list(analysis.findings)
    for finding in added:
        lesser = SEVERITIES[SEVERITIES.index(finding.severity) + 1 :]
        findings.insert(next((n for n, it in enumerate(findings) if it.severity in lesser), len(findings)), finding)
    if notes is None:
        return replace(analysis, findings=findings)
    finished = notes.status == "finished"
    details = f"Findings kept: {len(added)}; dropped: {notes.dropped}. {notes.problem}".strip()
    check = Check(name="model_depth", passed=finished and not added, skipped=not finished, details=details)
    return replace(
        analysis,
        findings=findings,
        unchecked=[*analysis.unchecked, *filter(None, [notes.problem])],
        checks=[*analysis.checks, check],
        keys=analysis.keys | {"model": notes.model_dump(exclude={"findings"}) | {"kept": len(added)}},
    )


def _still_there(lens: str, project: Project) -> list[Finding]:
    """A model may not say the same twice, so its earlier finding stays open until the line that it quoted changes."""
    previous, kept = project.options.previous_result, []
    for finding in (it for it in previous.findings if it.by_model) if previous else ():
        path = finding.evidence.rpartition(":")[0]
        if not finding.id.startswith(f"model:{lens}:") or path not in project.own_files:
            continue
        lines = enumerate((project.read(path) or "").split("\n"), 1)
        if line := next((n for n, text in lines if finding.id.endswith(f":{line_mark(text)}")), None):
            kept.append(finding.model_copy(update={"evidence": f"{path}:{line}"}))
    return kept
