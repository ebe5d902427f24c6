"""What other plugins may use."""

from .choice import ForgeKind, Forges
from .diagnosis import check_forge
from .issues import Filed, Issue, Tracker
from .merged import trial_merge
from .offers import Diverged, Forge, Merge, MergeMethod, NotYet, Offer, Review
from .repository import default_branch, git_folder, open_repository
from .settings import ForgeSettings
from .source import Source

__all__ = [
    "Diverged",
    "Filed",
    "Forge",
    "ForgeKind",
    "ForgeSettings",
    "Forges",
    "Issue",
    "Merge",
    "MergeMethod",
    "NotYet",
    "Offer",
    "Review",
    "Source",
    "Tracker",
    "check_forge",
    "default_branch",
    "git_folder",
    "open_repository",
    "trial_merge",
]
