"""The previews that the console can still show and apply. They are kept in memory only."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from protoagent.sdk import Signal, utc_now

from .preview import OnProgress, Preview

KEPT = 5


class Previewed(NamedTuple):
    preview: Preview
    source: dict[str, str]
    """The file or the text, as the tools take them."""
    at: datetime


class UnderWay(NamedTuple):
    name: str
    tried: int
    total: int


class RecentPreviews:
    def __init__(self) -> None:
        self.changed = Signal()
        self.by_digest: dict[str, Previewed] = {}
        """The latest of each campaign, the oldest first."""
        self.under_way: dict[object, UnderWay] = {}

    @contextmanager
    def making(self, name: str) -> Iterator[OnProgress]:
        def on_progress(tried: int, total: int) -> None:
            self.under_way[on_progress] = UnderWay(name, tried, total)
            self.changed.notify()

        try:
            yield on_progress
        finally:
            self.under_way.pop(on_progress, None)
            self.changed.notify()

    def add(self, preview: Preview, source: dict[str, str]) -> None:
        self.forget(preview.name)
        self.by_digest[preview.digest] = Previewed(preview, source, utc_now())
        self.by_digest = dict(list(self.by_digest.items())[-KEPT:])

    def forget(self, name: str) -> None:
        self.by_digest = {key: it for key, it in self.by_digest.items() if it.preview.name.lower() != name.lower()}
        self.changed.notify()
