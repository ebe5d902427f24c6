"""What passes between a lens's flow and its worker process."""

from pathlib import Path
from typing import Any

from protoagent.sdk import Model

from ..estate.snapshot import Pinned
from .model.notes import ModelNotes


class LensJob(Model):
    lens: str
    payload: dict[str, Any]
    pinned: Pinned
    snapshot: Path
    folder: Path
    """The run's folder, which gets evidence/."""
    notes: ModelNotes | None = None

    @property
    def outcome(self) -> Path:
        return self.snapshot / "outcome.json"


class Outcome(Model):
    envelope: dict[str, Any] = {}
    refusal: str = ""
    code: str = ""
