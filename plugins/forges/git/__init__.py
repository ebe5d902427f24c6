"""The forge of a plain remote: the pushed branch is the offer, and a push with a lease merges it."""

from ..kinds import ForgeKind, Opening
from ..repos.remote import Remote
from .forge import GitForge


def _open(opening: Opening) -> GitForge:
    return GitForge(Remote(opening.history, opening.access, only_source=True), opening.base_branch, opening.news)


KIND = ForgeKind("git", _open)
