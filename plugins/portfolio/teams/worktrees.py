"""The git worktrees in a workspace that has been moved to its archive."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import Git, GitError, safe_name

from ...project_board.api import Brief


def worktrees_in(workspace: Path) -> list[Path]:
    return sorted(workspace.glob("boards/*/worktrees/*"))


async def settle_worktrees(workspace: Path, repo: Path, features: Iterable[Brief]) -> list[Path]:
    """Tell git where they are now, and remove those that hold nothing but merged work. Gives the ones kept."""
    git = Git(repo)
    merges = {safe_name(it.id): it.merge_commit for it in features if it.board_state == "done"}
    for checkout in workspace.glob("boards/*/gates/*"):
        await git.attempt("worktree", "repair", str(checkout))
        await git.attempt("worktree", "remove", "--force", str(checkout))
    for worktree in worktrees_in(workspace):
        with suppress(GitError):
            await git.run("worktree", "repair", str(worktree))
            if (merge := merges.get(worktree.name)) and await _holds_only(worktree, merge):
                await git.run("worktree", "remove", str(worktree))
    return worktrees_in(workspace)


async def _holds_only(worktree: Path, merge: str) -> bool:
    """A squashed branch is no ancestor of its merge, but merging it again changes nothing."""
    git = Git(worktree, {"GIT_CEILING_DIRECTORIES": str(worktree.parent)})
    if await git.run("status", "--porcelain", "--untracked-files=normal"):
        return False
    return await git.run("merge-tree", "--write-tree", merge, "HEAD") == await git.resolve(f"{merge}^{{tree}}")
