"""What the report's cover says, for any format. It holds no run id, clock time or commit of the repository.

So an estate that has not changed gives the same report, and publishing it again changes nothing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from protoagent.sdk import counted

from ..findings import DOCS, HEALTH, LENS_SCHEMAS, SECURITY, SEVERITIES, Referral
from ..result import DRIFT_STATES, Drift, DriftRow, DriftState, FollowUp
from .review import Review

LENS_NAMES = {DOCS: "docs currency", HEALTH: "code health", SECURITY: "release security"}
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
    "not selected": "the selection was narrower",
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


def boxes(review: Review) -> dict[str, list[Line]]:
    return {
        "What we checked": _checked(review),
        "What we did not check": [
            *_unreviewed(review),
            *_lens_gaps(review),
            *_version_gaps(review),
            *_referral_gaps(review),
            *_outside(review),
            *_drift_gaps(review),
            *_walk_gaps(review),
        ],
        "What you should do next week": _next_week(review),
    }


def lead(review: Review) -> list[Line]:
    """The referrals, which come before the boxes. Those that need the same mend share a line."""
    groups: dict[str, list[str]] = {}
    led = _leading(review)
    for it in led:
        groups.setdefault(f"{it.advice} ({it.severity}), at", []).append(it.evidence)
    lines = [Line(words, places) for words, places in groups.items()]
    if review.referrals and not _is_full(review) and (rest := len(review.referrals.findings) - len(led)):
        lines.append(Line(f"{counted(rest, 'lesser finding')} on secrets and workflows: see Referrals, below."))
    return lines


def _leading(review: Review) -> list[Referral]:
    """The urgent ones, then the others of the highest severity that is left, while they fit in a few lines."""
    found = review.referrals.findings if review.referrals else []
    urgent = [it for it in found if it.is_urgent]
    if _is_full(review):  # Its follow-ups rank the others against all else that was found.
        return urgent
    room = max(NEXT_WEEK - len({it.advice for it in urgent}), 0)
    others = [it for it in found if not it.is_urgent and (it.severity != "low" or found[0].severity == "low")]
    fitting = list(dict.fromkeys(it.advice for it in others))[:room]
    return urgent + [it for it in others if it.advice in fitting]


def _is_full(review: Review) -> bool:
    return review.preset == "full-review"


def _among(words: str, paths: Sequence[str], review: Review) -> Line:
    """Many projects that are all there are need not be named."""
    if len(paths) == review.survey.inventory.count > 3:
        return Line(f"{words} all {len(paths)} projects.")
    return Line(words, paths)


def _checked(review: Review) -> list[Line]:
    inventory = review.survey.inventory
    high = sum(project.triage.band == "high" for project in inventory.projects)
    found = f"Found {counted(inventory.count, 'project')} by their manifests, up to depth {inventory.depth_cap}"
    ranked = f", and ranked them by neglect: {high} in the high band. That ranking does not judge their code"
    if _is_full(review):
        found = (
            f"Found {counted(inventory.count, 'project')}, counting the root, workspace members and Dockerfile services"
        )
        ranked = ", and ranked the follow-ups by severity and by how much each project matters"
    lines = [Line(f"{found}{ranked * bool(inventory.count)}.")]
    every_file = _is_full(review) and "depth" not in review.payload.model_fields_set
    depth = "" if every_file else f" at {review.choice.selection.depth} depth"
    by_projects: dict[tuple[str, ...], list[str]] = {}
    for lens in review.lenses:
        ran = {
            project: report
            for (project, name), report in review.found.reports.items()
            if name == lens and (report.findings or not report.checked_nothing)
        }
        if ran:
            findings = counted(sum(len(report.findings) for report in ran.values()), "finding")
            by_projects.setdefault(tuple(ran), []).append(f"{LENS_NAMES[lens]} ({findings})")
    for paths, names in by_projects.items():
        lines.append(_among(f"Checked {', '.join(names)}{depth} in", paths, review))
    if _is_full(review) and SECURITY in review.lenses:
        table = "the built-in table" if inventory.eol_table == "built-in" else "the given table"
        dated = f" of {inventory.eol_dated}" * bool(inventory.eol_dated)
        lines.append(Line(f"Looked for committed dependency folders, and for ended runtimes by {table}{dated}."))
        if matched := _pinned(review, "checked"):
            lines.append(Line(f"Matched {counted(matched, 'version')} from lock files and pinned manifests with OSV."))
    if (referrals := review.referrals) and not referrals.failure:
        workflows = referrals.workflows_audited
        audited = f", and audited {counted(workflows, 'workflow')}" * bool(workflows)
        waived = f" Waived: {counted(referrals.waived, 'finding')}." * bool(referrals.waived)
        searched = counted(referrals.files_searched, "file")
        lines.append(Line(f"Searched {searched} across the whole repository for secrets{audited}.{waived}"))
    return lines


def _pinned(review: Review, key: str) -> int:
    """A count of the versions in lock files and pinned manifests, over all projects."""
    results = (call.child.result or {} for call in review.calls if call.child)
    return sum(it.get("pinned_versions", {}).get(key, 0) for it in results)


def _version_gaps(review: Review) -> Iterator[Line]:
    if unmatched := _pinned(review, "versions") - _pinned(review, "checked"):
        versions = f"{counted(unmatched, 'version')} from lock files and pinned manifests"
        yield Line(f"Known vulnerabilities in {versions}: no advisories were at hand for them (--osv).")


def _referral_gaps(review: Review) -> Iterator[Line]:
    if not (referrals := review.referrals):
        yield Line("Secrets and workflows across the repository. The security lens checks them, SBOM or not.")
    elif referrals.failure:
        yield Line("Secrets and workflows, since their check broke:", [referrals.failure])
    else:
        yield from map(Line, [*referrals.unchecked, "Secrets that only earlier commits hold."])


def _outside(review: Review) -> Iterator[Line]:
    inventory = review.survey.inventory
    lists = {
        "Services with only a Dockerfile, which a full review (--full) reads:": inventory.outside.services,
        "Docs outside every project, which a full review (--full) reads:": inventory.outside.documents,
        "Other files outside every project:": inventory.outside.others,
    }
    yield from (Line(words, names) for words, names in lists.items() if names)
    if inventory.root != ".":
        yield Line("Projects outside root_path, which is", [inventory.root])
    if inventory.root_has_manifest and all(project.path != inventory.root for project in inventory.projects):
        yield Line("The root's own build: it has a manifest, but only a full review (--full) takes it unasked.")


def _drift_gaps(review: Review) -> Iterator[Line]:
    if review.drift and (rows := review.drift.not_rechecked):
        words = f"Not looked for again, so not resolved: {counted(len(rows), 'earlier finding')} in"
        yield Line(words, list(dict.fromkeys(it.project for it in rows)))


def _unreviewed(review: Review) -> Iterator[Line]:
    by_reason: dict[str, list[str]] = {}
    for project in review.found.coverage.not_reviewed:
        by_reason.setdefault(project.reason, []).append(project.path)
    question = review.choice.question
    for reason, paths in by_reason.items():
        if reason == f"selection {question.status}":
            deadline = f" {question.reason}" * (question.status == "expired")
            yield Line(f"The selection question was {question.status}.{deadline} No lens ran on", paths)
        elif reason in _BECAUSE:
            yield Line(f"No lens ran on {counted(len(paths), 'project')}, because {_BECAUSE[reason]}:", paths)


def _lens_gaps(review: Review) -> Iterator[Line]:
    unreviewed, gaps = set(review.found.coverage.projects_not_reviewed), dict[str, list[str]]()
    broken: dict[tuple[str, str], list[str]] = {}
    partly: dict[str, None] = {}
    explained = set()
    for project in review.found.projects:
        for row in project.lenses:
            name = LENS_NAMES[row.lens].capitalize()
            if row.lens_status == "not_checkable":
                explained.add(row.lens)
                gaps.setdefault(f"{name} is not checkable, with no SBOM available, in", []).append(project.path)
            elif row.child and row.lens_status != "ran":
                verb = "was refused" if row.lens_status == "refused" else row.lens_status
                broken.setdefault((f"{name} {verb}", row.reason or ""), []).append(project.path)
            elif row.lens_status == "not_run" and project.path not in unreviewed:
                explained.add(row.lens)
                gaps.setdefault(f"{name} did not run ({row.reason}) in", []).append(project.path)
            elif row.checked_nothing:
                gaps.setdefault(f"{name}: nothing was checked, as {row.checked_nothing}, in", []).append(project.path)
            elif row.unchecked:
                partly[project.path] = None
    yield from (Line(f"{what} ({why}), which leaves unknown:", paths) for (what, why), paths in broken.items())
    yield from (_among(words, paths, review) for words, paths in gaps.items())
    if partly:
        yield _among("A lens could check only part (listed with the findings) of", list(partly), review)
    if review.refused:
        yield Line("Refused, as they are not on this flow's callable list:", [it.lens for it in review.refused])
    examined = {*explained, *(call.lens for call in review.calls if call.child)}
    unstarted = [LENS_NAMES[lens] for lens in LENS_SCHEMAS if lens not in examined]
    yield Line(f"Not examined in any project: {', '.join([*unstarted, 'architecture conformance', 'standards'])}.")


def _walk_gaps(review: Review) -> Iterator[Line]:
    inventory = review.survey.inventory
    nested = sorted((it for it in inventory.projects if it.nested_projects), key=lambda it: -it.nested_projects)
    hidden = counted(sum(project.nested_projects for project in nested), "nested manifest folder")
    lists = {
        "The depth cap (max_depth) stopped the walk at": inventory.dirs_truncated_at_cap,
        "Excluded from the walk:": inventory.excluded_dirs,
        "Asked for in include_paths, but not there:": inventory.include_paths_missing,
        "Named in exclude_paths, but not a folder there (letter case counts):": inventory.exclude_paths_missing,
        "Submodules and clones, which each need a review of their own:": inventory.submodules,
        f"{hidden} counted as part of the project around. To see inside one, set root_path to": [
            it.path for it in nested
        ],
    }
    yield from (Line(words, names) for words, names in lists.items() if names)
    undated = [it.path for it in inventory.projects if it.last_commit_date is None or it.commits_12m is None]
    if undated:
        cause = "The clone is shallow" if inventory.history == "shallow" else "There is no git history"
        yield _among(f"{cause}, so dates or commit counts are unknown, and score nothing, for", undated, review)
    if inventory.eol_table is None:
        yield Line("End-of-life runtimes, since no eol_runtimes table was given.")
    if review.survey.pinned.dirty:
        yield Line("Uncommitted changes: the review read the last commit.")


def _next_week(review: Review) -> list[Line]:
    """What leads the cover is not said again. Whether a follow-up was approved does not change the report."""
    led = {it.id for it in _leading(review)}
    lines = [Line("Start with the findings on secrets and workflows, above.")] if led else []
    others = [it for it in review.follow_ups if it.finding_id and it.finding_id not in led]
    lines += map(_ranked_line, others[:NEXT_WEEK]) if _is_full(review) else _most_severe(others)
    if without_sbom := sum(not it.finding_id for it in review.follow_ups):
        projects = counted(without_sbom, "project")
        lines.append(Line(f"Add SBOM generation to the build of the {projects} named above as having none."))
    if any(not row.lenses or all(it.lens_status == "not_run" for it in row.lenses) for row in review.found.projects):
        advice = "Review the projects that no lens ran on, the most neglected first"
        lines.append(Line(f"{advice}; a full review (--full) takes them all."))
    if any(row.child and row.lens_status != "ran" for project in review.found.projects for row in project.lenses):
        lines.append(Line("Run the lenses that did not finish again."))
    if not (review.found.projects or _is_full(review)):
        lines.append(Line("Run a full review (--full), which takes the root as a project."))
    return lines or [Line("What was checked gave nothing to do.")]


def _ranked_line(follow_up: FollowUp) -> Line:
    why = f"; {follow_up.why.rstrip('.')}" * bool(follow_up.why)
    return Line(f"{follow_up.title.rstrip('.')} ({follow_up.severity}{why}), at", [follow_up.evidence])


def _most_severe(follow_ups: Sequence[FollowUp]) -> list[Line]:
    """Spread over projects. The same advice for several files or projects is one line."""
    turn: dict[str, int] = {}
    order = []
    for it in follow_ups:
        turn[it.project] = turn.get(it.project, 0) + 1
        order.append((SEVERITIES.index(it.severity), turn[it.project], it.rank, it))
    alike: dict[tuple[str, str], list[FollowUp]] = {}
    for *_, it in sorted(order):
        alike.setdefault((it.severity, _advice(it)), []).append(it)
    return [
        Line(f"{same[0].title.rstrip('.')} ({severity}), at", [it.evidence for it in same])
        if len({it.title for it in same}) == 1
        else Line(f"{same[0].title.rstrip('.')} ({severity}). The same holds at", [it.evidence for it in same[1:]])
        for (severity, _), same in list(alike.items())[:NEXT_WEEK]
    ]


def _advice(follow_up: FollowUp) -> str:
    """The title without its file, its project and its figures."""
    names = "|".join(map(re.escape, (follow_up.evidence.rpartition(":")[0], follow_up.project)))
    return re.sub(rf"(?<!\S)({names})(?![\w/])|\b\d[\d,]*", "", follow_up.title)
