"""One commit finishes one feature. Two features with the same change both match it, and only one of them was merged."""

from ....forges.api import Offer
from .. import texts
from ..build import Build


async def proved(build: Build, offer: Offer) -> Offer:
    """The offer as it really stands."""
    if offer.by_content and await _belongs_to_another(build, offer):
        return offer.model_copy(update={"state": "open", "merge_commit": "", "by_content": False})
    return offer


async def _belongs_to_another(build: Build, merged: Offer) -> bool:
    """Whether a merge that is known only by its content is that of some other feature."""
    team, history, commit = build.team, build.history, merged.merge_commit
    message = await history.git.run("log", "-1", "--no-show-signature", "--format=%B", commit)
    if named := texts.features_named_in(message):
        return build.id not in named
    others = [work for work in team.work_log.work.values() if work is not build.work]
    for head in {it.offer.head if it.offer else it.head for it in others} - {"", merged.head}:
        brought_it = await history.contains(commit, head) and not await history.contains(
            await history.parent(commit), head
        )
        if (brought_it or head in message) and not await history.contains(head, merged.head):
            return True
    rows = (await team.board.read()).rows.values()
    # Nothing is awaited from here until the caller has noted the merge, so two owners cannot both take the commit.
    taken = any(
        it.offer and it.offer.merge_commit == commit for it in team.work_log.work.values() if it is not build.work
    )
    return taken or any(row.merge_commit == commit and row.id != build.id for row in rows)
