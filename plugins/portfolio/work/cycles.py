"""Refusing links that would leave work waiting for itself."""

from collections.abc import Callable, Iterable, Iterator

from protoagent.sdk import BadInput

from ..boards.directory import Mirrors
from .graph import Graph
from .records import NO_BLOCKER, Link, Node


def check_no_cycle(graph: Graph, mirrors: Mirrors, new: Iterable[Link]) -> None:
    """`graph` has the new links already. Waits within a board count too, as far as the mirrors show them."""

    def waits_for(node: Node) -> Iterator[Node]:
        yield from (graph.resolve(link.blocker) for link in graph.links_from(node) if link.blocker != NO_BLOCKER)
        if node not in graph.held and (feature := (mirrors.get(node.board) or {}).get(node.feature)):
            yield from (Node(node.board, it) for it in feature.open_depends_on)

    edges = dict.fromkeys((graph.resolve(link.waiter), graph.resolve(link.blocker)) for link in new)
    explored: set[Node] = set()
    for waiter, blocker in edges:
        if waiter == blocker:
            raise BadInput(f"{waiter} cannot wait for itself.", code="self_link")
        if waiter in graph.held and not graph.links_to(waiter):
            continue  # Nothing waits for it, so the chain behind its blocker need not be walked.
        for cycle in _cycles(waiter, waits_for, explored):
            ours = (n for n, node in enumerate(cycle) if (node, cycle[(n + 1) % len(cycle)]) in edges)
            if (start := next(ours, None)) is not None:
                steps = [str(node) for node in (*cycle[start:], *cycle[: start + 1])]
                shown = steps if len(steps) <= 30 else [*steps[:15], f"({len(steps) - 30} more)", *steps[-15:]]
                raise BadInput(f"That link would make a cycle: {' -> '.join(shown)}.", code="cycle")


def _cycles(start: Node, waits_for: Callable[[Node], Iterator[Node]], explored: set[Node]) -> Iterator[list[Node]]:
    """Depth first and without recursion, so that a chain of any length works. It adds to `explored`."""
    path = {} if start in explored else {start: waits_for(start)}
    while path:
        node = next(reversed(path))
        following = next(path[node], None)
        if following is None:
            explored.add(node)
            del path[node]
        elif following in path:
            nodes = list(path)
            yield nodes[nodes.index(following) :]
        elif following not in explored:
            path[following] = waits_for(following)
