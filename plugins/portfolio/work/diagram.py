"""The links as a graph to draw: each end once, in the order of building, with the longest open chain. Pure."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence

from protoagent.sdk import Model, omitted_if_empty

from ...project_board.api import ENDINGS
from ..boards.directory import Mirrors
from .graph import Graph
from .plan import Status, standing
from .records import NO_BLOCKER, Link, Node


class Box(Model):
    board: str
    feature: str
    title: str
    state: str
    """A lane, `reverted`, `closed_unmerged`, `held`, `unknown` while its board cannot be read, or `missing`."""
    depth: int = 0
    """How many links lie before it, by the longest way."""
    step: int = 0
    """Its place in the longest open chain, from 1; else 0."""
    is_wait: bool = omitted_if_empty(default=False)
    """It stands for a command or a question that has no blocker, and `feature` is the id of that link."""


class Arrow(Model):
    """From the blocker to the waiter, each by its index among the boxes."""

    link: str
    blocker: int
    waiter: int
    status: Status
    note: str
    on_chain: bool = False


class Diagram(Model):
    boxes: list[Box]
    arrows: list[Arrow]


def make_diagram(graph: Graph, mirrors: Mirrors, links: Iterable[Link] | None = None) -> Diagram:
    """Of these links, or else of all."""
    index: dict[Node, int] = {}
    arrows = []
    waits: dict[Node, Box] = {}
    for link in graph.links.values() if links is None else links:
        start, now = graph.resolve(link.blocker), standing(graph, mirrors, link)
        if start == NO_BLOCKER:
            start, state = Node(link.from_board, link.id), "done" if now.status == "satisfied" else "held"
            title = str(link.until).capitalize()
            waits[start] = Box(board=start.board, feature=link.id, title=title, state=state, is_wait=True)
        blocker, waiter = (index.setdefault(end, len(index)) for end in (start, graph.resolve(link.waiter)))
        note = " ".join(filter(None, ("Only advice." * link.advisory, now.reason if link.until else "", link.note)))
        arrows.append(Arrow(link=link.id, blocker=blocker, waiter=waiter, status=now.status, note=note))
    boxes = [waits.get(node) or box_of(graph, mirrors, node) for node in index]
    for arrow in _in_order(arrows):
        boxes[arrow.waiter].depth = max(boxes[arrow.waiter].depth, boxes[arrow.blocker].depth + 1)
    for step, arrow in enumerate(_longest_chain([it for it in arrows if _is_open(it, boxes)]), 1):
        arrow.on_chain, boxes[arrow.blocker].step, boxes[arrow.waiter].step = True, step, step + 1
    return Diagram(boxes=boxes, arrows=arrows)


def _is_open(arrow: Arrow, boxes: Sequence[Box]) -> bool:
    return arrow.status != "satisfied" and boxes[arrow.waiter].state not in ("done", "cancelled", *ENDINGS)


def box_of(graph: Graph, mirrors: Mirrors, node: Node) -> Box:
    if node in graph.held:
        title, state = graph.held[node].title, "held"
    elif feature := (mirrors.get(node.board) or {}).get(node.feature) or graph.archived.get(node):
        title, state = feature.title, feature.blocker_state
    else:
        title = item.title if (item := graph.item_of(node)) else node.feature
        state = "unknown" if mirrors.get(node.board, {}) is None else "missing"
    return Box(board=node.board, feature=node.feature, title=title, state=state)


def _in_order(arrows: Sequence[Arrow]) -> list[Arrow]:
    """Each after all that lead to its blocker. A cycle, which only an edited file can have, is left out."""
    leaving: Mapping[int, list[Arrow]] = defaultdict(list)
    arriving: dict[int, int] = defaultdict(int)
    for arrow in arrows:
        leaving[arrow.blocker].append(arrow)
        arriving[arrow.waiter] += 1
    free, ordered = deque(box for box in leaving if not arriving[box]), []
    while free:
        for arrow in leaving[free.popleft()]:
            ordered.append(arrow)
            arriving[arrow.waiter] -= 1
            if not arriving[arrow.waiter]:
                free.append(arrow.waiter)
    return ordered


def _longest_chain(arrows: Sequence[Arrow]) -> list[Arrow]:
    length: dict[int, int] = {}
    last: dict[int, Arrow] = {}
    for arrow in _in_order(arrows):
        if (reached := length.get(arrow.blocker, 0) + 1) > length.get(arrow.waiter, 0):
            length[arrow.waiter], last[arrow.waiter] = reached, arrow
    chain, box = [], max(length, key=length.__getitem__, default=-1)
    while box in last:
        chain.append(last[box])
        box = last[box].blocker
    return chain[::-1]
