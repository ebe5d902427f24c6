"""The user's pre-commit and commit-msg hooks. They run as jobs in the workspace, on the feature's whole change."""

import asyncio
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from protoagent.sdk import Finished

from ...clones.folders import read_plain
from ...records.work import Feedback
from ..build import Build
from .branch import prepare_workspace, take_from_workspace
from .commands import copy_into, run_job
from .screening import commits_of, commits_trailers, condense, published

_HOW_TO_ANSWER = "Make a commit whose message the hook accepts. An empty one will do (`git commit --allow-empty`)."


async def run_hooks(build: Build, base: str) -> Feedback | None:
    """Files that the first hook changes are committed, and the message that the second accepts is used."""
    if (folder := build.repository.hooks_folder()) is None:
        return None
    refusal = await _check_files(build, base, folder) if _has(folder, "pre-commit") else None
    return refusal or (await _check_messages(build, base, folder) if _has(folder, "commit-msg") else None)


async def _check_files(build: Build, base: str, folder: Path) -> Feedback | None:
    """A formatter refuses the files that it has just mended, so it gets a second run, as it would from a person."""
    for _ in range(2):
        before = build.work.head
        await _install(build, base, folder)
        finished = await _run(build, folder, "pre-commit")
        await take_from_workspace(build, base)
        if finished.ok or build.work.head == before:
            break
    return None if finished.ok else _refusal(build, "pre-commit", f"{finished.output}\n{finished.hint}")


async def _check_messages(build: Build, base: str, folder: Path) -> Feedback | None:
    """If it refuses any, the new commits become one, under the team's own message or else the coder's newest."""
    commits = [it for it in await commits_of(build, base, "", *await published(build)) if not it.is_merge]
    usual, trailers = await build.commit_message(), commits_trailers(commits)
    accepted: dict[str, str] = {}
    said = ""
    await _install(build, base, folder)
    try:
        for message in dict.fromkeys([usual, *(it.message for it in commits)]):
            file = build.workspace.folder / ".git" / f"MESSAGE-{os.urandom(8).hex()}"
            await asyncio.to_thread(file.write_text, message)
            finished = await _run(build, folder, "commit-msg", [str(file)])
            if finished.ok:
                accepted[message] = read_plain(file).decode(errors="replace")
            said = said or ("" if finished.ok else f"The message was:\n{message}\n{finished.output}")
    finally:
        await build.workspace.renew_git_folder(base)
    if not accepted:
        return _refusal(build, "commit-msg", f"{said}\n{_HOW_TO_ANSWER}")
    build.work.message = (
        "" if accepted.get(usual) == usual and not build.work.message else next(iter(accepted.values()))
    )
    if any(accepted.get(it.message) != it.message for it in commits):
        await condense(build, base, await build.commit_message(trailers))
    return None


async def _install(build: Build, base: str, folder: Path) -> None:
    """Show the work as staged and not yet committed, and give the workspace the hooks as the user has them."""
    workspace = build.workspace
    await prepare_workspace(build, base)
    await build.save()
    inside = _inside_checkout(build, folder)
    files = await build.repository.untracked_files_in(inside) if inside else []
    await workspace.keep_out(files)
    await workspace.renew_git_folder(base, head=await build.history.fork(base, build.work.head))
    if inside:  # Such hooks, as husky's, find their neighbours by their own place.
        await copy_into(build, workspace.folder, files)
    else:
        await asyncio.to_thread(_copy_hooks, folder, workspace.folder / ".git" / "hooks")


async def _run(build: Build, folder: Path, name: str, arguments: Sequence[str] = ()) -> Finished:
    place = _inside_checkout(build, folder) or ".git/hooks"
    argv = ["git", "-c", f"core.hooksPath={place}", "hook", "run", name, "--", *arguments]
    return await run_job(build, f"{name} hook", argv, build.workspace.folder, "the workspace", env={"GIT_EDITOR": ":"})


def _inside_checkout(build: Build, folder: Path) -> str:
    """The folder's path within the user's files; empty if it is in their `.git` or elsewhere."""
    checkout = build.repository.checkout
    if checkout and folder.is_relative_to(checkout.git.folder) and not folder.is_relative_to(checkout.git_folder):
        return str(folder.relative_to(checkout.git.folder))
    return ""


def _has(folder: Path, name: str) -> bool:
    return (folder / name).is_file() and os.access(folder / name, os.X_OK)


def _copy_hooks(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.sample"), ignore_dangling_symlinks=True)


def _refusal(build: Build, name: str, detail: str) -> Feedback:
    summary = f"The repository's {name} hook refused the work."
    return Feedback(kind="hook", id=f"{name}:{build.work.head}", summary=summary, detail=detail)
