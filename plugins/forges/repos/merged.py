"""Finding the commit that brought all of a branch's work into the base, whether by merge, squash or rebase."""

import re

from protoagent.sdk import Git

from ..offers import Offer
from .history import History

# `git merge --squash` and `git cherry-pick -x` write these.
_NAMES_A_COMMIT = re.compile(r"^(?:commit|\(cherry picked from commit) ([0-9a-f]{40,64})\)?$", re.MULTILINE)


async def branch_as_offer(history: History, branch: str, base: str, tip: str | None, head: str) -> Offer | None:
    """The state of a branch that is its own offer. `tip` is where it is now, and `head` where it was last seen."""
    for commit in dict.fromkeys(filter(None, (tip, head))):
        if merged := await merged_offer(history, branch, base, commit):
            return merged
    if tip and not await history.contains(base, tip):
        return Offer(branch=branch, head=tip, state="open")
    return Offer(branch=branch, head=head, state="closed") if head else None


async def merge_commit_of(history: History, base: str, head: str) -> str | None:
    """The commit on `base` from which it has `head`'s work, or None if it does not have all of it."""
    merged = await merged_offer(history, "", base, head)
    return merged.merge_commit if merged else None


async def merged_offer(history: History, branch: str, base: str, head: str) -> Offer | None:
    fork, by_content = await history.fork(base, head), False
    if fork == head:
        commit = await _merge_of_ancestor(history, base, head)
    elif not fork or fork == base:
        commit = None
    else:
        commit, by_content = await _search(history, fork, base, head)
    return (
        Offer(branch=branch, head=head, state="merged", merge_commit=commit, by_content=by_content) if commit else None
    )


async def _search(history: History, fork: str, base: str, head: str) -> tuple[str | None, bool]:
    """An open offer is looked for at each move of the base, so only the commits since the last search are read."""
    searched = history.searched_up_to(fork, head)
    start = searched if searched and await history.contains(base, searched) else fork
    if start == base:
        return None, False
    if (start == fork or await _naming(history, start, base)) and (
        commit := await _merge_by_name(history, fork, base, head)
    ):
        return commit, False
    if commit := await _merge_by_content(history, fork, start, base, head):
        return commit, True
    history.note_searched(fork, head, base)
    return None, False


async def _naming(history: History, start: str, base: str) -> str:
    """The commits after `start` whose messages name other commits."""
    options = ("-z", "--reverse", "--topo-order", "--no-show-signature", "--format=%H %B", "-E")
    return await history.git.run("log", *options, "--grep=^(commit|\\(cherry picked from commit) ", f"{start}..{base}")


async def _merge_of_ancestor(history: History, base: str, head: str) -> str | None:
    git = history.git
    descendants = set((await git.run("rev-list", "--ancestry-path", f"{head}..{base}")).split())
    mainline = await git.run("rev-list", "--first-parent", "--reverse", "--parents", f"{head}..{base}")
    for commit, before, *_ in (it for it in map(str.split, mainline.splitlines()) if it[0] in descendants):
        if before == head:
            return head
        return None if await _left_files_out(history, before, commit, head) else commit
    return head


async def _merge_by_name(history: History, fork: str, base: str, head: str) -> str | None:
    """This holds even if conflicts were resolved. Every commit of the branch must be named."""
    if not (naming := await _naming(history, fork, base)):
        return None
    own = set((await history.git.run("rev-list", "--no-merges", head, f"^{base}")).split())
    missing, first = set(own), ""
    for commit, _, message in (entry.partition(" ") for entry in naming.split("\0")):
        if named := own.intersection(_NAMES_A_COMMIT.findall(message)):
            first = first or commit
            if not (missing := missing - named):
                return None if await _left_files_out(history, await history.parent(first), commit, head) else commit
    return None


async def _merge_by_content(history: History, fork: str, start: str, base: str, head: str) -> str | None:
    """The first commit after `start` to which merging the branch would add nothing.

    Later commits may edit the same lines again, so the tip alone cannot tell. Only a commit to one of the branch's
    files can be that first one.
    """
    if not (touched := await _files_between(history.git, fork, head)):
        return None
    paths = [f":(literal){path}" for path in sorted(touched)] if len(touched) <= 200 else []
    options = ("--first-parent", "--reverse", "--no-show-signature", "--format=%H %T")
    for commit, tree in map(
        str.split, (await history.git.run("log", *options, f"{start}..{base}", "--", *paths)).splitlines()
    ):
        trial = await history.trial_merge(commit, head)
        if trial.clean and trial.tree == tree:
            return commit
    return None


async def _left_files_out(history: History, before: str, after: str, head: str) -> bool:
    """Whether a file that `head` would change in `before`, with no conflict, is still as it was in `after`."""
    trial = await history.trial_merge(before, head)
    wanted = await _files_between(history.git, before, trial.tree) - set(trial.conflicts)
    return bool(wanted - await _files_between(history.git, before, after))


async def _files_between(git: Git, old: str, new: str) -> set[str]:
    return set((await git.run("diff-tree", "-r", "--name-only", "-z", old, new)).split("\0")[:-1])
