"""What the report's cover says, for any format. It holds no run id, clock time or commit of the repository.

So an estate that has not changed gives the same report, and publishing it again changes nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..findings import DOCS, HEALTH, LENS_SCHEMAS, SECURITY, SEVERITIES
from ..result import DRIFT_STATES, HEALTHS, Drift, DriftRow, DriftState
from ..review import Review

LENS_NAMES = {DOCS: "docs currency", HEALTH: "code health", SECURITY: "release security"}
VERDICTS = {"pass": "Pass", "pass_with_findings": "Pass with findings", "fail": "Fail"}
DRIFT_NAMES: dict[DriftState, str] = {
    "new": "new",
    "persisting": "persisting",
    "resolved": "resolved",
    "not_rechecked": "not checked again",
    "first_checked": "found on a first check",
}
NAMED_ON_COVER = 12
NEXT_WEEK = 5

_BECAUSE = {
    "not selected": "they were not selected",
    "no lens chosen": "no lens was chosen",
    "project cap": "the project cap was reached (max_projects)",
    "child cap": "the child cap was reached (max_children)",
    "cost ceiling": "spend crossed the ceiling (max_cost_usd)",
}


@dataclass(frozen=True)
class Line:
    """A sentence of ours, then names from the repository, which a format must show as text."""

    words: str
    names: Sequence[str] = ()

    @property
    def shown(self) -> Sequence[str]:
        return self.names[:NAMED_ON_COVER]

    @property
    def rest(self) -> str:
        more = len(self.names) - NAMED_ON_COVER
        return f" and {more} more" if more > 0 else ""


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def headline(review: Review) -> str:
    coverage, by_health = review.found.coverage, review.found.rollup.by_health
    if not coverage.projects_discovered:
        return "No project was found, so nothing was reviewed."
    words = {"healthy": "healthy", "findings": "with findings", "failing": "failing", "unknown": "unknown"}
    states = ", ".join(
        f"{by_health[it]} {words[it]}" for it in sorted(HEALTHS, key=lambda it: it != "failing") if by_health[it]
    )
    why = " A project is unknown until every chosen lens has run on it." * bool(by_health["unknown"])
    return f"{coverage.projects_reviewed} of {count(coverage.projects_discovered, 'project')} reviewed: {states}.{why}"


def drift_line(drift: Drift) -> str:
    if drift.baseline_mismatch:
        return "The previous review is of another repository, so nothing was compared."
    always = ("new", "persisting", "resolved")
    counts = [f"{drift.counts[it]} {DRIFT_NAMES[it]}" for it in DRIFT_STATES if it in always or drift.counts[it]]
    return f"Findings since the previous review: {', '.join(counts)}."


def drift_rows(drift: Drift) -> dict[str, list[DriftRow]]:
    """What changed comes before what did not."""
    order: tuple[DriftState, ...] = ("new", "resolved", "persisting", "not_rechecked", "first_checked")
    return {DRIFT_NAMES[state]: drift.rows(state) for state in order if drift.rows(state)}


def checked(review: Review) -> list[Line]:
    inventory = review.survey.inventory
    high = sum(project.triage.band == "high" for project in inventory.projects)
    found = f"Found {count(inventory.count, 'project')} by their manifests, up to depth {inventory.depth_cap}"
    lines = [Line(f"{found}, and ranked them by neglect: {high} in the high band. That ranking has not read any code.")]
    for lens in review.lenses:
        ran = {project: report for (project, name), report in review.found.reports.items() if name == lens}
        findings = count(sum(len(report.findings) for report in ran.values()), "finding")
        if ran:
            depth = review.choice.selection.depth
            lines.append(Line(f"Checked {LENS_NAMES[lens]} at {depth} depth, with {findings}, in", list(ran)))
    return lines


def not_checked(review: Review) -> list[Line]:
    return [*_unreviewed(review), *_lens_gaps(review), *_drift_gaps(review), *_walk_gaps(review)]


def _drift_gaps(review: Review) -> Iterator[Line]:
    if review.drift and (rows := review.drift.not_rechecked):
        words = f"Not looked for again, so not resolved: {count(len(rows), 'earlier finding')} in"
        yield Line(words, list(dict.fromkeys(it.project for it in rows)))


def _unreviewed(review: Review) -> Iterator[Line]:
    by_reason: dict[str, list[str]] = {}
    for project in review.found.coverage.not_reviewed:
        by_reason.setdefault(project.reason, []).append(project.path)
    question = review.choice.question
    for reason, paths in by_reason.items():
        if reason == f"selection {question.status}":
            yield Line(f"The selection question was {question.status}. {question.reason} No lens ran on", paths)
        elif reason in _BECAUSE:
            yield Line(f"No lens ran on {count(len(paths), 'project')}, because {_BECAUSE[reason]}:", paths)


def _lens_gaps(review: Review) -> Iterator[Line]:
    unreviewed, gaps = set(review.found.coverage.projects_not_reviewed), dict[str, list[str]]()
    for project in review.found.projects:
        for row in project.lenses:
            name = LENS_NAMES[row.lens].capitalize()
            if row.lens_status == "not_checkable":
                gaps.setdefault(f"{name} is not checkable, with no SBOM available, in", []).append(project.path)
            elif row.child and row.lens_status != "ran":
                verb = "was refused" if row.lens_status == "refused" else row.lens_status
                yield Line(f"{name} {verb}, which leaves the project unknown:", [project.path, row.reason or ""])
            elif row.lens_status == "not_run" and project.path not in unreviewed:
                gaps.setdefault(f"{name} did not run ({row.reason}) in", []).append(project.path)
    yield from (Line(words, paths) for words, paths in gaps.items())
    if partial := list(dict.fromkeys(project for (project, _), it in review.found.reports.items() if it.unchecked)):
        yield Line("A lens could check only part (listed with the findings) of", partial)
    if review.refused:
        yield Line("Refused, as they are not on this flow's callable list:", [it.lens for it in review.refused])
    started = {call.lens for call in review.calls if call.child}
    unstarted = [LENS_NAMES[lens] for lens in LENS_SCHEMAS if lens not in started]
    yield Line(f"Not examined in any project: {', '.join([*unstarted, 'architecture conformance', 'standards'])}.")


def _walk_gaps(review: Review) -> Iterator[Line]:
    inventory = review.survey.inventory
    nested = sorted((it for it in inventory.projects if it.nested_projects), key=lambda it: -it.nested_projects)
    hidden = count(sum(project.nested_projects for project in nested), "nested manifest folder")
    lists = {
        "The depth cap (max_depth) stopped the walk at": inventory.dirs_truncated_at_cap,
        "Excluded from the walk:": inventory.excluded_dirs,
        "Asked for in include_paths, but not there:": inventory.include_paths_missing,
        "Named in exclude_paths, but not a folder there (letter case counts):": inventory.exclude_paths_missing,
        "Submodules, which are other repositories:": inventory.submodules,
        f"{hidden} counted as part of the project around. To see inside one, set root_path to": [
            it.path for it in nested
        ],
    }
    yield from (Line(words, names) for words, names in lists.items() if names)
    if inventory.root_has_manifest and all(project.path != inventory.root for project in inventory.projects):
        yield Line(
            "The root has a manifest but is never a project itself. To review it, set include_paths to",
            [inventory.root],
        )
    undated = [it.path for it in inventory.projects if it.last_commit_date is None or it.commits_12m is None]
    if undated:
        cause = "The clone is shallow" if inventory.history == "shallow" else "There is no git history"
        yield Line(f"{cause}, so dates or commit counts are unknown, and score nothing, for", undated)
    if inventory.eol_table is None:
        yield Line("End-of-life runtimes, since no eol_runtimes table was given.")
    if review.survey.pinned.dirty:
        yield Line("Uncommitted changes: the review read the last commit.")


def next_week(review: Review) -> list[Line]:
    """The most severe follow-ups, spread over projects. Whether they were approved does not change the report."""
    turn: dict[str, int] = {}
    order = []
    for it in (it for it in review.follow_ups if it.finding_id):
        turn[it.project] = turn.get(it.project, 0) + 1
        order.append((SEVERITIES.index(it.severity), turn[it.project], it.rank, it))
    lines = [Line(f"{it.title.rstrip('.')} ({it.severity}), at", [it.evidence]) for *_, it in sorted(order)[:NEXT_WEEK]]
    if without_sbom := [it.project for it in review.follow_ups if not it.finding_id]:
        lines.append(
            Line("Add SBOM generation to the build, so that release security can be checked, in", without_sbom)
        )
    unreviewed = set(review.found.coverage.projects_not_reviewed)
    neglected = [it.path for it in review.survey.inventory.projects if it.path in unreviewed][:3]
    if neglected:
        lines.append(Line("Review the most neglected of the projects that are still unknown:", neglected))
    return lines or [Line("This review found nothing to do.")]
