"""A feature's workspace: the checkout in which its coder, or a person, works.

The daemon keeps its own index of it, out of the coder's way, and a record of what it last put there.
"""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from protoagent.sdk import Document, Git, JsonFile, safe_name

from ...forges.api import TrialMerge
from .changes import Changes, find_written_but_ignored
from .checkouts import Checkouts, submodule_index
from .folders import is_within, move_aside, remove
from .git_folder import Left
from .submodules import Submodule


class WorkspaceState(Document):
    commit: str = ""
    """What the workspace was last made to hold. Whatever differs from it since is someone's work."""
    moving: bool = False
    """Its files are on their way to `commit`, so a difference is not work."""
    conflicts: list[str] = []
    """The files that a merge left for the coder to resolve."""
    cut_short: bool = False
    """What the last run left after `commit` was set aside, so that commit is only part of the work."""
    submodules: list[str] = []
    setting_up: bool = False
    supplied: dict[str, list[int]] = {}
    """The size and time of files that `setup_cmd` wrote, or that are ignored and kept. Only a later change is work."""
    copied: list[str] = []
    """The files that came from the user's checkout. They are never offered."""


class Workspace:
    def __init__(self, checkouts: Checkouts, feature_id: str, branch: str, board_paths: Sequence[str]) -> None:
        self.checkouts = checkouts
        self.clone = checkouts.clone
        self.name = safe_name(feature_id)
        self.branch = branch
        self.board_paths = board_paths
        self.folder = checkouts.folder / "workspaces" / self.name
        self.private = checkouts.folder / "indexes" / self.name
        self.index = self.private / "index"
        self._file = JsonFile(self.private / "state.json", WorkspaceState)

    @property
    def git(self) -> Git:
        return self.clone.at(self.folder, self.index)

    @property
    def exists(self) -> bool:
        return self._file.path.exists() and self.folder.is_dir() and not self.folder.is_symlink()

    async def state(self) -> WorkspaceState:
        return (await self._file.read()).model_copy()

    async def record(self, **changes: object) -> None:
        async with self._file.edit() as stored:
            for name, value in changes.items():
                setattr(stored, name, value)

    async def has_new_commits(self) -> bool:
        left = await asyncio.to_thread(Left.read, self.folder)
        return self.exists and left.head not in ("", (await self.state()).commit)

    async def move_to(self, commit: str, base: str) -> Path | None:
        """Make it hold `commit`; what it held must have been taken. Gives where a folder in its way was put."""
        stale = None
        if not self.exists:
            stale = await self._create(commit)
        else:
            state = await self.state()
            if state.commit != commit or state.moving or state.conflicts:
                await self._replace_files(commit, commit, base)
        await self._finish_move(commit, base)
        return stale

    async def begin_merge(self, head: str, base: str, trial: TrialMerge) -> None:
        """Leave it as `git merge` does when it stops at conflicts."""
        await self._replace_files(head, trial.tree, base)
        conflicted = Path(shutil.copy2(self.index, self.private / "conflicted"))
        removals = [f"0 {'0' * len(head)}\t{path}" for path in trial.conflicts]
        entries = "".join(f"{it}\0" for it in (*removals, *trial.stages))
        await self.clone.at(self.folder, conflicted).run("update-index", "-z", "--index-info", stdin=entries)
        await self._finish_move(trial.tree, base, conflicted, trial.conflicts)

    async def renew_git_folder(self, base: str, index: Path | None = None, merging: str = "", head: str = "") -> None:
        """With an earlier commit as `head`, what came since shows as staged."""
        state = await self.state()
        ignored = [*self.clone.ignored, *(_exact_pattern(it) for it in state.copied)]
        fresh = await self.checkouts.git_folder(head or state.commit, base, ignored)
        fresh = replace(fresh, branch=self.branch, merging=merging)
        await asyncio.to_thread(fresh.write, self.folder, index or self.index)

    async def keep_out(self, copied: Collection[str]) -> None:
        """Never offer these files, and have the coder's git ignore them. Call it before they are copied in."""
        if new := set(copied) - set(had := (await self.state()).copied):
            await self.record(copied=[*had, *sorted(new)])
            with (self.folder / ".git" / "info" / "exclude").open("a", errors="surrogateescape") as patterns:
                patterns.writelines(f"{_exact_pattern(it)}\n" for it in new)

    @asynccontextmanager
    async def setting_up(self) -> AsyncIterator[None]:
        """What the block writes is not work. If the daemon dies in it, the next capture ends it."""
        await self.record(setting_up=True)
        try:
            yield
        finally:
            await self.end_set_up()

    async def end_set_up(self) -> None:
        made = [*(await Changes.find(self.git)).paths, *await find_written_but_ignored(self.git)]
        await self.record(supplied=self.stamps(made), setting_up=False)

    def stamps(self, paths: Collection[str]) -> dict[str, list[int]]:
        return {it: self._stamp(it) for it in paths if _is_text(it)}

    def is_offered(self, state: WorkspaceState, path: str) -> bool:
        """Whether a change to `path` is part of the work."""
        if any(path == it or path.startswith(f"{it}/") for it in self.board_paths) or path in state.copied:
            return False
        return path not in state.supplied or state.supplied[path] != self._stamp(path)

    async def changes_inside(self, submodule: Submodule) -> Changes:
        folder, index = self.folder / submodule.path, submodule_index(self.private, submodule.path)
        if not is_within(self.folder, f"{submodule.path}/.git") or not any(folder.glob("*")):
            return Changes()
        git = submodule.clone.at(folder, index)
        await git.run("read-tree", "--reset", submodule.commit)
        return await Changes.find(git)

    async def has_work(self, base: str) -> bool:
        """Whether anyone has edited it, or committed in it, since its work was last taken."""
        state, left = await self.state(), await asyncio.to_thread(Left.read, self.folder)
        if state.moving or state.setting_up:
            return False
        if left.head not in ("", state.commit) or not all([await self.clone.history.has(it) for it in left.commits]):
            return True
        if any(self.is_offered(state, it) for it in (await Changes.find(self.git)).paths):
            return True
        inside = await self.checkouts.find_submodules(self.folder, state.commit, base)
        return any([(await self.changes_inside(it)).paths for it in inside])

    async def remove(self) -> None:
        """It first leaves its place in one step, so that a crash leaves no half of it there."""
        async with self.checkouts.temporary(self.name) as trash:
            for number, folder in enumerate((self.folder, self.private)):
                if folder.exists():
                    folder.chmod(0o700)
                    folder.rename(trash / str(number))

    async def _create(self, commit: str) -> Path | None:
        """The files are checked out elsewhere and moved into place, so that only a whole workspace is ever there."""
        stale = None
        if os.path.lexists(self.folder):
            stale = await asyncio.to_thread(move_aside, self.folder, self.checkouts.kept, self.name)
        await asyncio.to_thread(remove, self.private)
        self.private.mkdir(parents=True)
        async with self.checkouts.temporary(self.name) as holder:
            (files := holder / "files").mkdir()
            await self.clone.check_out(commit, files, self.index)
            await self.record(commit=commit, moving=True)
            self.folder.parent.mkdir(exist_ok=True)
            files.rename(self.folder)
        return stale

    async def _replace_files(self, commit: str, tree: str, base: str) -> None:
        await self.record(commit=commit, moving=True, conflicts=[])
        if had := (await self.state()).submodules:
            staying = {it.path for it in await self.checkouts.submodules.of(self.clone, tree, base)}
            for path in sorted(set(had) - staying):  # git would leave it there, where it would pass for new work.
                if is_within(self.folder, path) and (self.folder / path).exists():
                    await asyncio.to_thread(move_aside, self.folder / path, self.checkouts.kept, self.name)
                submodule_index(self.private, path).unlink(missing_ok=True)
        await self.clone.check_out(tree, self.folder, self.index)

    async def _finish_move(
        self, tree: str, base: str, index: Path | None = None, conflicts: Sequence[str] = ()
    ) -> None:
        paths = (await self.state()).submodules
        if (await self.state()).moving:
            paths = [it.path for it in await self.checkouts.fill_submodules(self.folder, tree, base, self.private)]
        await self.renew_git_folder(base, index, merging=base if index else "")
        await self.record(moving=False, conflicts=list(filter(_is_text, conflicts)), submodules=paths)

    def _stamp(self, path: str) -> list[int]:
        try:
            found = (self.folder / path).lstat()
        except OSError:
            return []
        return [found.st_size, found.st_mtime_ns]


def _is_text(path: str) -> bool:
    """The record is JSON, which holds only UTF-8."""
    return path.encode(errors="replace").decode() == path


def _exact_pattern(path: str) -> str:
    return "/" + "".join(f"\\{it}" if it in "\\*?[ " else it for it in path)
