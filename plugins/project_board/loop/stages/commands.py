"""The user's own commands: the set-up and the gate."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from protoagent.sdk import BadInput, CannotStart, Finished, JobAccess, digest, job_environment

from ...clones.copies import copy_files, find_files
from ...clones.errors import Unofferable
from ...records.work import Feedback
from ..build import Build, GiveUp
from .blockers import provide, shipped_blockers
from .scripts import strict_script


async def gate(build: Build) -> None:
    """The step that gates the branch."""
    work = build.work
    if failure := await run_gate(build, work.head, work.head[:10]):
        await build.send_back(failure)
    else:
        work.stage, work.feedback = "review", None
        await build.save()


async def run_gate(build: Build, commit: str, what: str) -> Feedback | None:
    """Gate `commit` in a checkout of its own. What has passed the same commands and blockers is not run again."""
    settings, work = build.settings, build.work
    if not (checks := _checks(build)):
        return None
    base = await build.base()
    scripts = [await strict_script(it) for it in (settings.setup_cmd.strip(), *checks.values()) if it]
    shipped = [it.model_dump_json() for it in await shipped_blockers(build)]
    key = digest(*scripts, *shipped, await build.history.tree(commit))
    if key in work.passed_trees:
        return None
    if failure := await gate_in_checkout(build, commit, base, what):
        await build.note("gate_failed", failure.summary)
        return failure.model_copy(update={"id": f"gate:{commit}"})
    work.note_passed(key)
    await build.save()
    await build.note("gate_passed", f"The gate passed on {what}.")
    return None


async def gate_in_checkout(build: Build, commit: str, base: str, what: str) -> Feedback | None:
    await build.team.sandbox.require()
    async with AsyncExitStack() as stack:
        await build.take_slot(stack, build.team.shared.gates, "gates")
        try:
            folder = await stack.enter_async_context(build.repository.checkouts.fresh(build.id, commit, base))
        except Unofferable as error:
            raise GiveUp(f"{error.detail} on {build.work.branch}.", "Then unblock it.") from None
        await copy_into(build, folder, await files_to_copy(build))
        failure = await run_setup(build, folder, what)
        for name, command in _checks(build).items():
            failure = failure or await run_script(build, name, command, folder, what)
        return failure


def _checks(build: Build) -> dict[str, str]:
    named = {"check done_when": build.recipe.done_when if build.recipe else "", "gate": build.settings.local_gate_cmd}
    return {name: command.strip() for name, command in named.items() if command.strip()}


async def files_to_copy(build: Build) -> list[str]:
    checkout = build.repository.checkout
    try:
        return await find_files(checkout.git, build.team.settings.copy_files) if checkout else []
    except BadInput as error:
        raise GiveUp(error.detail, "Then unblock it.") from None


async def copy_into(build: Build, folder: Path, files: list[str]) -> None:
    if files and build.repository.checkout:
        await copy_files(build.repository.checkout.git.folder, files, folder)


async def run_setup(build: Build, folder: Path, what: str) -> Feedback | None:
    command = build.settings.setup_cmd.strip()
    return await run_script(build, "set-up", command, folder, what) if command else None


async def run_job(
    build: Build,
    name: str,
    argv: Sequence[str],
    folder: Path,
    what: str,
    *,
    read: Sequence[Path] = (),
    env: Mapping[str, str] = {},
) -> Finished:
    """Run a command of the user's in the sandbox, in the checkout `folder`. It is logged as "`name` on `what`".

    A program that is missing has the status 127. `NoSandbox` is raised if it cannot be confined, and the step waits.
    """
    team = build.team
    await team.sandbox.require()
    given, in_workspace = await provide(build), folder == build.workspace.folder
    access = JobAccess(
        folder,
        read=[*build.repository.checkouts.borrowed, *given.read, *read],
        home="coder" if in_workspace else "gate",
        passing_home=None if in_workspace else folder.with_name(".home"),
        passthrough_key="project_board.env_passthrough",
    )
    running = team.sandbox.run(
        argv,
        access,
        env={
            **job_environment(team.settings.env_passthrough),
            "PROTOAGENT_FEATURE_ID": build.id,
            **given.env,
            **env,
        },
        timeout_s=team.settings.local_gate_timeout_s,
        on_output=team.logs.writer(build.id, f"{name} on {what}"),
    )
    try:
        return await build.interruptible(running)
    except CannotStart as error:
        return Finished(127, error.detail)


async def run_script(build: Build, name: str, command: str, folder: Path, what: str) -> Feedback | None:
    finished = await run_job(build, name, ["/bin/sh", "-c", await strict_script(command)], folder, what)
    if finished.ok:
        return None
    summary = f"The {name} {finished.ending} on {what}. {finished.hint}".strip()
    return Feedback(kind="gate", id=name, summary=summary, detail=finished.output)
