"""How much of a project's code rests on one person. No name or address leaves this module."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from protoagent.sdk import Model

from ..project import Commit
from .code import Code, HealthFinding
from .shape_of_tests import about_the_project

MIN_COMMITS = 10
ONE_AUTHOR_SHARE = 0.9

_ROBOT = re.compile(r"\[bot\]|\b(dependabot|renovate|github-actions)\b|[ -]bot\b", re.IGNORECASE)


class Ownership(Model):
    """Of the commits by people to the project's own code."""

    commits: int
    authors: int
    top_author_share: float
    files_with_one_author: int
    files: int


def ownership_of(history: Sequence[Commit], code: Code) -> Ownership | None:
    own = {it.path for it in code.own}
    commits = [it for it in history if not (_ROBOT.search(it.author_name) or own.isdisjoint(it.paths))]
    if not commits:
        return None
    people = _people(commits)
    shares = Counter(people[it.author_name.lower()] for it in commits)
    touched = {(path, people[it.author_name.lower()]) for it in commits for path in own.intersection(it.paths)}
    return Ownership(
        commits=len(commits),
        authors=len(shares),
        top_author_share=round(max(shares.values()) / len(commits), 3),
        files_with_one_author=sum(count == 1 for count in Counter(path for path, _ in touched).values()),
        files=len(own),
    )


def _people(commits: Sequence[Commit]) -> dict[str, int]:
    """A number for each name. Names that share an address are one person."""
    people: dict[str, int] = {}
    first_name: dict[str, str] = {}
    for name, address in dict.fromkeys((it.author_name.lower(), it.author) for it in commits):
        mine = people.setdefault(name, len(people))
        theirs = people[first_name.setdefault(address or name, name)]
        if mine != theirs:
            people = {key: theirs if number == mine else number for key, number in people.items()}
    return people


def one_author(code: Code, shares: Ownership | None) -> Iterator[HealthFinding]:
    if not (shares and code.opened) or shares.commits < MIN_COMMITS or shares.top_author_share < ONE_AUTHOR_SHARE:
        return
    busiest = max(code.opened, key=lambda it: (not it.is_test, it.churn, it.path))
    found = busiest.finding(
        "ownership",
        "one-author",
        "low",
        1,
        f"Share the knowledge of {code.label}: one author made {shares.top_author_share:.0%} of its code's commits",
        f"Have someone else make or review the next changes, starting with {busiest.name}.",
        detail=f"Of {shares.commits} commits. {shares.files_with_one_author} of {shares.files} files had one author.",
    )
    yield about_the_project(found, busiest)
