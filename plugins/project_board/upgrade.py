"""Format version 1 kept each feature in a git worktree of the user's repository. This moves them into the clone.

It runs at a start that finds any of that state, and each part is safe to repeat after a crash.
"""

import asyncio
import json
import os
from dataclasses import replace
from pathlib import Path

from protoagent.sdk import Git, replace_file

from ..forges.api import USUAL_PREFIX
from .board.beads.folder import IGNORE_ALL, BeadsFolder
from .clones.folders import move_aside, read_plain, remove
from .clones.repository import Repository
from .clones.workspace import Workspace
from .records.work import Work, branch_of
from .records.work_log import WorkLog

_OLD_IGNORED = b".write.lock\n.*.protoagent.tmp\nredirect\n"


async def forge_used(work_log: WorkLog, site: str) -> str:
    """Version 1 stored no forge, so this tells it from what a team on `site` did. Empty if that does not tell.

    A team that has opened a pull request must not fall back to merging locally. One on GitLab, which version 1 did not
    know, must not begin to push because a token happens to be set.
    """
    if not work_log.database.path.exists():
        return ""
    if await work_log.database.execute(
        "SELECT 1 FROM events WHERE kind = 'offered' AND text LIKE '% as http%' LIMIT 1"
    ):
        return site
    return "local" if site == "gitlab" and await work_log.database.execute("SELECT 1 FROM events LIMIT 1") else ""


async def hide_untracked_board(beads: BeadsFolder) -> None:
    """Version 1 left a board that it had made for `git add -A` to pick up."""
    if read_plain(ignore := beads.folder / ".gitignore") != _OLD_IGNORED:
        return
    if not (await Git(beads.folder).attempt("ls-files", "--", ".")).stdout:
        await asyncio.to_thread(replace_file, ignore, IGNORE_ALL.encode(), mode=0o644)


async def move_work_into_clone(repository: Repository, work_log: WorkLog) -> None:
    folder, checkout = repository.checkouts.folder, repository.checkout
    if checkout is None or not work_log.database.path.exists():
        return
    rows = await work_log.database.execute("SELECT work FROM work_in_worktrees")
    if not (rows or (folder / "worktrees").exists()):
        return
    (folder / "worktrees").mkdir(exist_ok=True)  # It is removed last, and so marks an upgrade that is not finished.
    await repository.open()
    base = await checkout.tip(repository.base_branch) or ""
    for (stored,) in rows:
        work = await _upgrade_work(repository, json.loads(stored), base)
        await work_log.save(work)
        await work_log.database.execute("DELETE FROM work_in_worktrees WHERE feature_id = ?", work.feature_id)
    # What is left belongs to merged features, whose worktrees were kept for their edits.
    for name in {*(it.name for it in folder.glob("worktrees/*")), *(it.name for it in folder.glob("indexes/*"))}:
        await _adopt_worktree(repository, name, branch_of(name, USUAL_PREFIX), "", base)
    await _clear_users_repository(checkout.git, checkout.git_folder, folder, repository.checkouts.kept)
    await asyncio.to_thread(remove, folder / "worktrees")


async def _upgrade_work(repository: Repository, stored: dict[str, object], base: str) -> Work:
    assert repository.checkout
    work = Work.model_validate({**stored, "base": base})
    tip = await repository.checkout.work_on(work.branch)
    for commit in filter(None, (work.head, work.offer.head if work.offer else "")):
        if await repository.checkout.git.resolve(f"{commit}^{{commit}}"):
            await repository.checkout.take(commit)
    start = str(stored.get("start") or "")
    at = await _adopt_worktree(repository, work.feature_id, work.branch, start, base)
    work.answering = work.head = work.head if await repository.history.has(work.head) else ""
    if not work.head and at and await repository.history.adds_to(base, at):
        work.head = at
    if work.head:
        await repository.clone.set_ref(f"refs/heads/{work.branch}", work.head)
    # The branch and the worktree were one. Whichever is read first brings in what was added to them since `head`.
    work.seen = {"workspace": work.head or at, "checkout": tip if tip and start else work.head}
    if work.offer:
        work.seen["forge"] = work.head
    return work


async def _adopt_worktree(repository: Repository, feature_id: str, branch: str, start: str, base: str) -> str:
    """Make the worktree, with its files as they are, the feature's workspace. Gives the commit that it counts from."""
    workspace = repository.workspace(feature_id, branch)
    old, prepared = repository.checkouts.folder / "worktrees" / workspace.name, workspace.private / ".git"
    if old.is_dir():
        if not (prepared / "HEAD").exists():
            await _prepare_git_folder(repository, workspace, old, start, base)
        workspace.folder.parent.mkdir(exist_ok=True)
        old.rename(workspace.folder)
    if (prepared / "HEAD").exists():
        await asyncio.to_thread(remove, workspace.folder / ".git")
        prepared.rename(workspace.folder / ".git")
    return (await workspace.state()).commit if workspace.exists else ""


async def _prepare_git_folder(repository: Repository, workspace: Workspace, old: Path, start: str, base: str) -> None:
    """`start` is where a coder's run began, if one was cut short. Its commits since are then taken as a coder's."""
    assert repository.checkout
    worktree = Git(old, {"GIT_CEILING_DIRECTORIES": str(old.parent)})
    head, merging = [await worktree.resolve(name) or "" for name in ("HEAD", "MERGE_HEAD")]
    head = head or await repository.checkout.tip(workspace.branch) or start or base
    for commit in filter(None, (head, merging, start)):
        await repository.checkout.take(commit)
    workspace.private.mkdir(parents=True, exist_ok=True)
    await repository.clone.at(old, workspace.index).run("read-tree", head)
    await workspace.record(commit=start or head)
    # In the middle of a merge, only the worktree's own index knows which conflicts have been resolved.
    index = Path(await worktree.run("rev-parse", "--absolute-git-dir"), "index") if merging else workspace.index
    fresh = replace(await repository.checkouts.git_folder(head, base), branch=workspace.branch, merging=merging)
    await asyncio.to_thread(fresh.write, workspace.private, index)  # It is as deep there as in the workspace.


async def _clear_users_repository(git: Git, git_folder: Path, folder: Path, kept: Path) -> None:
    """git's record of each worktree goes, which frees its branch. One that holds submodules is kept elsewhere."""
    for record in git_folder.glob("worktrees/*"):
        place = Path(os.fsdecode(read_plain(record / "gitdir")).strip())
        if place.parent.parent in (folder / "worktrees", folder / "gates"):
            if (record / "modules").exists():
                await asyncio.to_thread(move_aside, record, kept, f"{record.name}.git")
            await asyncio.to_thread(remove, record)
    notes = await git.run("for-each-ref", "--format=delete %(refname)", "refs/protoagent")
    await git.run("update-ref", "--stdin", stdin=f"{notes}\n" if notes else "")
    (git_folder / "protoagent-merge.json").unlink(missing_ok=True)
