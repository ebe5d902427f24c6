"""The steps for a feature that is no longer being built: what did not merge is kept and named, and the rest goes."""

from contextlib import suppress

from protoagent.sdk import Conflict

from ...board import transitions
from ...board.lanes import ending_of
from ..build import Build, GiveUp
from ..steps import Facts
from .branch import show_in_checkout, take_from_workspace
from .discarding import discard
from .merging import record_merge
from .screening import may_leave


async def show(build: Build) -> None:
    """Commit what the coder left, and put the branch where a person can take it over.

    If git or the work itself stands in the way, the workspace stays as it is: nothing is lost, and a build says why.
    """
    if not build.work.unshown:
        return
    with suppress(GiveUp, Conflict):
        await build.repository.open()
        await take_from_workspace(build, build.work.base or await build.base())
        if not (build.work.head and build.repository.checkout) or await may_leave(build, build.work.base):
            await show_in_checkout(build)
        else:
            await build.note("kept", f"It holds a secret or a huge file, so it is only in {build.workspace.folder}.")
    build.work.unshown = False
    await build.save()


async def keep(build: Build, facts: Facts) -> None:
    work = build.work
    if facts.claimant != "another team" and facts.cancelled and await _was_built_here(build):
        await discard(build, with_peoples_commits=False)
    elif facts.claimant != "another team":
        await show(build)
        if not facts.closed_unmerged and work.offer and work.offer.state == "open":
            await build.repository.forge.withdraw(work.offer)
    if facts.closed_unmerged and facts.claimant != "another team" and not await _has_work(build):
        reason = "closed by hand, with no work left to merge"
        await build.team.board.write(lambda draft: transitions.confirm_done(draft, build.id, reason))
    await build.repository.blockers.remove(build.id)
    work.stage = "kept"
    await build.save()
    if build.workspace.exists:
        await build.note("kept", f"It did not merge, so {work.branch} and {build.workspace.folder} are kept.")


async def clear_up(build: Build) -> None:
    row = (await build.team.board.read()).rows.get(build.id)
    if row and ending_of(row) in ("closed", "closed_unmerged"):  # A person merged it and then closed it.
        await record_merge(build)
    if await _was_built_here(build):
        await build.repository.open()
        for kept in filter(None, [await _remove_workspace(build), await _remove_branches(build)]):
            await build.note("kept", kept)
        await build.repository.clone.tidy()
    await build.repository.blockers.remove(build.id)
    await build.forget()


async def _was_built_here(build: Build) -> bool:
    """A branch that a person made, and that the team never built on, is left to them."""
    is_scripted = build.recipe is not None and build.recorded
    return build.workspace.exists or is_scripted or bool(await build.team.work_log.runs(build.id))


async def _has_work(build: Build) -> bool:
    work, workspace = build.work, build.workspace
    return bool(work.head or work.offer) or (workspace.exists and await workspace.has_work(work.base))


async def _remove_workspace(build: Build) -> str:
    """Says why it is kept, if it is."""
    work, workspace, merged = build.work, build.workspace, build.work.offer
    assert merged
    published = (work.seen.get("checkout"), work.seen.get("forge"), merged.head, "")
    if work.head not in published and not await build.history.contains(merged.head, work.head):
        return f"{work.branch} has commits that did not merge, so they are kept in {workspace.folder}."
    if workspace.exists and await workspace.has_work(work.base):
        return f"{workspace.folder} has edits or commits that did not merge, so it is kept."
    await workspace.remove()
    await build.repository.clone.delete_ref(f"refs/heads/{work.branch}")
    return ""


async def _remove_branches(build: Build) -> str:
    work, merged, checkout = build.work, build.work.offer, build.repository.checkout
    assert merged
    if build.recipe:  # A campaign's branches would pile up on sites that keep merged ones.
        await build.repository.forge.unpublish(merged.branch, merged.head)
    else:
        await build.repository.forge.clear_up(merged)
    return await checkout.remove(work.branch, [merged.head, merged.merge_commit]) if checkout else ""
