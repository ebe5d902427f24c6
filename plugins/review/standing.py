"""The verdict in the words that people read. The spec's values call an unreviewed estate `pass_with_findings`."""

from collections import Counter
from collections.abc import Collection

from protoagent.sdk import counted

from .findings import SEVERITIES, Severity, lens_words
from .result import LensRow, ProjectRow, Result, Standing, Tone

NOT_REVIEWED = "Not reviewed"

TONES: dict[str, Tone] = {
    "failing": "failing",
    "action needed": "failing",
    "with findings": "findings",
    "healthy": "healthy",
    "partly reviewed": "unknown",
    "partly checked": "unknown",
    "nothing checked": "unknown",
    "not reviewed": "unknown",
}
"""What a project can be called, the worst first."""

_NO_ANSWER = {
    "expired": "Nobody said in time which projects to review.",
    "declined": "The question of which projects to review was declined.",
    "cancelled": "The question of which projects to review was cancelled.",
    "unroutable": "There was nobody to ask which projects to review.",
}


def findings_in(row: LensRow) -> int:
    return sum(row.counts.get(it, 0) for it in ("high", "medium", "low"))


def row_words(row: LensRow) -> str:
    if row.verdict is None:
        return {"failed": "did not finish"}.get(row.lens_status) or row.lens_status.replace("_", " ")
    return lens_words(row.verdict, findings_in(row), row.unchecked, bool(row.checked_nothing))


def project_words(result: Result) -> dict[str, str]:
    """For each project, one of `TONES`."""
    urgent = {it.project for it in result.referrals.findings if it.is_urgent} if result.referrals else set()
    return {it.path: _project_word(it, urgent) for it in result.projects}


def found_in(project: ProjectRow, severity: Severity) -> int:
    return sum(lens.counts[severity] for lens in project.lenses)


def worst_first(result: Result) -> list[ProjectRow]:
    words = project_words(result)

    def order(project: ProjectRow) -> tuple[bool, list[int], bool]:
        tone = TONES[words[project.path]]
        return tone != "failing", [-found_in(project, it) for it in SEVERITIES], tone == "healthy"

    return sorted(result.projects, key=order)


def _project_word(project: ProjectRow, urgent: Collection[str | None]) -> str:
    ran = [it for it in project.lenses if it.verdict]
    if project.status == "failing":
        return "failing"
    if project.path in urgent:
        return "action needed"
    if not any(map(_checked_something, ran)):
        return "nothing checked" if ran else "not reviewed"
    if len(ran) < len(project.lenses):
        return "partly reviewed"
    if any(map(findings_in, ran)):
        return "with findings"
    return "healthy" if all(row_words(it) == "pass" for it in ran) else "partly checked"


def _checked_something(row: LensRow) -> bool:
    return bool(row.verdict) and row_words(row) != "nothing checked"


def standing_of(result: Result) -> Standing:
    if result.standing and result.omitted:  # It was worked out before any row was cut.
        return result.standing
    rows = [row for project in result.projects for row in project.lenses]
    words, referrals = Counter(project_words(result).values()), result.referrals
    words["not reviewed"] += result.coverage.projects_discovered - len(result.projects)  # Rows cut to fit.
    reviewed = any(map(_checked_something, rows))
    states = ", ".join(f"{words[it]} {it}" for it in TONES if words[it])
    why = f"Of {counted(words.total(), 'project')}: {states}." if reviewed else _why_not(result, rows)
    if referrals and referrals.urgent:
        why = f"{counted(referrals.urgent, 'urgent security finding')}. {why}"
    if result.verdict == "fail":
        return Standing(label="Fail", tone="failing", why=why)
    if referrals and referrals.urgent:
        return Standing(label="Action needed", tone="failing", why=why)
    if not reviewed:
        return Standing(label=NOT_REVIEWED, tone="unknown", why=why)
    found = any(map(findings_in, rows)) or bool(referrals and any(referrals.counts.values()))
    gap = _gap_in_the_plan(result)
    remark = "Docs outside every project were not read." * bool(result.discovery.outside.documents)
    why = " ".join(filter(None, (why, gap, remark)))
    whole = not any(it.unchecked or it.checked_nothing or row_words(it) == "partly checked" for it in rows)
    whole &= not (referrals and referrals.unchecked)
    if gap or words["partly reviewed"] or words["not reviewed"] or not (found or whole):
        return Standing(label="Partly reviewed", tone="findings" if found else "unknown", why=why)
    if not found:
        return Standing(label="Pass", tone="healthy", why=why)
    return Standing(label="Pass with findings" if whole else "Reviewed, with findings", tone="findings", why=why)


def _gap_in_the_plan(result: Result) -> str:
    walk = result.discovery
    gaps = {
        "A lens was refused.": result.fan_out.lenses_refused,
        "The search for projects left folders out.": walk.depth_cap_hit or walk.include_paths_missing,
        "Services outside every project were not read.": walk.outside.services,
        "Secrets and workflows were not checked.": result.referrals and result.referrals.failure,
    }
    return next((words for words, applies in gaps.items() if applies), "")


def _why_not(result: Result, rows: list[LensRow]) -> str:
    if not result.coverage.projects_discovered:
        if result.flow == "full-review":
            return "No project was found."
        return "No project was found below the root; a full review (--full) takes the root itself."
    if not result.fan_out.lenses:
        return "Every lens was refused." if result.fan_out.lenses_refused else "No lens was chosen."
    if no_answer := _NO_ANSWER.get(result.questions[0].status):
        return no_answer
    if not result.coverage.projects_selected:
        return "No project was selected."
    if nothing := next((it.checked_nothing for it in rows if it.checked_nothing), ""):
        return f"Nothing was checked: {nothing}."
    if any(it.child for it in rows):
        return "No lens run finished."
    if any(it.lens_status == "not_checkable" for it in rows):
        return "The security lens needs an SBOM, and no selected project has one."
    return "A cap left no room for any lens run."
