"""What passes between a full review and its workers."""

from pathlib import Path
from typing import Any

from protoagent.sdk import Model

from ..estate.snapshot import Pinned
from ..lenses.model.notes import ModelNotes

PROGRESS = "progress: "
"""It starts the lines that a worker prints for people to read."""


class Task(Model):
    """One lens on one project."""

    lens: str
    payload: dict[str, Any]
    notes: ModelNotes | None = None
    kept_at: Path | None = None
    """Its place in the cache, if its result may be reused."""


class Batch(Model):
    """Every worker is given all of the tasks, and takes whichever is next."""

    pinned: Pinned
    snapshot: Path
    folder: Path
    tasks: dict[int, Task]
    timeout_s: float

    def claim(self, number: int) -> Path:
        """It holds the name of the worker that took the task."""
        return self.folder / f"{number}.claim"

    def outcome(self, number: int) -> Path:
        return self.folder / f"{number}.json"
