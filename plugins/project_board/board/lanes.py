"""The rules that turn beads rows into lanes and waits."""

from collections.abc import Mapping

from .beads.rows import Row
from .wire import Ending, LaneName

BLOCKING_EDGES = ("blocks", "conditional-blocks", "waits-for")
PARENT_EDGE = "parent-child"
ATTEMPT_LABEL = "attempt:"


def lane_of(row: Row) -> LaneName:
    """The status decides before any label does, since a bd import can leave stale labels behind."""
    if row.status == "tombstone":
        return "cancelled"
    if row.status == "closed":
        cancelled = "cancelled" in row.labels or "canceled" in row.labels or row.close.kind == "given up"
        return "cancelled" if cancelled else "done"
    if row.status == "blocked" or "blocked" in row.labels:
        return "blocked"
    if row.status in ("in_progress", "hooked"):
        return "in_review" if "in-review" in row.labels else "in_progress"
    return "ready" if row.status == "open" and "ready" in row.labels else "backlog"


def ending_of(row: Row) -> Ending | None:
    """How a feature in `done` ended; None in any other lane.

    The row alone decides, so a close over unmerged work holds its dependents before any loop has looked at it.
    """
    if lane_of(row) != "done":
        return None
    if row.close.kind in ("merged", "reverted"):
        return "merged" if row.close.kind == "merged" else "reverted"
    was_built = "in-review" in row.labels or row.pr_url or row.label_values(ATTEMPT_LABEL)
    return "closed_unmerged" if was_built and row.close.kind != "marked done" else "closed"


def blockers_of(row: Row) -> list[str]:
    return [target for kind, target in row.edges if kind in BLOCKING_EDGES]


def parent_of(row: Row) -> str:
    return next((target for kind, target in row.edges if kind == PARENT_EDGE), "")


def waits(rows: Mapping[str, Row]) -> dict[str, tuple[str, ...]]:
    """For each unfinished row that cannot start, the blockers that it waits for.

    Only `done` releases: a cancelled or missing blocker holds for good. A child also waits for what holds its parent.
    """
    waiting: dict[str, tuple[str, ...]] = {}
    children: dict[str, list[str]] = {}
    for row in rows.values():
        if row.edges and not row.closed:
            if held := tuple(it for it in blockers_of(row) if it not in rows or lane_of(rows[it]) != "done"):
                waiting[row.id] = held
            if parent := parent_of(row):
                children.setdefault(parent, []).append(row.id)
    parents = [parent for parent in children if parent in waiting]
    while parents:
        parent = parents.pop()
        for child in children.get(parent, ()):
            inherited = tuple(it for it in waiting[parent] if it != child and it not in waiting.get(child, ()))
            if inherited:
                waiting[child] = waiting.get(child, ()) + inherited
                parents.append(child)
    return waiting


def why_waiting(rows: Mapping[str, Row], blockers: tuple[str, ...]) -> str:
    states = (f"{it} ({lane_of(rows[it]) if it in rows else 'missing'})" for it in blockers[:10])
    return f"Waits for {', '.join(states)}."
