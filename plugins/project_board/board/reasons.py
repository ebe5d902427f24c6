"""What the board tells people about a feature that did not simply merge, and about edges that it cannot follow."""

from collections.abc import Iterator, Mapping, Sequence

from protoagent.sdk import listed, shorten

from .beads.rows import Row
from .lanes import BLOCKING_EDGES, PARENT_EDGE, blockers_of, ending_of, lane_of
from .wire import how_to_release

_HARMLESS_EDGES = (
    "related relates-to discovered-from duplicates supersedes replies-to caused-by tracks until validates attests "
    "authored-by assigned-to approved-by delegated-from"
)
_KNOWN_EDGES = frozenset((*BLOCKING_EDGES, PARENT_EDGE, *_HARMLESS_EDGES.split()))


def why_not_merged(row: Row, built_on_it: Sequence[str]) -> str:
    match ending_of(row):
        case "closed":
            how = "Marked done" if row.close.kind == "marked done" else "Closed by hand"
            return f"{how}, with no merge" + (f": {row.close.words}" if row.close.words else ".")
        case "closed_unmerged":
            return f"Closed by hand while its work is unmerged. {how_to_release(row.id)}"
        case "reverted":
            by = f" by {row.close.reverted_by[:10]}" if row.close.reverted_by else ""
            built = f" Already built on it: {listed(built_on_it, limit=10)}." if built_on_it else ""
            return f"Its merge was reverted{by}.{built} {how_to_release(row.id)}"
    given_up = row.close.kind == "given up" and "cancelled" not in row.labels
    return f"Closed by hand: {row.close.words}" if given_up else ""


def built_on_reverted(rows: Mapping[str, Row]) -> dict[str, tuple[str, ...]]:
    """For each reverted feature, its dependents that have started or finished."""
    reverted = {row.id for row in rows.values() if row.close.kind == "reverted" and ending_of(row)}
    found: dict[str, tuple[str, ...]] = {}
    for row in rows.values() if reverted else ():
        if lane_of(row) in ("in_progress", "in_review", "done") and row.id not in reverted:
            for blocker in reverted.intersection(blockers_of(row)):
                found[blocker] = (*found.get(blocker, ()), row.id)
    return found


def warnings_of(rows: Mapping[str, Row], at_risk: Mapping[str, Sequence[str]]) -> Iterator[str]:
    if at_risk:
        pairs = (f"{it} on {blocker}" for blocker, dependents in at_risk.items() for it in dependents)
        yield f"Work was built on a merge that has been reverted: {listed(pairs, limit=5)}."
    unfinished = (row for row in rows.values() if row.edges and not row.closed)
    unknown = [
        f"{shorten(kind, 40)} on {it.id}" for it in unfinished for kind, _ in it.edges if kind not in _KNOWN_EDGES
    ]
    if unknown:
        yield f"An edge of an unknown type holds nothing: {listed(unknown, limit=5)}. The type blocks does."
