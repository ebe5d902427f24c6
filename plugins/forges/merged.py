"""Finding the commit that brought a branch into the base, whether by merge, squash or rebase."""

from dataclasses import dataclass

from protoagent.sdk import Git, GitError


@dataclass(frozen=True)
class TrialMerge:
    tree: str
    conflicts: list[str]
    clean: bool


async def trial_merge(git: Git, base: str, head: str) -> TrialMerge:
    """Merge in memory: no working tree, index or ref is touched."""
    result = await git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head)
    if result.status not in (0, 1) or not result.stdout:
        raise GitError(f"git could not try a merge in {git.folder}: {result.stderr.strip()}")
    tree, *conflicts = result.stdout.rstrip("\0").split("\0")
    return TrialMerge(tree, conflicts, clean=result.status == 0)


async def merge_commit_of(git: Git, base: str, head: str) -> str | None:
    """The commit on `base` from which it has `head`'s work, or None if it does not have it."""
    if await git.is_ancestor(head, base):
        return await _first_descendant(git, base, head)
    fork = (await git.attempt("merge-base", base, head)).stdout.strip()
    if not fork or fork == base:
        return None
    # `git merge --squash` and `cherry-pick -x` name the commit, which holds even if conflicts were resolved.
    named = f"--grep=^(commit|\\(cherry picked from commit) {head}\\)?$"
    if found := (await git.run("rev-list", "--reverse", "-E", named, f"{fork}..{base}")).split():
        return found[0]
    touched = (await git.run("diff", "--name-only", "--no-renames", "-z", fork, head)).rstrip("\0")
    if not touched:
        return None
    # Otherwise it is the first commit to which merging the branch would add nothing. Later commits may edit the
    # same lines again, so the tip alone cannot tell. Only commits to the branch's files can be that first one.
    paths = [f":(literal){path}" for path in touched.split("\0")[:200]]
    history = await git.run("log", "--first-parent", "--reverse", "--format=%H %T", f"{fork}..{base}", "--", *paths)
    for commit, tree in map(str.split, history.splitlines()):
        trial = await trial_merge(git, commit, head)
        if trial.clean and trial.tree == tree:
            return commit
    return None


async def _first_descendant(git: Git, base: str, head: str) -> str:
    descendants = set((await git.run("rev-list", "--ancestry-path", f"{head}..{base}")).split())
    mainline = await git.run("rev-list", "--first-parent", "--reverse", "--parents", f"{head}..{base}")
    for commit, *parents in map(str.split, mainline.splitlines()):
        if commit in descendants:
            return head if parents[0] == head else commit
    return head
