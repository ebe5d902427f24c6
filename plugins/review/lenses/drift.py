"""What is new, persisting and resolved since an earlier result. No open finding may vanish unexplained."""

from collections.abc import Callable, Sequence

from protoagent.sdk import Model

from ..findings import Finding
from .options import Previous


class Resolved(Model):
    id: str
    reason: str
    evidence: str
    title: str


class Drift(Model):
    baseline: dict[str, str | None]
    baseline_mismatch: bool = False
    """The earlier result is of another lens or project, so nothing was compared."""
    new: list[str] = []
    persisting: list[str] = []
    resolved: list[Resolved] = []
    unexplained: list[str] = []
    """Earlier findings that are gone only because this run did not look."""
    freeze_floor_passed: bool = True


def compare(
    previous: Previous,
    schema: str,
    project: str,
    findings: Sequence[Finding],
    why_gone: Callable[[Finding], str | None],
) -> Drift:
    commit = previous.git.commit if previous.git else None
    baseline = {"schema": previous.schema_id, "run_at": previous.run_at, "commit": commit}
    if previous.schema_id != schema or previous.project_path not in (None, project):
        return Drift(baseline=baseline, baseline_mismatch=True)
    before, now = {it.id: it for it in previous.findings}, {it.id for it in findings}
    gone = [(it, why_gone(it)) for it in before.values() if it.id not in now]
    unexplained = [it.id for it, reason in gone if not reason]
    return Drift(
        baseline=baseline,
        new=[it.id for it in findings if it.id not in before],
        persisting=[it.id for it in findings if it.id in before],
        resolved=[Resolved(id=it.id, reason=why, evidence=it.evidence, title=it.title) for it, why in gone if why],
        unexplained=unexplained,
        freeze_floor_passed=not unexplained,
    )
