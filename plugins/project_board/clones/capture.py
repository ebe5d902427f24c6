"""Taking what was left in a workspace into the clone, as commits on top of the one that the workspace was given.

A feature's branch therefore only grows. Whatever cannot go onto it is kept under a ref of the clone, and named.
"""

import asyncio
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from protoagent.sdk import listed

from .changes import Changes, find_written_but_ignored, stage, unstage
from .errors import Unofferable
from .folders import is_within, move_aside, read_plain
from .git_folder import Left
from .signing import sign_commits
from .submodules import declared_paths
from .workspace import Workspace, WorkspaceState

_MARKER = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)


@dataclass
class Captured:
    head: str
    notes: list[str] = field(default_factory=list)
    """Sentences that say what is not in `head`, and where it is."""
    ignored: list[str] = field(default_factory=list)

    @property
    def has_set_aside(self) -> bool:
        """Whether work other than ignored files is not in `head`."""
        return len(self.notes) > bool(self.ignored)


async def capture(workspace: Workspace, base: str, message: str) -> Captured:
    """Afterwards the workspace holds the result, with nothing half done. It is safe to repeat after a crash."""
    if (await workspace.state()).setting_up:
        await workspace.end_set_up()
    state = await workspace.state()
    if state.moving:
        await workspace.move_to(state.commit, base)
        return Captured(state.commit)
    left = await asyncio.to_thread(Left.read, workspace.folder)
    await workspace.clone.take_from(workspace.folder, left.commits, [state.commit, base])
    return await _Capture(workspace, state, left, base, message).run()


