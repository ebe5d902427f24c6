"""portfolio-report.md and projects-register.md."""

from collections.abc import Sequence

from ..estate.inventory import DiscoveredProject
from ..findings import DISCLAIMER
from ..result import ProjectRow
from ..review import Review
from . import cover
from .markdown import code, table, text

FINDINGS_SHOWN = 15


def portfolio_report(review: Review) -> str:
    boxes = {
        "What we checked": cover.checked(review),
        "What we did not check": cover.not_checked(review),
        "What you should do next week": cover.next_week(review),
    }
    parts = [
        f"# Portfolio review: {text(review.survey.name)}",
        f"**Verdict: {cover.VERDICTS[review.found.verdict]}.** {cover.headline(review)}",
        *([cover.drift_line(review.drift)] if review.drift else []),
        *(f"## {heading}\n\n" + "\n".join(f"> - {_line(line)}" for line in lines) for heading, lines in boxes.items()),
        *_drift(review),
        *_follow_ups(review),
        *_findings(review),
        "## Every project",
        _register(review),
        DISCLAIMER,
    ]
    return "\n\n".join(part.strip("\n") for part in parts) + "\n"


def projects_register(review: Review) -> str:
    return f"# Projects register: {text(review.survey.name)}\n\n{_register(review).strip()}\n\n{DISCLAIMER}\n"


def lens_summary(row: ProjectRow, not_reviewed: dict[str, str]) -> str:
    if row.path in not_reviewed:
        return not_reviewed[row.path]
    return "; ".join(f"{cover.LENS_NAMES[it.lens]}: {it.verdict or it.lens_status}" for it in row.lenses)


def _line(line: cover.Line) -> str:
    names = f" {', '.join(map(code, line.shown))}{line.rest}." if line.names else ""
    return text(line.words) + names


def _drift(review: Review) -> list[str]:
    parts = []
    for change, found in cover.drift_rows(review.drift).items() if review.drift else ():
        rows = [
            (it.severity, code(it.project), text(it.title + f" ({it.reason})" * bool(it.reason)), code(it.evidence))
            for it in found[:FINDINGS_SHOWN]
        ]
        parts += [f"### {change.capitalize()}", table(["Severity", "Project", "Finding", "Evidence"], rows)]
        if (more := len(found) - FINDINGS_SHOWN) > 0:
            parts.append(f"{more} more are in the HTML report.")
    return ["## Since the previous review", *parts] if parts else []


def _follow_ups(review: Review) -> list[str]:
    rows = [
        (str(it.rank), it.severity, code(it.project), text(it.title), code(it.evidence)) for it in review.follow_ups
    ]
    return ["## Follow-ups", table(["Rank", "Severity", "Project", "Follow-up", "Evidence"], rows)] if rows else []


def _findings(review: Review) -> list[str]:
    parts = []
    for (project, lens), report in review.found.reports.items():
        if not (report.findings or report.unchecked):
            continue
        parts.append(f"### {code(project)}: {cover.LENS_NAMES[lens]}, {cover.VERDICTS[report.verdict].lower()}")
        rows = [
            (it.severity, text(it.title) + " (from a model)" * it.by_model, code(it.evidence))
            for it in report.findings[:FINDINGS_SHOWN]
        ]
        parts += [table(["Severity", "Finding", "Evidence"], rows)] if rows else []
        if (more := len(report.findings) - FINDINGS_SHOWN) > 0:
            parts.append(f"{more} more are in findings.json.")
        parts += ["\n".join(f"- Not checked: {text(it)}" for it in report.unchecked)] if report.unchecked else []
    return ["## Findings", *parts] if parts else []


def _register(review: Review) -> str:
    not_reviewed = {it.path: it.reason for it in review.found.coverage.not_reviewed}
    rows = [
        _register_row(project, row, not_reviewed)
        for project, row in zip(review.survey.inventory.projects, review.found.projects, strict=True)
    ]
    heads = ["Rank", "Project", "Stacks", "Last change", "Neglect", "Why", "Status", "Lenses"]
    return table(heads, rows) if rows else "No project was found."


def _register_row(project: DiscoveredProject, row: ProjectRow, not_reviewed: dict[str, str]) -> Sequence[str]:
    return (
        str(project.rank),
        code(project.path),
        ", ".join(project.stacks),
        str(project.last_commit_date or "unknown"),
        f"{project.triage.score} ({project.triage.band})",
        ", ".join(project.triage.reasons),
        row.status,
        lens_summary(row, not_reviewed),
    )
