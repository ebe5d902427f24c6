"""Where the plan's boxes and arrows go: from left to right, in the order of building. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations, pairwise
from statistics import fmean

from ...work.diagram import Arrow, Box, Diagram

BOX_WIDTH, BOX_HEIGHT = 164, 66
COLUMN = BOX_WIDTH + 42
MARGIN, GAP, ARROW_TIP = 14, 10, 6
SWEEPS = 8


@dataclass(frozen=True)
class Placed:
    box: Box
    x: int
    y: int
    width: int = BOX_WIDTH
    height: int = BOX_HEIGHT


@dataclass(frozen=True)
class Curve:
    arrow: Arrow
    path: str


@dataclass(frozen=True)
class Layout:
    boxes: list[Placed]
    curves: list[Curve]
    width: int
    height: int


@dataclass(eq=False)
class _Slot:
    """A place in a column: for a box or, with no height, for the arrows of one blocker that pass through."""

    column: int
    height: int
    middle: float = 0
    before: list["_Slot"] = field(default_factory=list)
    after: list["_Slot"] = field(default_factory=list)


def lay_out(diagram: Diagram) -> list[Layout]:
    """A drawing for each group of joined links: the one with the longest open chain, and then the largest first."""
    groups = sorted(_groups(diagram.arrows), key=lambda group: (not any(it.on_chain for it in group), -len(group)))
    return [_lay_out_group(diagram.boxes, arrows) for arrows in groups]


def _lay_out_group(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> Layout:
    slots = _box_slots(boxes, arrows)
    routes = _routes(arrows, slots)
    everything = list(dict.fromkeys(slot for route in routes for slot in route))
    _arrange(everything)
    top = min(it.middle - it.height / 2 for it in everything)
    for slot in everything:
        slot.middle = round(slot.middle - top + MARGIN)
    placed = [Placed(boxes[index], _left(it), round(it.middle - BOX_HEIGHT / 2)) for index, it in slots.items()]
    return Layout(
        boxes=sorted(placed, key=lambda it: (it.x, it.y)),
        curves=sorted(map(Curve, arrows, map(_path, routes)), key=lambda it: it.arrow.on_chain),
        width=max(it.x for it in placed) + BOX_WIDTH + MARGIN,
        height=round(max(it.middle + it.height / 2 for it in everything)) + MARGIN,
    )


def _groups(arrows: Sequence[Arrow]) -> Iterator[list[Arrow]]:
    """The sets of arrows that are joined through their boxes."""
    touching: dict[int, list[Arrow]] = defaultdict(list)
    for arrow in arrows:
        touching[arrow.blocker].append(arrow)
        touching[arrow.waiter].append(arrow)
    while touching:
        group, to_visit = {}, [next(iter(touching))]
        while to_visit:
            for arrow in touching.pop(to_visit.pop(), ()):
                group[arrow.link] = arrow
                to_visit += (arrow.blocker, arrow.waiter)
        yield list(group.values())


def _box_slots(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> dict[int, _Slot]:
    """A box that waits for nothing stands just before its first dependent, which keeps its arrows short."""
    columns = {it.waiter: boxes[it.waiter].depth for it in arrows}
    for arrow in sorted(arrows, key=lambda it: boxes[it.waiter].depth):
        columns.setdefault(arrow.blocker, max(boxes[arrow.waiter].depth - 1, 0))
    return {index: _Slot(column, BOX_HEIGHT) for index, column in columns.items()}


def _routes(arrows: Sequence[Arrow], slots: Mapping[int, _Slot]) -> list[list[_Slot]]:
    """An arrow gets a slot in each column that it crosses, so that it passes behind no box."""
    passages: dict[tuple[int, int], _Slot] = {}
    routes = []
    for arrow in arrows:
        start, end = slots[arrow.blocker], slots[arrow.waiter]
        crossed = range(start.column + 1, end.column)
        routes.append([start, *(passages.setdefault((arrow.blocker, it), _Slot(it, 0)) for it in crossed), end])
    for left, right in dict.fromkeys(step for route in routes for step in pairwise(route)):
        left.after.append(right)
        right.before.append(left)
    return routes


def _arrange(slots: Sequence[_Slot]) -> None:
    """Sweep right and left, moving each slot to the mean height of its neighbours, and keep the neatest result."""
    columns = [[it for it in slots if it.column == number] for number in sorted({it.column for it in slots})]
    for column in columns:
        _stack(column, dict.fromkeys(column, 0))
    tries = []
    for sweep in range(SWEEPS):
        leftwards = sweep % 2 == 1
        for column in reversed(columns) if leftwards else columns:
            neighbours = {it: (it.after if leftwards else it.before) or it.after or it.before for it in column}
            _stack(column, {it: fmean(other.middle for other in neighbours[it]) for it in column})
        climb = sum(abs(it.middle - other.middle) for it in slots for other in it.after)
        tries.append((sum(map(_crossings, columns)), climb, [it.middle for it in slots]))
    for slot, middle in zip(slots, min(tries)[2], strict=True):
        slot.middle = middle


def _stack(column: list[_Slot], wanted: Mapping[_Slot, float]) -> None:
    """Put each slot as near to the height that it wants as the others allow. Those that would overlap move as one."""
    column.sort(key=wanted.__getitem__)
    offsets = [0, *accumulate((upper.height + lower.height) / 2 + GAP for upper, lower in pairwise(column))]
    runs: list[list[float]] = []
    for slot, offset in zip(column, offsets, strict=True):
        runs.append([wanted[slot] - offset])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    shifts = (shift for run in runs for shift in [fmean(run)] * len(run))
    for slot, offset, shift in zip(column, offsets, shifts, strict=True):
        slot.middle = offset + shift


def _crossings(column: Sequence[_Slot]) -> int:
    steps = [(it.middle, other.middle) for it in column for other in it.after]
    return sum((one[0] - other[0]) * (one[1] - other[1]) < 0 for one, other in combinations(steps, 2))


def _left(slot: _Slot) -> int:
    return MARGIN + slot.column * COLUMN


def _path(route: Sequence[_Slot]) -> str:
    path = f"M{_left(route[0]) + BOX_WIDTH} {route[0].middle}"
    for start, end in pairwise(route):
        x = _left(end) - ARROW_TIP
        bend = (_left(start) + BOX_WIDTH + x) // 2
        path += f"C{bend} {start.middle} {bend} {end.middle} {x} {end.middle}"
        if not end.height:
            path += f"H{_left(end) + BOX_WIDTH}"
    return path
