"""A board and a feature, arranged as the console shows them on a team and on its PM. Pure."""

import heapq
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..board.wire import LANES, Brief, LaneName

CARDS_PER_LANE = 30
CARDS_IN_ONE_LANE = 600


class Column(NamedTuple):
    lane: LaneName
    cards: list[Brief]
    total: int


class FileDiff(NamedTuple):
    path: str
    lines: list[str]
    added: int
    removed: int


class LogPart(NamedTuple):
    heading: str
    text: str


def columns(features: Iterable[Brief], query: Mapping[str, str]) -> list[Column]:
    """The features that hold every word of `q`: in all lanes, or more of them in the one that `lane` names."""
    words, only = query.get("q", "").casefold().split(), query.get("lane")
    found: dict[LaneName, list[Brief]] = {lane: [] for lane in LANES}
    for it in features:
        if all(word in f"{it.id} {it.title} {it.reason}".casefold() for word in words):
            found[it.board_state].append(it)
    limit = CARDS_IN_ONE_LANE if only in LANES else CARDS_PER_LANE
    return [
        Column(lane, heapq.nsmallest(limit, cards, key=lambda it: (it.priority, it.id)), len(cards))
        for lane, cards in found.items()
        if only not in LANES or lane == only
    ]


def file_diffs(diff: str) -> list[FileDiff]:
    files = []
    for part in re.split(r"^diff --git ", diff, flags=re.MULTILINE)[1:]:
        names, *rest = part.rstrip("\n").split("\n")
        start = next((index for index, line in enumerate(rest) if line.startswith("@@")), 0)
        marks = [line[:1] for line in rest[start:]]
        files.append(FileDiff(names.rpartition(" b/")[2], rest[start:], marks.count("+"), marks.count("-")))
    return files


def log_parts(log: str) -> tuple[list[LogPart], list[LogPart]]:
    """The coder's runs, and the gate's."""
    first, *rest = re.split(r"==== ((?:Coder run|gate on|set-up on|review of|\S+ hook on) .*)\n", log)
    parts = [LogPart("", first)] if first.strip() else []
    parts += map(LogPart, rest[::2], rest[1::2])
    gates = [it for it in parts if it.heading.startswith("gate")]
    return [it for it in parts if not it.heading.startswith("gate")], gates
