"""Keeping a feature's one line of commits in step with the places where others can move it."""

from contextlib import suppress

from protoagent.sdk import listed

from ....forges.api import Diverged
from ...clones.capture import Captured, capture
from ...clones.errors import Unofferable
from ...records.work import Place
from ..build import Build, GiveUp


async def take_from_workspace(build: Build, base: str) -> Captured | None:
    """Commit what was left in the workspace, and add it to the work."""
    work, workspace = build.work, build.workspace
    if not workspace.exists:
        return None
    try:
        captured = await capture(workspace, base, await build.commit_message())
    except Unofferable as error:
        raise GiveUp(f"{error.detail} in {workspace.folder}.", "Then unblock it.") from None
    for note in captured.notes:
        await build.note("kept", note)
    if work.head or await build.history.adds_to(base, captured.head):
        await take_in(build, "workspace", captured.head, base)
    work.left_out = sorted({*work.left_out, *(it.encode(errors="replace").decode() for it in captured.ignored)})[:100]
    if work.failed_run and work.failed_run.end is None:
        work.failed_run.end = work.head
    return captured


async def take_from_people(build: Build, base: str) -> bool:
    """Add the commits that people put on the branch, and say whether there were any."""
    work, before = build.work, build.work.head
    if tip := await work_in_checkout(build, base):
        await take_in(build, "checkout", tip, base)
    if work.offer and work.offer.state == "open" and build.repository.kind != "local":
        await take_in(build, "forge", work.offer.head, base)
    return work.head != before


async def work_in_checkout(build: Build, base: str) -> str | None:
    """The tip of the branch in the user's checkout, if it has commits that `base` lacks."""
    tip = await build.repository.checkout.tip(build.work.branch) if build.repository.checkout else None
    return None if tip is None or await build.history.contains(base, tip) else tip


async def take_in(build: Build, place: Place, tip: str, base: str) -> None:
    """`place` has moved to `tip`. If the work has not moved meanwhile it follows, even through a rebase."""
    work, history = build.work, build.history
    seen = work.seen.get(place)
    if tip == seen:
        return
    if place != "workspace" and build.recipe:
        known = (f"^{it}" for it in (base, work.head, *work.seen.values()) if it)
        work.theirs += (await history.git.run("rev-list", "--reverse", "--no-merges", tip, *known)).split()
    if work.head in ("", seen) or await history.contains(tip, work.head):
        await move_head(build, tip)
    elif not await history.contains(work.head, tip):
        await _join(build, place, tip, base)
    work.seen[place] = tip
    await build.save()


async def move_head(build: Build, commit: str) -> None:
    if commit != build.work.head:
        await build.repository.clone.set_ref(f"refs/heads/{build.work.branch}", commit)
        build.work.head, build.work.unshown = commit, True


async def set_failed_run_aside(build: Build) -> None:
    """Go back to where a failed run began, unless a person has since taken up what it left."""
    work, checkout, clone = build.work, build.repository.checkout, build.repository.clone
    failed = work.failed_run
    untouched = failed and work.head == failed.end != failed.start
    if failed and untouched and (not checkout or await checkout.take_back(work.branch, work.head, failed.start)):
        await build.note("kept", f"What the failed run left is {await clone.keep(build.workspace.name, work.head)}.")
        ref = f"refs/heads/{work.branch}"
        await (clone.set_ref(ref, failed.start) if failed.start else clone.delete_ref(ref))
        if work.seen.get("checkout") == work.head:
            work.seen["checkout"] = failed.start
        work.head = failed.start
        work.offer = None if build.repository.kind == "local" else work.offer
    work.failed_run = None


async def prepare_workspace(build: Build, base: str) -> None:
    """Make the workspace hold the work, or the base while there is none. What it held must have been taken."""
    commit = build.work.head or base
    if stale := await build.workspace.move_to(commit, base):
        await build.note("kept", f"A folder was in the way of its workspace, and is now {stale}.")
    build.work.seen["workspace"] = commit


async def show_in_checkout(build: Build) -> None:
    """Put the branch up in the user's checkout, where a person can take it over or merge it."""
    work, checkout = build.work, build.repository.checkout
    if checkout and work.head:
        with suppress(Diverged):  # A person's commits there are joined to it when it is next built.
            if await checkout.put_up(work.branch, work.head) == work.head:
                work.seen["checkout"] = work.head
    work.unshown = False


async def _join(build: Build, place: Place, tip: str, base: str) -> None:
    work, history = build.work, build.history
    trial = await history.trial_merge(work.head, tip)
    if not trial.clean:
        if place != "workspace":
            await take_from_workspace(build, base)
            await prepare_workspace(build, base)
        other = work.head if place == "workspace" else tip
        raise GiveUp(
            f"{work.branch} has commits in the {place} ({tip[:10]}) that conflict with this work in "
            f"{listed(trial.conflicts, limit=10)}.",
            f"Retry it from a clean base, or merge {other[:10]} by hand in {build.workspace.folder}, then unblock it.",
        )
    message = f"Merge {tip[:10]} into {work.branch}\n"
    await move_head(build, await history.commit(trial.tree, [work.head, tip], message, sign=build.repository.signs))
    await build.note("joined", f"Merged in {tip[:10]}, which someone else put on {work.branch}.")
