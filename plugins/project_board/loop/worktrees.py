"""A git worktree for each feature, kept under the instance root and out of the user's checkout."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from protoagent.sdk import Git, GitError, digest, replace_file, safe_name

from .work import branch_of

_MARKER = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)


class Worktree:
    def __init__(self, git: Git, branch: str, board_paths: list[str]) -> None:
        self.git = git
        self.folder = git.folder
        self._branch = branch
        self._board_paths = board_paths

    async def head(self) -> str:
        return await self.git.run("rev-parse", "HEAD")

    async def catch_up(self, commit: str) -> None:
        """Take in commits that someone else put on the branch, or a newer base while it has none of its own."""
        if await self.git.is_ancestor("HEAD", commit):
            await self.git.attempt("merge", "--quiet", "--ff-only", commit)

    async def merge(self, commit: str) -> list[str]:
        """Merge `commit` in. The files with conflicts are returned, and the merge then awaits `commit_all`."""
        result = await self.git.attempt("merge", "--quiet", "--no-edit", "--ff", "--no-rerere-autoupdate", commit)
        conflicts = (await self.git.run("diff", "--name-only", "--diff-filter=U", "-z")).split("\0")[:-1]
        if result.status and not conflicts:
            raise GitError(f"git could not merge into {self.folder}: {' '.join(result.stderr.split())}")
        return conflicts

    async def fingerprint(self) -> str:
        """Differs once anything in the worktree does."""
        state = [await self.git.run(*command) for command in (("status", "--porcelain"), ("diff", "--no-ext-diff"))]
        return digest(await self.head(), *state)

    def has_conflict_markers(self, paths: list[str]) -> bool:
        files = (self.folder / path for path in paths)
        return any(file.is_file() and not file.is_symlink() and _MARKER.search(file.read_bytes()) for file in files)

    async def has_resolved_merge(self) -> bool:
        """Someone merged, resolved every conflict, and did not commit."""
        return bool(await self.git.resolve("MERGE_HEAD")) and not await self.git.run("ls-files", "--unmerged")

    async def go_back_to(self, commit: str) -> None:
        await self.recover()
        await self.git.run("checkout", "--quiet", "--force", "-B", self._branch, commit)

    async def recover(self, *, keep_merge: bool = False) -> None:
        """Undo what a killed coder can leave half done: a lock file, a rebase, a cherry-pick or a merge."""
        state = await self._git_path(".")
        for locked in (state / "index", state / "HEAD", await self._git_path(f"refs/heads/{self._branch}")):
            if (lock := Path(f"{locked}.lock")).exists():
                lock.unlink(missing_ok=True)
        unfinished = {"rebase-merge": "rebase", "rebase-apply": "rebase", "CHERRY_PICK_HEAD": "cherry-pick"}
        for marker, command in unfinished.items():
            if (state / marker).exists():
                await self.git.run(command, "--abort")
        if not keep_merge and (state / "MERGE_HEAD").exists():
            await self.git.run("reset", "--quiet", "--hard")

    async def commit_all(self, message: str, start: str, base: str) -> str:
        """Commit whatever the coder left since `start`, less any change to the board, and return the head."""
        await self.recover(keep_merge=True)
        await self._return_to_branch(start)
        await self._uncommit_if_board_changed(start, base)
        merging = await self.git.resolve("MERGE_HEAD")
        await self.git.run("add", "--all")
        await self.git.run("reset", "--quiet", merging or "HEAD", "--", *self._board_paths)
        if merging or (await self.git.attempt("diff", "--cached", "--quiet")).status:
            await self.git.run("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message)
        for path in self._board_paths:  # An edit left here would stand in the way of merging the base.
            await self.git.attempt("checkout", "--quiet", "HEAD", "--", path)
        return await self.head()

    async def has_edits(self) -> bool:
        outside_board = [path.replace(":(", ":(exclude,", 1) for path in self._board_paths]
        return bool(await self.git.run("status", "--porcelain", "--untracked-files=normal", "--", ".", *outside_board))

    async def _uncommit_if_board_changed(self, start: str, base: str) -> None:
        """Turn the coder's commits back into edits. If it merged the base in, that merge is left to be committed."""
        fork = await self.git.run("merge-base", "HEAD", base)
        board = ("--", *self._board_paths)
        in_a_commit = await self.git.run(
            "rev-list", "--full-history", "--no-merges", "HEAD", f"^{start}", f"^{base}", *board
        )
        merged_base = not await self.git.is_ancestor(fork, start)
        if not in_a_commit and not (merged_base and await self.git.run("diff", "--name-only", fork, "HEAD", *board)):
            return
        if merged_base and not await self.git.resolve("MERGE_HEAD"):
            await asyncio.to_thread(replace_file, await self._git_path("MERGE_HEAD"), f"{fork}\n".encode())
        await self.git.run("update-ref", "-m", "protoagent: leave the board out", "HEAD", start)

    async def _git_path(self, name: str) -> Path:
        return Path(await self.git.run("rev-parse", "--path-format=absolute", "--git-path", name))

    async def _return_to_branch(self, start: str) -> None:
        current = (await self.git.attempt("symbolic-ref", "--quiet", "HEAD")).stdout.strip()
        if current == f"refs/heads/{self._branch}":
            return
        if not await self.git.is_ancestor(f"refs/heads/{self._branch}", "HEAD"):
            raise GitError(f"The coder left {self.folder} on other history than {self._branch} (from {start[:10]}).")
        await self.git.run("checkout", "--quiet", "-B", self._branch)


