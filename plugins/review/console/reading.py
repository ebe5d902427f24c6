"""What the pages show of a finished review. It all reads files, so it runs in a thread."""

from collections import Counter
from functools import lru_cache
from pathlib import Path

from protoagent.sdk import BadInput, Context, NotFound, Query

from ..delivery.wording import filing_summary, why_not_filed
from ..findings import SEVERITIES
from ..presentation import undelivered
from ..receipts import Receipts
from ..reports.cover import DRIFT_NAMES, LENS_NAMES, drift_line
from ..reports.stored import StoredReview
from ..result import DRIFT_STATES, Result
from ..standing import TONES, project_words, row_words, standing_of, worst_first
from .left_out import left_out

SHOWN = 200


def count_findings(folder: Path) -> int | None:
    """None if its files are lost. The result's own counts leave out some findings on secrets and workflows."""
    try:
        return _count_in(folder)
    except (NotFound, BadInput):
        return None


@lru_cache(maxsize=1000)  # A review's findings never change, and the list is drawn often.
def _count_in(folder: Path) -> int:
    return len(StoredReview(folder).findings)


def result_view(stored: StoredReview, query: Query) -> Context:
    result, filing = stored.result, stored.result.follow_up_filing
    by_project: dict[str, Counter[str]] = {it.path: Counter() for it in result.projects}
    for finding in stored.findings:
        by_project.setdefault(finding.project, Counter())[finding.severity] += 1
    words = project_words(result)
    projects = [it for it in worst_first(result) if _matches(query, it.path, words[it.path])]
    return {
        "result": result,
        "standing": standing_of(result),
        "by_severity": Counter(it.severity for it in stored.findings),
        "by_project": by_project,
        "outside": Counter(it.severity for it in stored.findings if it.project not in words),
        "projects": projects[:SHOWN],
        "projects_found": len(projects),
        "words": words,
        "tones": TONES,
        "neglect": {it.path: it.triage for it in result.discovery.projects},
        "row_words": row_words,
        "lens_names": LENS_NAMES,
        "left_out": left_out(stored),
        "drift": drift_line(result.drift) if result.drift else "",
        "filed": filing_summary(filing) if filing and filing.reason != "filing_disabled" else "",
        "undelivered": undelivered(Receipts(report_publication=result.report_publication, follow_up_filing=filing)),
        "unfiled": {it.id: why_not_filed(filing, it.reason) for it in filing.rows if not it.issue} if filing else {},
    } | _findings_view(stored, query)


def finding_view(stored: StoredReview, query: Query) -> Context:
    project, result = query.get("project", ""), stored.result
    finding = next((it for it in stored.findings if (it.project, it.id) == (project, query.get("id"))), None)
    if finding is None:
        raise NotFound("This review has no such finding; open one from its list.")
    rows = [row for it in result.projects if it.path == project for row in it.lenses if row.lens == finding.lens]
    own = (it for it in result.follow_ups if (it.project, it.finding_id) == (project, finding.id))
    return {
        "finding": finding,
        "lens": LENS_NAMES[finding.lens],
        "snippet": next((it.snippet for row in rows for it in stored.of_lens(row).findings if it.id == finding.id), ""),
        "follow_up": next(own, None),
        "change": _changes(result).get((project, finding.id), ""),
        "commit": result.git.commit,
    }


def _findings_view(stored: StoredReview, query: Query) -> Context:
    path, changes = query.get("project"), _changes(stored.result)
    project = next((it for it in stored.result.projects if it.path == path), None)
    found = [
        it
        for it in stored.findings
        if path in (None, it.project)
        and _matches(
            query, it.project, LENS_NAMES[it.lens], it.severity, it.title, it.evidence, changes.get((it.project, it.id))
        )
    ]
    found.sort(key=lambda it: SEVERITIES.index(it.severity))
    return {
        "findings": found[:SHOWN],
        "findings_found": len(found),
        "changes": changes,
        "project": project,
        "unchecked": {row.lens: stored.of_lens(row).unchecked for row in project.lenses} if project else {},
    }


def _changes(result: Result) -> dict[tuple[str, str], str]:
    """By project and finding, what became of it since the previous review."""
    drift = result.drift
    return {(it.project, it.id): DRIFT_NAMES[name] for name in DRIFT_STATES for it in drift.rows(name)} if drift else {}


def _matches(query: Query, *texts: str | None) -> bool:
    text = " ".join(filter(None, texts)).casefold()
    return all(word in text for word in query.get("q", "").casefold().split())
