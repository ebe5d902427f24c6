"""All that delivery needs of a review: from the run that is ending it, or from the files that it left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..estate.snapshot import Pinned
from ..lenses.options import Repository
from ..reports.review import ProjectFinding
from ..stages.questions import Asked


@dataclass(frozen=True)
class FinishedReview:
    id: str
    """Its execution's."""
    folder: Path
    named: Repository
    """The repository as the payload names it, if it does."""
    pinned: Pinned
    findings: Sequence[ProjectFinding]
    follow_up_question: Asked
    progress: Callable[[str], None]
    is_repeat: bool = False
    """It is being delivered after its end, so what it has sent already is not this delivery's work."""
