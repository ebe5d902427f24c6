"""Each ecosystem's order of versions."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from packaging.version import Version
from univers import versions

_STAGES = {"dev": -5, "a": -4, "alpha": -4, "b": -3, "beta": -3, "c": -2, "pre": -2, "preview": -2, "rc": -2}


def _loose(text: str) -> tuple[tuple[int, int, str], ...]:
    """Numbers as numbers, with dev, alpha, beta and rc below a release and any other word (p1, post1) above it."""
    found = re.fullmatch(r"v?(\d+(?:\.\d+)*)(.*)", text.lower())
    if not found:
        raise ValueError(text)
    release = [int(it) for it in found[1].split(".")]
    while release and not release[-1]:
        release.pop()
    rest = re.findall(r"\d+|[a-z]+", found[2])
    tail = [(1, int(it), "") if it.isdigit() else (_STAGES[it], 0, "") if it in _STAGES else (1, -1, it) for it in rest]
    return (*((2, it, "") for it in release), *tail, (0, 0, ""))


def _semver(text: str) -> Any:
    return versions.SemverVersion(text.removeprefix("v").partition("+")[0])


_ORDERS: dict[str, Callable[[str], Any]] = {
    "PyPI": Version,
    "Maven": versions.MavenVersion,
    "NuGet": versions.NugetVersion,
    "RubyGems": versions.RubygemsVersion,
    "Debian": versions.DebianVersion,
    "Ubuntu": versions.DebianVersion,
    **dict.fromkeys(("Alpine", "Wolfi", "Chainguard"), versions.AlpineLinuxVersion),
    **dict.fromkeys(("npm", "Go", "crates.io", "Hex", "Pub", "SwiftURL", "SEMVER"), _semver),
}


@lru_cache(maxsize=8192)
def _parsed(order: Callable[[str], Any], text: str) -> Any:
    try:
        return order(text)
    except Exception:  # noqa: BLE001 - univers' parsers share no base class for their errors.
        return None


def compare(ecosystem: str, one: str, other: str) -> int:
    """-1, 0 or 1. Versions that their ecosystem's rules reject are compared loosely, and else raise ValueError."""
    for order in (_ORDERS.get(ecosystem.partition(":")[0], _loose), _loose):
        left, right = _parsed(order, one), _parsed(order, other)
        if left is not None and right is not None:
            return int(left > right) - int(left < right)
    raise ValueError(f"{one} and {other} cannot be ordered")
