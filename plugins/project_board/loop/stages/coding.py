"""The steps from a claimed feature to a commit."""

from contextlib import AsyncExitStack

from protoagent.sdk import BadInput, one_line

from ....delegates.api import Job, Outcome
from ...board import transitions
from ...records.work import FailedRun, Feedback
from .. import texts
from ..build import Build, GiveUp, Interrupted
from .blockers import provide
from .branch import move_head, prepare_workspace, set_failed_run_aside, take_from_people, take_from_workspace
from .commands import copy_into, files_to_copy, run_setup
from .hooks import run_hooks
from .runs import book_run

CUT_SHORT = (
    "The run ended with an unresolved conflict, in a merge or rebase, or on other history. All that came after the "
    "branch's last whole commit was set aside, and has to be done again."
)


async def code(build: Build) -> None:
    work = build.work
    if build.coder is None:
        raise GiveUp("It needs a coder, and has none.", "Name one for its step or its team, and retry it.")
    await build.team.sandbox.require()
    async with AsyncExitStack() as stack:
        await build.take_slot(stack, build.team.shared.coders, "coders")
        build.free_coder()  # Before the set-up, which a limit that came while it waited for its turn would waste.
        work.claimant, work.unshown, work.coded = build.team.assignee, True, True
        await build.save()
        base = await build.base()
        await prepare(build, base)
        start = work.head
        conflicts = await _merge_base(build, base)
        await set_up(build)
        outcome = await _run_coder(build, base, conflicts)
    work.interrupted = outcome.trouble is not None
    if work.interrupted:
        await build.save()
        raise Interrupted
    if outcome.failure and conflicts:
        raise _conflict_stands(build, one_line(outcome.failure))
    if outcome.failure:
        summary = f"The coder {outcome.failure}. {outcome.hint}".strip()
        failure = Feedback(kind="coder", id="coder", summary=summary, detail=outcome.text)
        work.feedback = work.feedback if work.feedback and work.feedback.kind != "coder" else failure
        work.failed_run = FailedRun(start=start) if outcome.starts_over else None
        raise GiveUp(texts.with_last_words(failure))
    work.stage = "commit"
    await build.save()


async def commit(build: Build) -> None:
    work, base = build.work, await build.base()
    await take_from_workspace(build, base)
    if work.joining and not await build.history.contains(work.head, work.joining):
        raise _conflict_stands(build, "did not resolve it")
    if build.workspace.exists and (await build.workspace.state()).cut_short:
        await build.send_back(Feedback(kind="screen", id=f"cut-short:{work.head}", summary=CUT_SHORT))
        return
    if not (work.head and await build.history.adds_to(base, work.head)):
        raise GiveUp(
            "The coder changed nothing.",
            "Make the spec clearer and retry it, say that it is done (`protoagent done`), or cancel it.",
        )
    if work.rounds and work.feedback and work.head == work.answering and not work.feedback.may_need_nothing:
        raise GiveUp(f"{texts.with_last_words(work.feedback)} The coder changed nothing in answer.")
    work.joining = ""
    if refusal := await run_hooks(build, base):
        await build.send_back(refusal)
    else:
        work.stage = "screen"
        await build.save()


async def rebuild(build: Build) -> None:
    """What was built from the old spec must not merge under the new one."""
    work, summary = build.work, "The spec has changed since the work on this branch was done."
    if build.coder is None:
        work.built_from = ""
        raise GiveUp(f"{summary} This team has no coder.")
    work.start_over()
    work.feedback = Feedback(kind="spec", id="spec", summary=f"{summary} Make the work meet the spec above.")
    await build.save()
    await build.note("sent_back", summary)


