"""The previews that the console can still show and apply. They are kept in memory only."""

from datetime import datetime
from typing import NamedTuple

from protoagent.sdk import Signal, utc_now

from .preview import Preview

KEPT = 5


class Previewed(NamedTuple):
    preview: Preview
    source: dict[str, str]
    """The file or the text, as the tools take them."""
    at: datetime


class RecentPreviews:
    def __init__(self) -> None:
        self.changed = Signal()
        self.by_digest: dict[str, Previewed] = {}
        """The latest of each campaign, the oldest first."""

    def add(self, preview: Preview, source: dict[str, str]) -> None:
        self.forget(preview.name)
        self.by_digest[preview.digest] = Previewed(preview, source, utc_now())
        self.by_digest = dict(list(self.by_digest.items())[-KEPT:])

    def forget(self, name: str) -> None:
        self.by_digest = {key: it for key, it in self.by_digest.items() if it.preview.name.lower() != name.lower()}
        self.changed.notify()
