"""What other plugins may use."""

from .choice import ForgeKind, Forges
from .merged import trial_merge
from .offers import Forge, Merge, MergeMethod, NotYet, Offer, Review
from .repository import default_branch, open_repository

__all__ = [
    "Forge",
    "ForgeKind",
    "Forges",
    "Merge",
    "MergeMethod",
    "NotYet",
    "Offer",
    "Review",
    "default_branch",
    "open_repository",
    "trial_merge",
]