async def prepare(build: Build, base: str) -> None:
    try:
        await build.repository.check_usable(base)
    except BadInput as obstacle:
        raise GiveUp(obstacle.detail, "Then unblock it.") from None
    await build.repository.forge.fetch_tags()
    await take_from_workspace(build, base)
    await take_from_people(build, base)
    await set_failed_run_aside(build)
    await build.save()
    await prepare_workspace(build, base)
    if (await build.workspace.state()).cut_short:
        await build.workspace.record(cut_short=False)
    build.work.joining = ""
    await build.save()


async def _merge_base(build: Build, base: str) -> list[str]:
    """If the feedback is about the work joined with the base, join them. Gives the files that then conflict."""
    work, history = build.work, build.history
    if not (work.head and work.feedback and work.feedback.needs_base) or await history.contains(work.head, base):
        return []
    trial = await history.trial_merge(work.head, base)
    if not trial.clean:
        work.joining = base
        await build.save()
        await build.workspace.begin_merge(work.head, base, trial)
        return trial.conflicts
    message = f"Merge {build.repository.base_branch} into {work.branch}\n"
    merged = await history.commit(trial.tree, [work.head, base], message, sign=build.repository.signs)
    if work.feedback.kind == "gate" and work.answering == work.head and work.rounds:
        work.answering = merged  # The merge alone is not the coder's answer.
    await move_head(build, merged)
    await build.save()
    await prepare_workspace(build, base)
    await build.save()
    return []


async def set_up(build: Build) -> None:
    settings, workspace = build.settings, build.workspace
    if not (settings.setup_cmd.strip() or settings.copy_files):
        return
    files = await files_to_copy(build)
    await workspace.keep_out(files)
    await copy_into(build, workspace.folder, files)
    async with workspace.setting_up():
        failure = await run_setup(build, workspace.folder, "the workspace")
    # Once there is work, it may be the work that broke the set-up, and the coder can mend that.
    if failure and not build.work.head:
        raise GiveUp(texts.with_last_words(failure), "Mend project_board.setup_cmd or the base, then unblock it.")


async def _run_coder(build: Build, base: str, conflicts: list[str]) -> Outcome:
    team, folder = build.team, build.workspace.folder
    instructions = await texts.repo_instructions(build.history.git, base)
    given = await provide(build)
    coder = build.free_coder()
    booked = await book_run(build)
    if not build.work.interrupted:
        await team.board.write(lambda draft: transitions.count_attempt(draft, build.id))
    row, feature = await build.row(), await build.feature()
    build.work.built_from = texts.spec_digest(row)
    checks = (build.settings.local_gate_cmd, build.recipe.done_when if build.recipe else "")
    gate = "\n".join(filter(None, checks))
    heading = f"Coder run {max(feature.attempts, default=1)}"
    verb = "went on" if build.work.interrupted else "started"
    by = "" if coder is build.coder else f", with {coder.settings.name}"
    await build.delay("")
    await build.note("coder_started", f"{heading} {verb} in {folder}{by}.")
    job = Job(
        prompt=texts.brief(row, feature, build.work, gate, instructions, conflicts),
        folder=folder,
        read=[*build.repository.checkouts.borrowed, *given.read],
        env={"PROTOAGENT_FEATURE_ID": row.id, "PROTOAGENT_FEATURE_TITLE": row.title.replace("\0", ""), **given.env},
        timeout_s=team.settings.coder_timeout_s,
        subject=row.id,
        on_waiting=build.delay,
        on_output=team.logs.writer(build.id, heading),
    )
    outcome = await booked.run(coder, job)
    ending = f"was interrupted: its coder {outcome.failure}" if outcome.trouble else outcome.failure or "finished"
    await build.note("coder_ended", f"{heading} {ending}.")
    return outcome


def _conflict_stands(build: Build, how: str) -> GiveUp:
    base = build.repository.base_branch
    way_out = (
        f"Retry it from a clean base, or merge {base} into {build.work.branch} by hand in {build.workspace.folder}, "
        "then unblock it."
    )
    return GiveUp(f"The branch conflicts with {base}, and the coder {how}.", way_out)
