"""One page of a list of executions."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..actions.views import Listed

SHOWN = 50


@dataclass(frozen=True)
class Shown:
    rows: list[Listed]
    total: int
    """How many match the search."""
    older_than: str
    """What leads to the next page, if there is one. An id, so that new executions do not shift that page."""


def page_of(executions: list[Listed], query: Mapping[str, str]) -> Shown:
    """Those that have every word of `q`, from after the id `before`."""
    words = query.get("q", "").casefold().split()
    found = [it for it in executions if all(word in _searched(it) for word in words)]
    start = next((place for place, it in enumerate(found, start=1) if it.id == query.get("before")), 0)
    rows = found[start : start + SHOWN]
    return Shown(rows, len(found), rows[-1].id if len(found) > start + SHOWN else "")


def _searched(it: Listed) -> str:
    return " ".join((it.id, it.flow, it.title, it.state_words, it.trouble.detail if it.trouble else "")).casefold()
