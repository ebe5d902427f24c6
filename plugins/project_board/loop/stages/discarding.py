"""Clearing a feature's offer, branches and workspace away. Every commit is first kept in the team's clone."""

import asyncio
from contextlib import suppress

from protoagent.sdk import Conflict

from ...clones.folders import move_aside
from ...records.work import Place
from ..build import Build, GiveUp
from .branch import move_head, take_from_people, take_from_workspace


async def discard(build: Build, *, with_peoples_commits: bool) -> None:
    """A branch to which a person has added commits that the team has not seen stays, unless `with_peoples_commits`."""
    work, repository = build.work, build.repository
    base = await build.base()
    with suppress(GiveUp, Conflict):  # What cannot be committed stays in the workspace, which is then moved aside.
        await take_from_workspace(build, base)
    if work.head:
        await _keep(build, work.head)
    tip = await repository.checkout.tip(work.branch) if repository.checkout else None
    if tip and await _may_go(build, "checkout", tip, base, with_peoples_commits):
        await _remove_from_checkout(build, tip, must=with_peoples_commits)
    if work.offer and work.offer.state == "open":
        await repository.forge.withdraw(work.offer)
    work.offer = None
    tip = await repository.forge.published(work.branch)
    if tip and await _may_go(build, "forge", tip, base, with_peoples_commits):
        await repository.forge.unpublish(work.branch, tip)
    await _remove_workspace(build, base)
    await repository.clone.delete_ref(f"refs/heads/{work.branch}")
    work.seen, work.unshown = {}, False


async def restart_from_base(build: Build) -> None:
    """Drop the team's own work, and leave the pull request open for what comes next.

    Where people have a part in the branch its history stays, and a commit on top has the base with their changes alone.
    """
    work, repository, base = build.work, build.repository, await build.base()
    with suppress(GiveUp, Conflict):
        await take_from_workspace(build, base)
    await take_from_people(build, base)
    if work.head:
        await _keep(build, work.head)
    tip = await repository.checkout.tip(work.branch) if repository.checkout else None
    if work.theirs or (tip and repository.checkout and not await repository.checkout.take_back(work.branch, tip, "")):
        tree, message = await _base_with_theirs(build, base), f"Start again from {repository.base_branch}\n"
        parents = await build.history.newest_of([work.head, base])
        await move_head(build, await build.history.commit(tree, parents, message, sign=repository.signs))
    else:
        await repository.clone.delete_ref(f"refs/heads/{work.branch}")
        work.head, work.offer = "", None if repository.kind == "local" else work.offer
        work.seen.pop("checkout", None)
    await _remove_workspace(build, base)
    work.seen.pop("workspace", None)
    work.feedback = work.failed_run = work.screened = None
    work.joining, work.left_out = "", []
    await build.save()


async def _base_with_theirs(build: Build, base: str) -> str:
    """git merges from two commits' fork, so each step is made on a stand-in whose parent is that of their commit."""
    history, tree = build.history, await build.history.tree(base)
    for commit in dict.fromkeys(build.work.theirs):
        stand_in = await history.commit(tree, [await history.parent(commit)], "stand-in\n", sign=False)
        if not (trial := await history.trial_merge(stand_in, commit)).clean:
            problem = f"{commit[:10]}, which a person added, does not apply without the work that it was made on."
            raise GiveUp(problem, f"Finish {build.work.branch} by hand and retry it as it is, or retry it fresh.")
        tree = trial.tree
    return tree


async def _may_go(build: Build, place: Place, tip: str, base: str, with_peoples_commits: bool) -> bool:
    work, history = build.work, build.history
    if await history.contains(work.head, tip) or await history.contains(base, tip):
        return True
    if with_peoples_commits or tip == work.seen.get(place):
        await _keep(build, tip)
        return True
    await build.note("kept", f"{work.branch} has someone else's commits in the {place}, so it stays there.")
    return False


async def _remove_from_checkout(build: Build, tip: str, *, must: bool) -> None:
    branch, checkout = build.work.branch, build.repository.checkout
    assert checkout
    if not await checkout.take_back(branch, tip, ""):
        problem = f"{branch} is checked out in {checkout.git.folder}, so it cannot be removed."
        if must:
            raise GiveUp(problem, "Switch to another branch there, then unblock it.")
        await build.note("kept", problem)


async def _remove_workspace(build: Build, base: str) -> None:
    workspace = build.workspace
    if workspace.exists and await workspace.has_work(base):
        moved = await asyncio.to_thread(move_aside, workspace.folder, workspace.checkouts.kept, workspace.name)
        await build.note("kept", f"Its workspace has work that could not be committed, and is now {moved}.")
    await workspace.remove()


async def _keep(build: Build, commit: str) -> None:
    await build.note("kept", f"Its commits are {await build.repository.clone.keep(build.workspace.name, commit)}.")
