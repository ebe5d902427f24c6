"""The step that claims a ready feature, and takes it up in the way that a person asked for."""

from ...board import transitions
from ...records.work import Feedback, Work
from .. import texts
from ..build import Build, GiveUp, Interrupted
from .branch import take_in
from .coding import prepare
from .discarding import discard, restart_from_base


async def claim(build: Build) -> None:
    """What was asked stays on its line until the claim, so after a crash it is done again."""
    team, how = build.team, transitions.how_to_resume(await build.row())
    build.work.start_over()
    if how != "continue":
        await {"changes": _with_changes, "fresh": _fresh, "as_is": _as_is, "redo": _redo}[how](build)
    work, recipe = build.work, build.recipe
    if how == "continue" and work.coded and work.feedback and work.feedback.kind == "gate":
        work.feedback.needs_base = True  # The base may have been mended since.
    unscripted = not work.head or work.failed_run or (not work.coded and build.coder is None)
    if recipe and (recipe.run or recipe.done_when) and (how in ("fresh", "redo") or (how == "continue" and unscripted)):
        if how == "continue" and work.head and not work.coded:
            await restart_from_base(build)
        work.stage, work.coded = "script", False
    if build.recorded or how != "continue" or recipe:
        await build.save()
    if not await team.board.write(lambda draft: transitions.claim(draft, build.id, team.assignee, how)):
        raise Interrupted
    await build.note("claimed", f"Claimed: {(await build.row()).title}")


async def _with_changes(build: Build) -> None:
    """It counts as a round, so a coder that changes nothing blocks the feature and the offer does not come back."""
    work = build.work
    work.feedback = Feedback(kind="review", id="person", summary="A person asked for the changes in the findings.")
    work.answering, work.rounds = work.head, {"review": 0}
    await build.note("sent_back", "A person asked for changes.")


async def _fresh(build: Build) -> None:
    await discard(build, with_peoples_commits=True)
    build.work = Work(feature_id=build.id, branch_prefix=build.work.branch_prefix, base=build.work.base)
    await build.note("retried", "It starts again from the base.")


async def _redo(build: Build) -> None:
    if build.work.head or build.workspace.exists:
        await restart_from_base(build)
    await build.note("retried", "It starts again from the base.")


async def _as_is(build: Build) -> None:
    work, base = build.work, await build.base()
    work.failed_run = work.feedback = None
    if tip := await build.repository.forge.published(work.branch):
        await take_in(build, "forge", tip, base)
    await prepare(build, base)
    if not (work.head and await build.history.adds_to(base, work.head)):
        raise GiveUp(f"{work.branch} has no change to offer.", "Commit one there, then retry it as it is.")
    work.stage, work.as_is, work.unshown = "commit", True, True
    work.claimant, work.built_from = build.team.assignee, texts.spec_digest(await build.row())
    await build.note("retried", f"{work.head[:10]} will be offered as it is, if it passes its checks.")
