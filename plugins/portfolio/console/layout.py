"""Where the plan's boxes and arrows go: a band for each board, and a column for each depth. Pure."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..work.diagram import Arrow, Box, Diagram, is_open

MAX_ARROWS = 200
BOX_WIDTH, BOX_HEIGHT = 224, 54
COLUMN, ROW = BOX_WIDTH + 132, BOX_HEIGHT + 10
LEFT, BAND_MARGIN = 152, 10
MARK_WIDTH = 17
MARK_PLACES = (0.5, 0.35, 0.65, 0.2, 0.8)
"""How far along its curve a mark may sit, the best place first."""


@dataclass(frozen=True)
class Placed:
    box: Box
    x: int
    y: int


@dataclass(frozen=True)
class Band:
    board: str
    y: int
    height: int


@dataclass(frozen=True)
class Curve:
    arrow: Arrow
    path: str
    x: float
    y: float
    """Where its status is marked."""


@dataclass(frozen=True)
class Layout:
    bands: list[Band]
    boxes: list[Placed]
    curves: list[Curve]
    width: int
    height: int


def lay_out(diagram: Diagram) -> Layout:
    """Past `MAX_ARROWS`, the longest chain and then other open links are the ones drawn."""
    boxes = diagram.boxes
    arrows = sorted(diagram.arrows, key=lambda it: (not it.on_chain, not is_open(it, boxes)))[:MAX_ARROWS]
    shown = sorted({end for it in arrows for end in (it.blocker, it.waiter)}, key=lambda it: (boxes[it].depth, it))
    columns = {depth: column for column, depth in enumerate(dict.fromkeys(boxes[it].depth for it in shown))}
    placed: dict[int, Placed] = {}
    bands, top = [], 0
    for board in dict.fromkeys(boxes[it].board for it in shown):
        filled: Counter[int] = Counter()
        for index in (it for it in shown if boxes[it].board == board):
            column = columns[boxes[index].depth]
            placed[index] = Placed(boxes[index], LEFT + column * COLUMN, top + BAND_MARGIN + filled[column] * ROW)
            filled[column] += 1
        bands.append(Band(board, top, (max(filled.values()) - 1) * ROW + BOX_HEIGHT + 2 * BAND_MARGIN))
        top += bands[-1].height
    curves: list[Curve] = []
    for it in arrows:
        curves.append(_curve(it, placed[it.blocker], placed[it.waiter], curves))
    width = LEFT + (len(columns) - 1) * COLUMN + BOX_WIDTH + 20
    return Layout(bands, list(placed.values()), curves[::-1], width, top)


def _curve(arrow: Arrow, blocker: Placed, waiter: Placed, drawn: Sequence[Curve]) -> Curve:
    """One that skips columns runs along the gap under its blocker's row, so that it passes behind no box."""
    x1, y1 = blocker.x + BOX_WIDTH, blocker.y + BOX_HEIGHT // 2
    x2, y2 = waiter.x - 6, waiter.y + BOX_HEIGHT // 2
    path, gap = f"M{x1} {y1}", COLUMN - BOX_WIDTH
    if waiter.x - blocker.x > COLUMN:
        below = blocker.y + (BOX_HEIGHT + ROW) // 2
        path += f"C{x1 + gap // 2} {y1} {x1 + gap // 2} {below} {x1 + gap} {below}H{waiter.x - gap}"
        x1, y1 = waiter.x - gap, below
    middle = (x1 + x2) / 2
    places = [(_bezier(t, x1, middle, middle, x2), _bezier(t, y1, y1, y2, y2)) for t in MARK_PLACES]
    free = (at for at in places if all(math.dist(at, (it.x, it.y)) >= MARK_WIDTH for it in drawn))
    return Curve(arrow, f"{path}C{middle} {y1} {middle} {y2} {x2} {y2}", *next(free, places[0]))


def _bezier(t: float, a: float, b: float, c: float, d: float) -> float:
    return round((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d, 1)
