"""What `protoagent review` prints at its end, and whether `--fail-on` applies."""

from enum import StrEnum
from pathlib import Path

from protoagent.sdk import counted, print_table, say

from ..delivery.wording import filing_lines
from ..findings import SEVERITIES
from ..reports.cover import drift_line
from ..result import ProjectRow, Result
from ..standing import found_in, project_words, standing_of, worst_first

WORST_SHOWN = 10


class FailOn(StrEnum):
    fail = "fail"
    findings = "findings"


def why_it_fails(result: Result, fail_on: FailOn) -> str:
    """Empty when the status is 0. A gate must not open because the review that it asked for did not take place."""
    referrals, rows = result.referrals, [row for project in result.projects for row in project.lenses]
    asked = result.fan_out.lenses or result.fan_out.lenses_refused
    # With no SBOM, the search for secrets is all that the security lens can do, and it was done.
    searched = referrals and any(it.lens_status == "not_checkable" for it in rows) and not any(it.child for it in rows)
    reasons = {
        "a project is failing": result.verdict == "fail",
        "there is an urgent security finding": referrals and referrals.urgent,
        "secrets and workflows could not be checked": referrals and referrals.failure,
        "no project was reviewed": asked and not result.coverage.projects_reviewed and not searched,
        "there are findings, or something was not checked": fail_on is FailOn.findings
        and (result.verdict != "pass" or (referrals and any(referrals.counts.values()))),
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def summarize(result: Result, out: Path) -> None:
    coverage, rollup, standing = result.coverage, result.rollup, standing_of(result)
    say()
    _worst_projects(result)
    _urgent_referrals(result)
    reviewed = f"{coverage.projects_reviewed} of {counted(coverage.projects_discovered, 'project')} reviewed"
    kept = f"{rollup.follow_ups_approved} of {counted(rollup.follow_ups_total, 'follow-up')} approved"
    say(f"Verdict: {standing.label}. {reviewed}; {kept}.")
    say(standing.why)
    _hints(result)
    if result.drift:
        say(drift_line(result.drift))
    if result.report_publication:
        say(result.publication.reason)
    if result.follow_up_filing and result.follow_up_filing.reason != "filing_disabled":
        for line in filing_lines(result.follow_up_filing):
            say(line)
    say(f"Report: {out / result.artifacts.report}, and .html beside it.")


def _worst_projects(result: Result) -> None:
    neglect, words = {it.path: it.triage for it in result.discovery.projects}, project_words(result)

    def row(project: ProjectRow) -> list[str]:
        triage = neglect[project.path]
        findings = ", ".join(f"{n} {it}" for it in SEVERITIES if (n := found_in(project, it)))
        gaps = (
            it.reason or it.checked_nothing or "parts; see the report" * bool(it.unchecked) for it in project.lenses
        )
        unchecked = "; ".join(dict.fromkeys(filter(None, gaps)))
        return [project.path, words[project.path], f"{triage.score} ({triage.band})", findings, unchecked]

    if worst := worst_first(result)[:WORST_SHOWN]:
        print_table(["project", "status", "neglect", "findings", "not checked"], map(row, worst))
        if (more := result.coverage.projects_discovered - len(worst)) > 0:
            say(f"… and {more} more in the report.")
        say()


def _urgent_referrals(result: Result) -> None:
    if not (referrals := result.referrals):
        return
    if referrals.failure:
        say(f"Secrets and workflows were NOT CHECKED: {referrals.failure}")
    shown = [it for it in referrals.findings if it.is_urgent][:WORST_SHOWN]
    for it in shown:
        say(f"{it.severity.upper()}: {it.advice}, at {it.evidence}")
    if (more := sum(referrals.counts.values()) - len(shown)) > 0:
        say(f"The report has {counted(more, 'more finding' if shown else 'finding')} on secrets and workflows.")


def _hints(result: Result) -> None:
    if result.questions[0].status == "unroutable" and result.fan_out.lenses:
        say("With no terminal, name the projects with --projects, or review them all with --full.")
    if result.questions[1].status == "unroutable":
        say("There was no terminal to ask which follow-ups to keep; --approve answers that.")
    if refused := [it.lens for it in result.fan_out.lenses_refused]:
        say(f"NOT RUN: {', '.join(refused)}. The lenses are docs, health and security.")
