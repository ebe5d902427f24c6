"""The rules that turn beads rows into lanes and waits."""

from collections.abc import Mapping

from .beads.rows import ATTEMPT_LABEL, Row
from .wire import HOLDING_ENDINGS, Ending, LaneName, how_to_release, in_words

BLOCKING_EDGES = ("blocks", "conditional-blocks", "waits-for")
PARENT_EDGE = "parent-child"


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


def releases(row: Row) -> bool:
    """Whether work that waits for `row` may go on. A pinned issue never ends, so it holds nothing."""
    return (lane_of(row) == "done" and ending_of(row) not in HOLDING_ENDINGS) or (row.pinned and not row.closed)


def waits(rows: Mapping[str, Row]) -> dict[str, tuple[str, ...]]:
    """For each unfinished row that cannot start, the blockers that it waits for.

    A cancelled or missing blocker holds for good. A `waits-for` edge also waits for its target's children, and a child
    also waits for what holds its parent.
    """
    linked = [row for row in rows.values() if row.edges]
    children: dict[str, list[Row]] = {}
    for row in linked:
        if (parent := parent_of(row)) and lane_of(row) != "cancelled":
            children.setdefault(parent, []).append(row)
    waiting: dict[str, tuple[str, ...]] = {}
    for row in linked:
        if not row.closed:
            gathered = (it for kind, target in row.edges if kind == "waits-for" for it in children.get(target, ()))
            blockers = dict.fromkeys([*blockers_of(row), *(it.id for it in gathered if it is not row)])
            if held := tuple(it for it in blockers if it not in rows or not releases(rows[it])):
                waiting[row.id] = held
    parents = [parent for parent in children if parent in waiting]
    while parents:
        parent = parents.pop()
        for child in (it.id for it in children.get(parent, ()) if not it.closed):
            inherited = tuple(it for it in waiting[parent] if it != child and it not in waiting.get(child, ()))
            if inherited:
                waiting[child] = waiting.get(child, ()) + inherited
                parents.append(child)
    return waiting


def why_waiting(rows: Mapping[str, Row], blockers: tuple[str, ...]) -> str:
    states = {it: (ending_of(rows[it]) or lane_of(rows[it])) if it in rows else "missing" for it in blockers[:10]}
    mends = [how_to_release(it) for it, state in states.items() if state in HOLDING_ENDINGS]
    return " ".join(
        [f"Waits for {', '.join(f'{it} ({in_words(state)})' for it, state in states.items())}.", *mends[:1]]
    )
