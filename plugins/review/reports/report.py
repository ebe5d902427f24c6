"""portfolio-report.md and projects-register.md."""

from collections.abc import Sequence

from ..findings import DISCLAIMER, LensReport, lens_words
from ..inventory import DiscoveredProject
from ..markdown import code, table, text
from ..result import ProjectRow, Result, Runner
from ..standing import project_words, row_words, standing_of
from . import cover
from .review import Review

FINDINGS_SHOWN = 15
REFERRALS_SHOWN = 100
NO_RUNNER = Runner(kind=None, id=None)


def portfolio_report(review: Review) -> str:
    result = review.result(NO_RUNNER)
    standing = standing_of(result)
    parts = [
        f"# Portfolio review: {text(review.survey.name)}",
        f"**Verdict: {standing.label}.** {text(standing.why)}",
        *(["\n".join(f"- {_line(line)}" for line in lead)] if (lead := cover.lead(review)) else []),
        *([cover.drift_line(review.drift)] if review.drift else []),
        *(
            f"## {heading}\n\n" + "\n".join(f"> - {_line(line)}" for line in lines)
            for heading, lines in cover.boxes(review).items()
        ),
        *_drift(review),
        *_referrals(review),
        *_follow_ups(review),
        *_findings(review),
        "## Every project",
        _register(review, result),
        DISCLAIMER,
    ]
    return "\n\n".join(part.strip("\n") for part in parts) + "\n"


def projects_register(review: Review) -> str:
    register = _register(review, review.result(NO_RUNNER)).strip()
    return f"# Projects register: {text(review.survey.name)}\n\n{register}\n\n{DISCLAIMER}\n"


def lens_summary(row: ProjectRow, not_reviewed: dict[str, str]) -> str:
    if row.path in not_reviewed:
        return not_reviewed[row.path]
    return "; ".join(f"{cover.LENS_NAMES[it.lens]}: {row_words(it)}" for it in row.lenses)


def report_words(report: LensReport) -> str:
    return lens_words(report.verdict, len(report.findings), len(report.unchecked), bool(report.checked_nothing))


def _referrals(review: Review) -> list[str]:
    found = review.referrals.findings if review.referrals else []
    rows = [(it.severity, text(it.advice), code(it.evidence), code(it.id)) for it in found[:REFERRALS_SHOWN]]
    more = [f"{len(found) - len(rows)} more are in findings.json."] * (len(found) > len(rows))
    return ["## Referrals", table(["Severity", "Finding", "Evidence", "Id, for a waiver"], rows), *more] if rows else []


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
        parts.append(f"### {code(project)}: {cover.LENS_NAMES[lens]}, {report_words(report)}")
        rows = [
            (it.severity, text(it.title) + " (from a model)" * it.by_model, code(it.evidence))
            for it in report.findings[:FINDINGS_SHOWN]
        ]
        parts += [table(["Severity", "Finding", "Evidence"], rows)] if rows else []
        if (more := len(report.findings) - FINDINGS_SHOWN) > 0:
            parts.append(f"{more} more are in findings.json.")
        parts += ["\n".join(f"- Not checked: {text(it)}" for it in report.unchecked)] if report.unchecked else []
    return ["## Findings", *parts] if parts else []


def _register(review: Review, result: Result) -> str:
    words = project_words(result)
    not_reviewed = {it.path: it.reason for it in review.found.coverage.not_reviewed}
    rows = [
        _register_row(project, words[row.path], lens_summary(row, not_reviewed))
        for project, row in zip(review.survey.inventory.projects, review.found.projects, strict=True)
    ]
    heads = ["Rank", "Project", "Stacks", "Last change", "Neglect", "Why", "Status", "Lenses"]
    return table(heads, rows) if rows else "No project was found."


def _register_row(project: DiscoveredProject, status: str, lenses: str) -> Sequence[str]:
    return (
        str(project.rank),
        code(project.path),
        ", ".join(project.stacks),
        str(project.last_commit_date or "unknown"),
        f"{project.triage.score} ({project.triage.band})",
        ", ".join(project.triage.reasons),
        status,
        lenses,
    )
