"""What other plugins may use."""

from .choice import Forges, NoForge
from .failures import needs_person_to_mend
from .hosted.forge import HostedForge
from .hosted.inbox import IssueInbox, NotAsked, TakenElsewhere
from .inert import inert_markdown, inert_text
from .issues import Filed, Issue, Tracker
from .kinds import ForgeKind, Opening
from .offers import (
    RESOLVE,
    USUAL_PREFIX,
    Diverged,
    Forge,
    Merge,
    MergeHold,
    MergeMethod,
    NotYet,
    Offer,
    PullOptions,
    Review,
)
from .repos import lfs
from .repos.access import Access
from .repos.checkout import Checkout, tags_of
from .repos.history import History, TrialMerge
from .repos.merged import merge_commit_of
from .repos.origins import Origin
from .repos.remote import ContentRefused, PushRefused, Remote, default_branch_of
from .repos.repository import OnDisk, local_branches, open_repository, origin_of, usual_base
from .repos.sighting import Sighting, current_sighting
from .repos.source import Source
from .repos.transfer import take_commits, take_from_checkout
from .settings import ForgeSettings

__all__ = [
    "RESOLVE",
    "USUAL_PREFIX",
    "Access",
    "Checkout",
    "ContentRefused",
    "Diverged",
    "Filed",
    "Forge",
    "ForgeKind",
    "ForgeSettings",
    "Forges",
    "History",
    "HostedForge",
    "Issue",
    "IssueInbox",
    "Merge",
    "MergeHold",
    "MergeMethod",
    "NoForge",
    "NotAsked",
    "NotYet",
    "Offer",
    "OnDisk",
    "Opening",
    "Origin",
    "PullOptions",
    "PushRefused",
    "Remote",
    "Review",
    "Sighting",
    "Source",
    "TakenElsewhere",
    "Tracker",
    "TrialMerge",
    "current_sighting",
    "default_branch_of",
    "inert_markdown",
    "inert_text",
    "lfs",
    "local_branches",
    "merge_commit_of",
    "needs_person_to_mend",
    "open_repository",
    "origin_of",
    "tags_of",
    "take_commits",
    "take_from_checkout",
    "usual_base",
]