class _Capture:
    def __init__(self, workspace: Workspace, state: WorkspaceState, left: Left, base: str, message: str) -> None:
        self._workspace = workspace
        self._clone = workspace.clone
        self._history = workspace.clone.history
        self._git = workspace.git
        self._state = state
        self._left = left
        self._start = state.commit
        self._head = left.head or state.commit
        self._base = base
        self._message = message
        self._never_offered = [f":(literal){it}" for it in (*workspace.board_paths, *state.copied)]
        self._notes: list[str] = []
        self._bad_gitlinks = False

    async def run(self) -> Captured:
        workspace = self._workspace
        workspace.index.with_name("index.lock").unlink(missing_ok=True)
        theirs, unmerged = await self._read_their_index()
        if self._head != self._start:
            await self._git.run("read-tree", "--reset", self._head)
        changes = await self._find_changes()
        if untracked := changes.tracked - changes.gitlinks - theirs - set(changes.modified) if theirs else set():
            await unstage(self._git, untracked)  # As after `git rm --cached`. Those that are not ignored come back.
            changes = await self._find_changes()
        unresolved = await asyncio.to_thread(self._is_unresolved, unmerged, changes)
        paths = [it for it in {*changes.paths, *(theirs - changes.tracked)} if workspace.is_offered(self._state, it)]
        await stage(self._git, paths)
        if unresolved or self._left.unfinished or not await self._is_on_our_history():
            return await self._go_back(changed=bool(paths))
        head = await self._commit()
        submodules = await self._check_submodules(head)
        await self._keep_the_rest(head)
        ignored = await self._keep_ignored(head)
        supplied = self._state.supplied | workspace.stamps(ignored)
        await workspace.record(commit=head, conflicts=[], submodules=submodules, supplied=supplied)
        await workspace.renew_git_folder(self._base)
        return Captured(head, self._notes, ignored)

    async def _read_their_index(self) -> tuple[set[str], set[str]]:
        """What it tracks, which may include ignored files, and what is unmerged in it. An index holds no config."""
        index = self._workspace.folder / ".git" / "index"
        ours = [
            b"",
            *([await asyncio.to_thread(read_plain, self._workspace.index)] if self._head == self._start else []),
        ]
        if await asyncio.to_thread(read_plain, index) in ours:
            return set(), set()
        listing = await self._clone.at(self._workspace.folder, index).attempt("ls-files", "-z", "--stage")
        entries = [it.partition("\t") for it in listing.stdout.split("\0")[:-1]]
        files = {path for fields, _, path in entries if fields.startswith(("100", "120"))}
        return files, {path for fields, _, path in entries if not fields.endswith(" 0")}

    async def _find_changes(self) -> Changes:
        """A repository that was made inside the workspace loses its `.git`, so that its files are offered."""
        folder = self._workspace.folder
        while True:
            changes = await Changes.find(self._git)
            inner = [
                path
                for path in {*changes.repositories, *changes.gitlinks} - set(self._state.submodules)
                if is_within(folder, f"{path}/.git") and any((folder / path).glob("*"))
                if self._workspace.is_offered(self._state, path)
            ]
            declared = await declared_paths(self._git, "--file", ".gitmodules") if inner else {}
            if not (strays := [path for path in inner if path not in declared]):
                return changes
            self._bad_gitlinks = True
            await unstage(self._git, strays)
            for path in strays:
                if (stray := folder / path / ".git").is_symlink() or stray.exists():
                    name = f"{self._workspace.name}.git"
                    kept = await asyncio.to_thread(move_aside, stray, self._workspace.checkouts.kept, name)
                    self._notes.append(f"{path} was a repository. Its files are offered, and its history is in {kept}.")

    def _is_unresolved(self, unmerged: set[str], changes: Changes) -> bool:
        """A conflict is resolved once its file has no markers, and has been edited or staged."""
        folder, conflicts = self._workspace.folder, {*self._state.conflicts, *unmerged}
        if any(is_within(folder, path) and _MARKER.search(read_plain(folder / path)) for path in conflicts):
            return True
        return bool(unmerged - set(changes.modified))

    async def _is_on_our_history(self) -> bool:
        """Files from before the work's start, or from other history, would undo other people's commits."""
        history = self._history
        if await history.contains(self._head, self._start):
            return True
        theirs, ours = await history.fork(self._head, self._base), await history.fork(self._start, self._base)
        return await history.contains(theirs, ours)

    async def _commit(self) -> str:
        history, parents = self._history, await self._parents()
        if self._head != self._start or self._left.merging:
            # The board stays as the base had it.
            merged = [it for it in [await history.fork(it, self._base) for it in parents] if it]
            newest = [it for it in merged if not await history.contains(self._start, it)] or [self._start]
            await self._git.run("reset", "--quiet", "--no-refresh", newest[-1], "--", *self._never_offered)
        tree = await self._git.run("write-tree")
        if len(parents) == 1 and tree == await history.tree(parents[0]):
            return parents[0]
        return await history.commit(tree, parents, self._message, sign=self._clone.settings.signs)

    async def _parents(self) -> list[str]:
        """The coder's commits are kept as they are, unless they rewrite ours or hold what may not be offered."""
        history, head, start = self._history, self._head, self._start
        if head == start:
            tips = [start]
        elif not await history.contains(head, start) or await self._commits_are_unfit():
            tips = [start, await history.fork(head, self._base)]
        elif self._clone.settings.signs:
            tips = [await sign_commits(history, head, [start, self._base])]
            self._head = tips[0]
        else:
            tips = [head]
        return await history.newest_of([*tips, self._left.merging])

    async def _commits_are_unfit(self) -> bool:
        ours = (self._head, f"^{self._start}", f"^{self._base}")
        touched = await self._clone.git.run("log", "-c", "--format=", "--name-only", *ours, "--", *self._never_offered)
        return self._bad_gitlinks or bool(touched.strip())

    async def _check_submodules(self, head: str) -> list[str]:
        workspace = self._workspace
        found = await workspace.checkouts.find_submodules(workspace.folder, head, self._base)
        for submodule in found:
            inside = await workspace.changes_inside(submodule)
            if inside.modified:
                raise Unofferable(
                    f"The submodule {submodule.path} has edits ({listed(inside.modified, limit=5)}), which this "
                    "repository's commits cannot hold. Commit and push them there, or undo them"
                )
            if inside.paths:
                new = listed(inside.paths, limit=5)
                self._notes.append(f"New files in the submodule {submodule.path} are not offered: {new}.")
        return [it.path for it in found]

    async def _go_back(self, *, changed: bool) -> Captured:
        """The files as they were left are kept as a commit. The work goes on from the branch's last whole commit."""
        history, workspace, left = self._history, self._workspace, self._left
        as_left = await self._git.run("write-tree")
        if changed or self._head != self._start:
            snapshot = await history.commit(as_left, [self._head], self._message, sign=False)
            await self._keep(snapshot, "What was left in the middle of a merge or rebase, or on other history,")
        whole = left.refs.get(f"refs/heads/{workspace.branch}", "")
        if self._state.conflicts or not await history.contains(whole, self._start):
            whole = self._start
        self._left, self._head = replace(left, head=whole, merging=""), whole
        await self._git.run("read-tree", "--reset", whole)
        head = await self._commit()
        await self._keep_the_rest(head)
        await self._git.run("read-tree", "--reset", as_left)  # So that the move takes away the files that it added.
        await workspace.record(commit=head, moving=True, cut_short=True)
        await workspace.move_to(head, self._base)
        return Captured(head, self._notes)

    async def _keep_the_rest(self, head: str) -> None:
        taken = {self._left.head, self._head} if await self._history.contains(head, self._head) else set()
        for name, commit in {"HEAD": self._left.head, **self._left.refs}.items():
            if commit and commit not in taken and commit != self._start:
                taken.add(commit)
                if not (await self._history.contains(head, commit) or await self._history.contains(self._base, commit)):
                    await self._keep(commit, f"The workspace's {name.removeprefix('refs/heads/')}")

    async def _keep_ignored(self, head: str) -> list[str]:
        workspace = self._workspace
        written = [it for it in await find_written_but_ignored(self._git) if workspace.is_offered(self._state, it)]
        if written:
            git = self._clone.at(workspace.folder, Path(shutil.copy2(workspace.index, workspace.private / "ignored")))
            await stage(git, written)
            commit = await self._history.commit(await git.run("write-tree"), [head], self._message, sign=False)
            where = await self._clone.keep(workspace.name, commit)
            self._notes.append(f"git ignores {listed(written, limit=10)}, so that is not offered. It is {where}.")
        return written

    async def _keep(self, commit: str, what: str) -> None:
        self._notes.append(
            f"{what} is not on the branch, and is {await self._clone.keep(self._workspace.name, commit)}."
        )
