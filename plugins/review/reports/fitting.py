"""Keeping result.json within its size. Counts stay true, and the evidence has every row."""

import bisect
import json
from typing import Any

from ..result import DRIFT_STATES

MAX_RESULT_BYTES = 200_000
MAX_DISCOVERY_ROW_BYTES = 2000

_PLACES = ("also_in", "also_at")
_LISTS = (
    ("discovery", "projects"),
    ("discovery", "dirs_truncated_at_cap"),
    ("discovery", "excluded_dirs"),
    ("discovery", "detectors_matched"),
    ("discovery", "include_paths_missing"),
    ("discovery", "exclude_paths_missing"),
    *(("discovery", "outside", kind) for kind in ("services", "documents", "others")),
    ("selection", "selected"),
    ("selection", "over_project_cap"),
    ("fan_out", "children_over_cap"),
    ("fan_out", "lenses_refused"),
    ("questions", 0, "items"),
    ("questions", 0, "selectable_ids"),
    ("projects",),
    ("coverage", "not_reviewed"),
    ("coverage", "projects_not_reviewed"),
)


def encoded(result: Any) -> bytes:
    return json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def fit(result: dict[str, Any]) -> dict[str, Any]:
    """The highest-ranked rows that fit, with every reviewed project, and in `omitted` what was left out."""
    result = _replaced(result, ("discovery", "projects"), list(map(_short_row, result["discovery"]["projects"])))
    if len(encoded(result)) <= MAX_RESULT_BYTES:
        return result
    longest = max(len(_at(result, place)) for place in _lists(result))
    too_big = bisect.bisect(range(longest + 1), MAX_RESULT_BYTES, key=lambda rows: len(encoded(_cut(result, rows))))
    return _cut(result, max(too_big - 1, 0))


def _lists(result: dict[str, Any]) -> list[tuple[Any, ...]]:
    referrals = [("referrals", it) for it in ("findings", "unchecked") if result["referrals"]]
    return [*_LISTS, *referrals, *(("drift", state) for state in DRIFT_STATES if result["drift"])]


def _cut(result: dict[str, Any], rows: int) -> dict[str, Any]:
    reviewed = {row["path"] for row in result["projects"] if any(lens["child"] for lens in row["lenses"])}
    if result["flow"] == "full-review":  # It has no cap on projects, so they cannot all be promised a place.
        reviewed, short = set(), [it | {name: it[name][:rows] for name in _PLACES} for it in result["follow_ups"]]
        result = result | {"follow_ups": short}
    inputs = [("inputs_declared", name) for name, value in result["inputs_declared"].items() if isinstance(value, list)]
    omitted: dict[str, int] = {}
    for place in (*_lists(result), *inputs):
        whole = _at(result, place)
        kept = whole[:rows] + ([it for it in whole[rows:] if it["path"] in reviewed] if place[-1] == "projects" else [])
        if len(kept) < len(whole):
            omitted[".".join(map(str, place))] = len(whole) - len(kept)
            result = _replaced(result, place, kept)
    return result | {"omitted": omitted}


def _short_row(row: dict[str, Any]) -> dict[str, Any]:
    lists = ("manifests", "runtimes", "sbom_paths")
    while len(encoded(row)) > MAX_DISCOVERY_ROW_BYTES and (most := max(len(row[name]) for name in lists)) > 1:
        row = row | {name: row[name][: most // 2] for name in lists}
    return row


def _at(value: Any, place: tuple[Any, ...]) -> Any:
    return _at(value[place[0]], place[1:]) if place else value


def _replaced(value: Any, place: tuple[Any, ...], new: Any) -> dict[str, Any]:
    copy: dict[str, Any] = value.copy()
    copy[place[0]] = _replaced(value[place[0]], place[1:], new) if place[1:] else new
    return copy
