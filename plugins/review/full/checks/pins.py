"""One dependency as a lock file or a manifest states it."""

import bisect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from ...lenses.security.sboms.sbom import Component

_EXACT = re.compile(r"v?\d[\w.+!-]*")
_WILDCARD = re.compile(r"\.[xX+]($|\.)")


@dataclass(frozen=True)
class Pin:
    type: str
    """Its purl's type, such as npm."""
    name: str
    version: str
    """As written, which in a manifest may be a range, or nothing."""
    line: int
    shipped: bool = True
    """False when the file shows that only development needs it."""

    @property
    def is_exact(self) -> bool:
        return bool(_EXACT.fullmatch(self.version)) and not _WILDCARD.search(self.version)

    @property
    def component(self) -> Component:
        purl = f"pkg:{self.type}/{quote(self.name.replace(':', '/'))}@{quote(self.version, safe='')}"
        return Component(self.name, self.version, self.line, purl, is_shipped=self.shipped)


class Lines:
    """Line numbers, for the formats whose parser gives none."""

    def __init__(self, text: str) -> None:
        self._text, self._place = text, 0
        self._ends = [it.start() for it in re.finditer("\n", text)]

    def at(self, offset: int) -> int:
        return bisect.bisect_left(self._ends, offset) + 1

    def of(self, words: str) -> int:
        """Searches on from the last answer, so asking in the file's order tells repeats apart and takes one pass."""
        if (found := self._text.find(words, self._place)) < 0 and (found := self._text.find(words)) < 0:
            return 1
        self._place = found + len(words)
        return self.at(found)


def reached(roots: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    """The roots, and all that they lead to."""
    found, todo = set(), list(roots)
    while todo:
        if (name := todo.pop()) not in found:
            found.add(name)
            todo += edges.get(name, ())
    return found


Reader = Callable[[str], Iterable[Pin]]
