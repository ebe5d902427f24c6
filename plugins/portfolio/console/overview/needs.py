"""What waits for a person: the overview's "Needs you"."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from protoagent.sdk import Concern, page_url

from ....project_board.api import Brief, OpenQuestion
from ...boards.client import BoardClient
from ...boards.directory import Mirrors
from ...work.graph import Graph
from ...work.plan import feature_at, stranded
from ...work.records import Node

KINDS = {
    "question": "to answer",
    "unreachable": "unreachable",
    "stranded": "stranded",
    "concern": "to look at",
    "reverted": "reverted",
    "blocked": "blocked",
    "in_review": "offered",
    "closed_unmerged": "closed, not merged",
    "stopped": "stopped",
}
"""The kinds of need, the most urgent first, each with the words that follow its count."""
SHOWN, MOST = 8, 500


@dataclass(frozen=True)
class GroupConcern(Concern):
    """One row for several features, which then have no rows of their own."""

    features: frozenset[Node] = frozenset()


class Need(NamedTuple):
    kind: str
    board: str
    subject: OpenQuestion | Brief | Concern

    @property
    def urgency(self) -> tuple[int, int]:
        return list(KINDS).index(self.kind), self.subject.priority if isinstance(self.subject, Brief) else 0


@dataclass(frozen=True)
class NeedList:
    rows: list[Need]
    total: int
    counts: Mapping[str, int]
    """By the wording of each kind that there is."""


def waits_for_person(feature: Brief) -> bool:
    """An offer that will merge by itself, or that its PM holds for a blocker, waits for nobody."""
    if feature.board_state == "in_review":
        return not feature.holds and (feature.offer is None or feature.offer.needs_person)
    return feature.blocker_state in KINDS


def needs_of(board: BoardClient, waiting: Sequence[Brief]) -> Iterator[Need]:
    if board.error:
        concern = Concern(board.name, "Unreachable", board.name, board.error, page_url("fleet"), "Open fleet")
        yield Need("unreachable", "", concern)
        return
    yield from (Need("question", board.name, it) for it in (board.today.questions if board.today else ()))
    yield from (Need(it.blocker_state, board.name, it) for it in waiting)


def stopped_team(name: str) -> Need:
    detail = "Its work waits until it is started."
    return Need("stopped", "", Concern(name, "Stopped", name, detail, page_url("fleet"), "Open fleet"))


def stranded_work(graph: Graph, mirrors: Mirrors) -> Iterator[Need]:
    for node, reason in stranded(graph, mirrors).items():
        work = graph.held.get(node) or feature_at(graph, mirrors, node)
        address = page_url("plan/held", board=node.board, id=node.feature)
        title = work.title if work else node.feature
        yield Need("stranded", node.board, Concern(str(node), "Stranded", title, reason, address))


def list_needs(needs: Sequence[Need], concerns: Sequence[Concern], *, show_all: bool) -> NeedList:
    grouped = {node for it in concerns if isinstance(it, GroupConcern) for node in it.features}
    needs = [it for it in needs if not (isinstance(it.subject, Brief) and Node(it.board, it.subject.id) in grouped)]
    needs = sorted([*needs, *(Need("concern", "", it) for it in concerns)], key=lambda it: it.urgency)
    counts = Counter(it.kind for it in needs)
    rows = _first_of_each_kind(needs, MOST if show_all else SHOWN)
    return NeedList(rows, len(needs), {KINDS[kind]: count for kind, count in counts.items()})


def _first_of_each_kind(needs: Sequence[Need], limit: int) -> list[Need]:
    """The kinds take turns, so that fifty unreachable boards do not hide the one offer."""
    seen: Counter[str] = Counter()
    turns = []
    for index, need in enumerate(needs):
        turns.append((seen[need.kind], index))
        seen[need.kind] += 1
    return [needs[index] for index in sorted(index for _, index in sorted(turns)[:limit])]
