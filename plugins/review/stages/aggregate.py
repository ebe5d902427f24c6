"""From the children's envelopes to health, coverage and a verdict. Pure: the parent has no opinion of its own."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from protoagent.sdk import digest, safe_name, shorten

from ..findings import LENS_SCHEMAS, SEVERITIES, LensReport, Verdict
from ..inventory import Inventory
from ..result import (
    HEALTHS,
    ChildRow,
    Coverage,
    Health,
    LensPayload,
    LensRow,
    NotReviewed,
    ProjectRow,
    QuestionRow,
    Rollup,
    Selection,
)
from .fan_out import CHILD_CAP, COST_CEILING, NO_SBOM, PROJECT_CAP, Planned, cost_of

REJECTED = "TASK_STATE_REJECTED"

_HEALTH: dict[Verdict, Health] = {"pass": "healthy", "pass_with_findings": "findings", "fail": "failing"}
_CAPS = (PROJECT_CAP, CHILD_CAP, COST_CEILING)


@dataclass(frozen=True)
class Aggregate:
    projects: list[ProjectRow]
    reports: dict[tuple[str, str], LensReport]
    """By project and lens, for the lenses that ran."""
    coverage: Coverage
    rollup: Rollup
    verdict: Verdict


def aggregate(
    inventory: Inventory,
    selection: Selection,
    question: QuestionRow,
    lenses: Sequence[str],
    calls: Sequence[Planned],
    *,
    lens_refused: bool,
) -> Aggregate:
    reports = {(call.project, call.lens): report for call in calls if (report := _read_envelope(call))}
    by_project: dict[str, list[Planned]] = {}
    for call in calls:
        by_project.setdefault(call.project, []).append(call)
    folders = evidence_folders(list(by_project))
    unselected = "not selected" if selection.source != "expired_default" else f"selection {question.status}"
    projects = []
    for project in inventory.projects:
        own = by_project.get(project.path, [])
        rows = [_lens_row(it, reports.get((it.project, it.lens)), folders[it.project], selection) for it in own]
        rows = rows or [LensRow(lens=lens, lens_status="not_run", reason=unselected) for lens in lenses]
        projects.append(ProjectRow(path=project.path, status=_status(rows), cost_usd=cost_of(own), lenses=rows))
    coverage = _coverage(projects, selection, calls, unselected)
    whole = not (inventory.depth_cap_hit or inventory.include_paths_missing or lens_refused)
    return Aggregate(projects, reports, coverage, _rollup(projects, calls), _verdict(projects, coverage, whole))


def evidence_folders(paths: Sequence[str]) -> dict[str, str]:
    """A path's slashes become hyphens. Paths that would then share a folder, on any file system, get a suffix."""
    plain = {path: safe_name(path.replace("/", "-")) for path in paths}
    uses = Counter(name.lower() for name in plain.values())
    return {path: name if uses[name.lower()] == 1 else f"{name}-{digest(path)[:8]}" for path, name in plain.items()}


def _read_envelope(call: Planned) -> LensReport | None:
    child = call.child
    if child is None or child.state != "SUCCEEDED" or not child.result or child.result.get("status") == "error":
        return None
    try:
        report = LensReport.model_validate(child.result)
    except ValidationError:
        return None
    return report if report.schema_id == LENS_SCHEMAS.get(call.lens) else None


def _lens_row(call: Planned, report: LensReport | None, folder: str, selection: Selection) -> LensRow:
    child = call.child
    if child is None:
        return LensRow(
            lens=call.lens,
            lens_status="not_checkable" if call.held_back == NO_SBOM else "not_run",
            reason=call.held_back,
        )
    row = LensRow(
        lens=call.lens,
        lens_status="ran",
        child=ChildRow(execution_id=child.execution_id, state=child.state, cost_usd=child.cost_usd, label=call.label),
        result_artifact=f"evidence/projects/{folder}/{call.lens}/result.json" if child.result else None,
        lens_payload=LensPayload(project_path=call.project, depth=selection.depth),
    )
    if report:
        found = Counter(finding.severity for finding in report.findings)
        own = {name: count for name, count in report.counts.items() if isinstance(count, int)}
        row.lens_schema, row.verdict, row.health = report.schema_id, report.verdict, _HEALTH[report.verdict]
        row.unchecked, row.checked_nothing = len(report.unchecked), report.checked_nothing
        row.counts = own | {severity: found[severity] for severity in SEVERITIES}
    elif child.state == REJECTED:
        row.lens_status, row.reason = "refused", child.reason
    elif child.state == "EXPIRED":
        row.lens_status, row.reason = "expired", "it had not finished by its deadline"
    else:
        told = child.detail or child.reason or (child.result or {}).get("reason")
        unread = (
            "its result is missing, unreadable or of another schema"
            if child.state == "SUCCEEDED"
            else child.state.lower()
        )
        row.lens_status, row.reason = "failed", shorten(str(told or unread), 300)
    return row


def _status(rows: Sequence[LensRow]) -> Health:
    healths = {row.health for row in rows} or {"unknown"}
    worst_first: tuple[Health, ...] = ("failing", "unknown", "findings", "healthy")
    return next(health for health in worst_first if health in healths)


def _coverage(
    projects: Sequence[ProjectRow], selection: Selection, calls: Sequence[Planned], unselected: str
) -> Coverage:
    selected = set(selection.selected)
    not_reviewed = [
        NotReviewed(path=it.path, reason=_why_not(it, "no lens chosen" if it.path in selected else unselected))
        for it in projects
        if not any(row.lens_status == "ran" for row in it.lenses)
    ]
    planned = sum(call.held_back != NO_SBOM for call in calls)
    completed = sum(row.lens_status == "ran" for project in projects for row in project.lenses)
    return Coverage(
        projects_discovered=len(projects),
        projects_selected=len(selected),
        projects_reviewed=len(projects) - len(not_reviewed),
        lens_runs_planned=planned,
        lens_runs_completed=completed,
        plan_completed=selection.source != "expired_default" and completed == planned,
        not_reviewed=not_reviewed,
        projects_not_reviewed=[it.path for it in not_reviewed],
    )


def _why_not(project: ProjectRow, without_lenses: str) -> str:
    reasons = [f"child {row.lens_status}" if row.child else row.reason or "" for row in project.lenses]
    return next((reason for reason in reasons if reason in _CAPS), reasons[0] if reasons else without_lenses)


def _rollup(projects: Sequence[ProjectRow], calls: Sequence[Planned]) -> Rollup:
    rows = [row for project in projects for row in project.lenses if row.child]
    ended, healths = Counter(row.lens_status for row in rows), Counter(project.status for project in projects)
    return Rollup(
        by_health={health: healths[health] for health in HEALTHS},
        by_severity={severity: sum(row.counts[severity] for row in rows) for severity in SEVERITIES},
        follow_ups_total=0,
        children_started=len(rows),
        children_succeeded=ended["ran"],
        children_failed=ended["failed"],
        children_refused=ended["refused"],
        children_expired=ended["expired"],
        children_cost_usd=cost_of(calls),
    )


def _verdict(projects: Sequence[ProjectRow], coverage: Coverage, whole: bool) -> Verdict:
    statuses: Mapping[Health, int] = Counter(project.status for project in projects)
    if statuses["failing"]:
        return "fail"
    everything_healthy = bool(projects) and statuses["healthy"] == len(projects)
    return "pass" if everything_healthy and coverage.plan_completed and whole else "pass_with_findings"
