"""Candidate follow-ups: each stands on a lens's finding, or on a missing SBOM."""

import re

from protoagent.sdk import digest, one_line, shorten

from ..findings import SECURITY, SEVERITIES, Finding
from ..inventory import DiscoveredProject, Inventory
from ..result import FollowUp, LensRow, ProjectRow
from .aggregate import Aggregate

PER_PROJECT = 5


def rank_follow_ups(inventory: Inventory, found: Aggregate) -> list[FollowUp]:
    """By the project's triage rank, then by severity."""
    ranked = [
        follow_up
        for project, row in zip(inventory.projects, found.projects, strict=True)
        for follow_up in _of_project(project, row, found)
    ]
    return [follow_up.model_copy(update={"rank": rank}) for rank, follow_up in enumerate(ranked, start=1)]


def _of_project(project: DiscoveredProject, row: ProjectRow, found: Aggregate) -> list[FollowUp]:
    # Within a severity the lenses take turns, so that one noisy lens does not crowd out the others.
    candidates = [
        (SEVERITIES.index(severity), place, lens, finding)
        for lens in row.lenses
        if (report := found.reports.get((project.path, lens.lens)))
        for severity in SEVERITIES
        for place, finding in enumerate(it for it in report.findings if it.severity == severity)
    ]
    best = {finding.id: (lens, finding) for *_, lens, finding in sorted(candidates, key=lambda it: it[:2])}
    sbom = [_add_sbom(project)] if any(lens.lens_status == "not_checkable" for lens in row.lenses) else []
    kept = [from_finding(project.path, *it) for it in list(best.values())[: PER_PROJECT - len(sbom)]]
    return sorted(kept + sbom, key=lambda it: SEVERITIES.index(it.severity))


def from_finding(project: str, lens: LensRow, finding: Finding) -> FollowUp:
    """The id comes from the finding's alone, so it is the same in every run: it is the key for filing."""
    words = re.sub(r"[^a-z0-9]+", "-", finding.id.replace(f"{project}/", "", 1).lower()).strip("-")
    return FollowUp(
        id=f"portfolio:{project}:{words[:60].rstrip('-')}-{digest(finding.id)[:6]}",
        project=project,
        lens=lens.lens,
        title=shorten(one_line(finding.title), 200) + " (from a model)" * finding.by_model,
        severity=finding.severity,
        evidence=finding.evidence,
        finding_id=finding.id,
        child_execution_id=lens.child.execution_id if lens.child else None,
    )


def _add_sbom(project: DiscoveredProject) -> FollowUp:
    return FollowUp(
        id=f"portfolio:{project.path}:add-sbom-generation",
        project=project.path,
        lens=SECURITY,
        title="add SBOM generation to this project's build",
        severity="medium",
        evidence=f"{project.pointer}:1",
    )
