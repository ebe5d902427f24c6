"""The forge of a checkout that uses none: the branch is the offer, and the local base branch is the truth."""

from protoagent.sdk import BadInput

from ..kinds import ForgeKind, Opening
from .forge import LocalForge


def _open(opening: Opening) -> LocalForge:
    if opening.checkout is None:
        raise BadInput("The forge local needs a checkout; for a URL or a bare repository, use git.", code="no_forge")
    return LocalForge(opening.history, opening.checkout, opening.base_branch)


KIND = ForgeKind("local", _open)
