"""What a feature waits for, and what waits for it."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ..board.wire import Brief


class Relative(NamedTuple):
    name: str
    """Its id, after its board's name if that is another."""
    title: str
    state: str
    url: str
    advisory: bool = False
    """The link between the two holds nothing."""

    @classmethod
    def of(cls, name: str, brief: Brief | None, url: str, *, advisory: bool = False) -> "Relative":
        title, state = (brief.title, brief.ending or brief.board_state) if brief else ("", "")
        return cls(name, title, state, url, advisory)


def on_board(
    feature_id: str, depends_on: Iterable[str], briefs: Mapping[str, Brief], url_of: Callable[[str], str]
) -> tuple[list[Relative], list[Relative]]:
    """Its blockers, and the features that still wait for it."""
    blockers = [Relative.of(it, briefs.get(it), url_of(it)) for it in depends_on]
    waiting = (it for it in briefs.values() if feature_id in it.open_depends_on)
    return blockers, [Relative.of(it.id, it, url_of(it.id)) for it in waiting]
