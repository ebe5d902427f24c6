"""The workspaces of a team that has been stopped for good."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import JsonFile, ProtoagentError

from ...forges.api import Access
from ..board.wire import Brief
from ..records.work import branch_of
from .checkouts import Checkouts
from .choice import FILE, Choice
from .clone import Clone
from .folders import remove
from .git_settings import GitSettings
from .repository import CLONE
from .submodules import Submodules
from .workspace import Workspace


def workspaces_in(root: Path) -> list[Path]:
    """Those under a team's instance root."""
    return sorted(root.glob("boards/*/workspaces/*"))


async def settle_workspaces(root: Path, features: Iterable[Brief]) -> list[Path]:
    """Remove the workspaces that hold nothing but merged work, and the clones if none is left. Gives those kept."""
    merges = {it.id: it.merge_commit for it in features if it.board_state == "done" and it.merge_commit}
    for folder in (it.parent for it in root.glob(f"boards/*/{CLONE}")):
        clone = Clone(folder / CLONE)
        checkouts = Checkouts(folder, clone, Submodules(folder / "submodules", None, Access.as_user), "")
        with suppress(ProtoagentError):
            clone.configure(await GitSettings.read(clone.bare_git), Access(""), None)
            prefixes = (await JsonFile(folder / FILE, Choice).read()).branch_prefixes
            for feature_id, merge in merges.items():
                branches = [branch_of(feature_id, it) for it in prefixes]
                workspace = Workspace(checkouts, feature_id, branches[0], [".beads"])
                if workspace.exists and await _holds_only(workspace, merge):
                    await workspace.remove()
                    for branch in branches:
                        await clone.delete_ref(f"refs/heads/{branch}")
            unmerged = await clone.git.run("for-each-ref", "--count=1", "refs/heads", "refs/kept")
            if not (unmerged or any(folder.glob("workspaces/*"))):
                for spent in (clone.folder, folder / "submodules"):
                    await asyncio.to_thread(remove, spent)
        for scratch in (checkouts.scratch, folder / "blockers"):
            await asyncio.to_thread(remove, scratch)
    return workspaces_in(root)


async def _holds_only(workspace: Workspace, merge: str) -> bool:
    """A squashed branch is no ancestor of its merge, but merging it again changes nothing."""
    history, state = workspace.clone.history, await workspace.state()
    if state.submodules or not await history.has(merge) or await workspace.has_work(state.commit):
        return False
    return (await history.trial_merge(merge, state.commit)).tree == await history.tree(merge)
