"""Finding the commit that brought a branch into the base, whether by merge, squash or rebase."""

from protoagent.sdk import Git

from ..offers import Offer
from .history import History


async def branch_as_offer(history: History, branch: str, base: str, tip: str | None, head: str) -> Offer | None:
    """The state of a branch that is its own offer. `tip` is where it is now, and `head` where it was last seen."""
    for commit in dict.fromkeys(filter(None, (tip, head))):
        if merged := await merged_offer(history, branch, base, commit):
            return merged
    if tip:
        return Offer(branch=branch, head=tip, state="open")
    return Offer(branch=branch, head=head, state="closed") if head else None


async def merged_offer(history: History, branch: str, base: str, head: str) -> Offer | None:
    commit = await merge_commit_of(history, base, head)
    return Offer(branch=branch, head=head, state="merged", merge_commit=commit) if commit else None


async def merge_commit_of(history: History, base: str, head: str) -> str | None:
    """The commit on `base` from which it has `head`'s work, or None if it does not have it."""
    git, fork = history.git, await history.fork(base, head)
    if fork == head:
        return await _first_descendant(git, base, head)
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
    candidates = await git.run("log", "--first-parent", "--reverse", "--format=%H %T", f"{fork}..{base}", "--", *paths)
    for commit, tree in map(str.split, candidates.splitlines()):
        trial = await history.trial_merge(commit, head)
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