class Worktrees:
    def __init__(self, git: Git, folder: Path, board_folder: Path) -> None:
        self._git = git
        self._folder = folder
        self._gates = (folder / "gates").resolve()  # As git names it.
        self._in_use: set[Path] = set()
        self._board_folder = board_folder
        self._board_paths = [":(literal).beads"]
        if git.folder in board_folder.parents:
            self._board_paths.append(f":(literal){board_folder.relative_to(git.folder)}")
        self._lock = asyncio.Lock()  # git can misread a worktree that another git is adding or removing.

    def path(self, feature_id: str) -> Path:
        return self._folder / "worktrees" / safe_name(feature_id)

    async def open(self, feature_id: str, base: str, last: str = "") -> Worktree:
        """The feature's worktree. One that exists is adopted, and so is its branch. `last` is where it last stood."""
        worktree, branch = self._worktree(feature_id), branch_of(feature_id)
        async with self._lock:
            if not (worktree.folder / ".git").exists():
                await self._git.attempt("worktree", "remove", "--force", str(worktree.folder))
                exists = await self._git.resolve(f"refs/heads/{branch}")
                source = (branch,) if exists else (base, "--no-track", "-b", branch)
                await self._git.run("worktree", "add", "--quiet", str(worktree.folder), *source)
            elif not await worktree.git.resolve("HEAD"):  # The branch was deleted from under it.
                await self._git.run("branch", "--no-track", branch, last or base)
        board = worktree.folder / ".beads"
        if board.is_dir() and not board.is_symlink():
            (board / "redirect").unlink(missing_ok=True)
            (board / "redirect").write_text(f"{self._board_folder}\n")  # So that br, run there, finds the one board.
        return worktree

    async def remove_merged(self, feature_id: str, merged_head: str, merge_commit: str) -> str:
        """Remove the worktree and branch, unless either holds more than what merged. Returns what was kept."""
        worktree, branch = self._worktree(feature_id), branch_of(feature_id)
        tip = await self._git.resolve(f"refs/heads/{branch}")
        # The branch may have been rebased, and merged as such, since `merged_head` was read.
        if tip and not any([await self._git.is_ancestor(tip, it) for it in (merged_head, merge_commit) if it]):
            return f"{branch} has commits that did not merge, so it and {worktree.folder} are kept."
        async with self._lock:
            if (worktree.folder / ".git").exists():
                if (await worktree.git.attempt("rev-parse", "--git-dir")).status:
                    return f"git no longer knows {worktree.folder}, so it is kept."
                if await worktree.has_edits():
                    return f"{worktree.folder} has uncommitted edits, so it is kept."
                await self._git.run("worktree", "remove", "--force", str(worktree.folder))
            else:  # git may still have a record of it.
                await self._git.attempt("worktree", "remove", "--force", str(worktree.folder))
            if tip and not await self._git.run("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}"):
                await self._git.run("branch", "--delete", "--force", branch)  # A failure is tried again.
        return ""

    @asynccontextmanager
    async def scratch(self, name: str, commit: str) -> AsyncIterator[Path]:
        """A fresh checkout of exactly `commit`, deleted afterwards."""
        folder = self._gates / safe_name(name)
        self._in_use.add(folder)
        try:
            async with self._lock:
                await self._discard(folder)
                await self._git.run("worktree", "add", "--quiet", "--detach", str(folder), commit)
            yield folder
        finally:
            self._in_use.discard(folder)
            await self.discard_scratch()

    async def discard_scratch(self) -> None:
        """Delete the checkouts of gates that have ended, also those that a crash or a failing git left in part."""
        async with self._lock:
            fields = (await self._git.attempt("worktree", "list", "--porcelain", "-z")).stdout.split("\0")
            known = [Path(it.removeprefix("worktree ")) for it in fields if it.startswith("worktree ")]
            for folder in {*self._gates.glob("*"), *(it for it in known if it.parent == self._gates)} - self._in_use:
                await self._discard(folder)

    async def _discard(self, folder: Path) -> None:
        if folder.exists():
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        await self._git.attempt("worktree", "remove", "--force", "--force", str(folder))

    def _worktree(self, feature_id: str) -> Worktree:
        # The ceiling keeps git from finding some outer repository if the worktree's link is gone.
        env = {**self._git.env, "GIT_CEILING_DIRECTORIES": str(self._folder / "worktrees")}
        return Worktree(Git(self.path(feature_id), env), branch_of(feature_id), self._board_paths)
