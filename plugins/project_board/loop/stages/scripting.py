"""The step that runs a recipe's own command, before any coder."""

from contextlib import AsyncExitStack

from ...board import transitions
from ...records.work import FailedRun, Feedback
from .. import texts
from ..build import Build, GiveUp, Interrupted
from .branch import take_from_workspace
from .coding import prepare, set_up
from .commands import run_script
from .discarding import discard, restart_from_base


async def script(build: Build) -> None:
    """Until the command's result is saved, what it wrote counts as a failed run's, so a repeat starts clean."""
    work, recipe = build.work, build.recipe
    assert recipe
    await build.team.sandbox.require()
    work.claimant, work.unshown = build.team.assignee, True
    if work.feedback and work.feedback.needs_base:
        await restart_from_base(build)
    base = await build.base()
    await prepare(build, base)
    start, folder = work.head, build.workspace.folder
    work.failed_run, work.built_from = FailedRun(start=start), texts.spec_digest(await build.row())
    await build.save()
    async with AsyncExitStack() as stack:
        await build.take_slot(stack, build.team.shared.gates, "gates")
        await set_up(build)
        if recipe.done_when and not start:
            async with build.workspace.setting_up():
                is_done = not await run_script(build, "check done_when", recipe.done_when, folder, "the base")
            if is_done:
                return await _end_unchanged(build, "done_when passes on the base")
        failure = await run_script(build, "command", recipe.run, folder, "the base") if recipe.run else None
    if recipe.run and not failure:
        captured = await take_from_workspace(build, base)
        if not work.head and captured and captured.has_set_aside:
            failure = Feedback(
                kind="gate", id="command", summary=f"The command left no change to offer. {captured.notes[0]}"
            )
        elif not work.head and not recipe.done_when:
            return await _end_unchanged(build, "the command changed nothing")
        elif not work.head:
            failure = Feedback(kind="gate", id="command", summary="The command changed nothing, and done_when fails.")
    if failure and build.coder is None:
        raise GiveUp(texts.with_last_words(failure), "Mend the campaign's file and apply it again, or retry it.")
    work.failed_run, work.feedback = None, failure
    work.stage = "code" if failure or not recipe.run else "commit"
    return await build.save()


async def _end_unchanged(build: Build, why: str) -> None:
    if build.work.offer:
        await discard(build, with_peoples_commits=False)
    await build.workspace.remove()
    build.work.failed_run, build.work.unshown = None, False
    await build.save()
    await build.note("unchanged", f"There is nothing to do: {why}.")
    await build.team.board.write(lambda draft: transitions.confirm_done(draft, build.id, f"unchanged, as {why}"))
    raise Interrupted
