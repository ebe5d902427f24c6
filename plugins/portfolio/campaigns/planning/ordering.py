"""The order of a step's repositories, and their waves. Pure."""

import graphlib
from collections.abc import Mapping, Sequence
from itertools import chain, repeat

from protoagent.sdk import BadInput, find_path

from .manifests import Packages


def dependencies_among(packages: Mapping[str, Packages], names: Mapping[str, str]) -> dict[str, list[str]]:
    """For each repository, those that it waits for, with the repositories in an order in which they can go.

    A dependency for development counts unless it would make a cycle.
    """
    providers: dict[str, list[str]] = {}
    for repo, its in packages.items():
        for name in its.provided:
            providers.setdefault(name, []).append(repo)

    def providing(repo: str, wanted: set[str]) -> list[str]:
        return list(
            dict.fromkeys(it for name in sorted(wanted - packages[repo].provided) for it in providers.get(name, ()))
        )

    after = {repo: providing(repo, its.needed) for repo, its in packages.items()}
    try:
        graphlib.TopologicalSorter(after).prepare()
    except graphlib.CycleError as error:
        raise BadInput(
            f"the repos depend on each other: {' -> '.join(map(names.__getitem__, error.args[1][::-1]))}"
        ) from None
    for repo, its in packages.items():
        for other in providing(repo, its.optional):
            if other not in after[repo] and not find_path(other, repo, after.__getitem__):
                after[repo].append(other)
    (sorter := graphlib.TopologicalSorter(after)).prepare()
    place = {repo: number for number, repo in enumerate(packages)}
    ordered: dict[str, list[str]] = {}
    while ready := sorted(sorter.get_ready(), key=place.__getitem__):
        ordered |= {repo: after[repo] for repo in ready}
        sorter.done(*ready)
    return ordered


def waves_of(count: int, sizes: Sequence[str]) -> list[int]:
    """The wave of each of `count` items, from 1. A share is of them all, rounded up."""
    counts = [-(-count * int(it[:-1]) // 100) if it.endswith("%") else int(it) for it in sizes]
    numbers = chain(*(repeat(wave, size) for wave, size in enumerate(counts, 1)), repeat(len(counts) + 1))
    return [next(numbers) for _ in range(count)]
