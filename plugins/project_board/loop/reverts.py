"""Noticing that a merged feature's work has left the base, or has come back."""

import asyncio
import logging
import re
from collections.abc import Callable, Sequence

from ...forges.api import History, merge_commit_of
from ..board import transitions
from ..board.beads.draft import Draft
from ..board.board import Board
from ..checks.changes import list_changes
from ..clones.repository import Repository
from ..records.merges import MergedWork
from ..records.work_log import WorkLog
from . import texts

log = logging.getLogger(__name__)

_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)


class Reverts:
    """Each look reads only the commits that the base has gained or lost since the last."""

    def __init__(self, board: Board, work_log: WorkLog, repository: Repository) -> None:
        self._board = board
        self._work_log = work_log
        self._repository = repository
        self._looking = asyncio.Lock()
        self._own_move = ("", "")

    def expect(self, old: str, new: str) -> None:
        """The team is about to move the base itself, and that move need not be read."""
        self._own_move = (old, new)

    async def add(self, work: MergedWork, mark_merged: Callable[[Draft], None]) -> None:
        """Mark a feature merged. If that was undone before it was noticed, no dependent gets a moment to start."""
        async with self._looking:
            history, base = await self._repository.base_to_read()
            if base not in (work.commits[0], "") and await history.has(work.commits[0]):
                await self._compare(history, work.commits[0], base, [work])
            await self._work_log.merges.save(work)
            await self._catch_up(history, base)  # So the next look starts from a base that has this work.

            def mark(draft: Draft) -> None:
                mark_merged(draft)
                if work.reverted_by is not None:
                    transitions.mark_reverted(draft, work.feature_id, work.reverted_by)

            await self._board.write(mark)

    async def look(self) -> None:
        async with self._looking:
            if await self._merge_commits():
                await self._catch_up(*await self._repository.base_to_read())

    async def _merge_commits(self) -> dict[str, str]:
        return {row.id: row.merge_commit for row in (await self._board.read()).features() if row.merge_commit}

    async def _catch_up(self, history: History, base: str) -> None:
        last = await self._work_log.merges.last_base()
        if base in (last, ""):
            return
        own_move, self._own_move = self._own_move, ("", "")
        if (last, base) != own_move and (commits := await self._merge_commits()):
            stored = await self._work_log.merges.all()
            was = [_known(stored.get(feature_id), feature_id, commit) for feature_id, commit in commits.items()]
            works = [it.model_copy(deep=True) for it in was]
            await self._compare(history, last if await history.has(last) else "", base, works)
            for before, after in zip(was, works, strict=True):
                if after != before:
                    await self._record(after, changed=(after.reverted_by is None) != (before.reverted_by is None))
        await self._work_log.merges.set_last_base(base)

    async def _compare(self, history: History, old: str, new: str, works: Sequence[MergedWork]) -> None:
        gained = await _commits(history, new, *([f"^{old}"] if old else ["--grep=^This reverts commit "]))
        if old and not await history.contains(new, old):
            lost = set((await history.git.run("rev-list", old, f"^{new}")).split())
            for work in works:
                if work.reverted_by is None and lost.intersection(work.commits):
                    await _follow_rewrite(history, new, work, lost, gained)
        _read_messages(works, gained)
        if old:
            await _compare_files(history, old, new, [it for it in works if it.reverted_by is None])

    async def _record(self, work: MergedWork, *, changed: bool) -> None:
        """The board comes first, since it is what holds the dependents, and marking it twice does no harm."""
        base, feature_id, commit = self._repository.base_branch, work.feature_id, work.reverted_by
        if changed:
            if commit is None:
                await self._board.write(lambda draft: transitions.mark_restored(draft, feature_id))
                kind, text = "restored", f"Its work is on {base} again."
            else:
                await self._board.write(lambda draft: transitions.mark_reverted(draft, feature_id, commit))
                how = f"was reverted by {commit[:10]}" if commit else f"is no longer on {base}"
                kind, text = "reverted", f"Its merge {how}."
            log.warning("%s: %s", feature_id, text)
            await self._work_log.add_event(feature_id, kind, text)
        await self._work_log.merges.save(work)


def _known(stored: MergedWork | None, feature_id: str, commit: str) -> MergedWork:
    """Of a feature that another team or an earlier version merged, only the commit on the board is known."""
    return stored if stored and stored.commits[0] == commit else MergedWork(feature_id=feature_id, commits=[commit])


async def _commits(history: History, *revisions: str) -> dict[str, str]:
    """Each commit's message, the oldest first."""
    listing = await history.git.run(
        "log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--format=%H %B", *revisions
    )
    return dict(entry.split(" ", 1) for entry in listing.split("\0") if entry)


async def _follow_rewrite(history: History, new: str, work: MergedWork, lost: set[str], gained: dict[str, str]) -> None:
    """The base was reset or rebased. After a rebase, such as `git pull --rebase` makes, the work has other commits."""
    twins = [it for it, message in gained.items() if work.feature_id in texts.features_named_in(message)]
    newest = next(it for it in work.commits if it in lost)
    if twins := twins or list(filter(None, [await merge_commit_of(history, new, newest)])):
        work.commits += twins
    else:
        work.reverted_by = ""


def _read_messages(works: Sequence[MergedWork], gained: dict[str, str]) -> None:
    for commit, message in gained.items():
        named = tuple(_REVERTS.findall(message))
        for work in works:
            if work.reverted_by is None:
                if named and any(it.startswith(named) for it in work.commits):
                    work.reverted_by = commit
            elif work.reverted_by.startswith(named) or (not work.reverted_by and commit in work.commits):
                work.reverted_by, work.commits = None, [*work.commits, commit]


async def _compare_files(history: History, old: str, new: str, works: Sequence[MergedWork]) -> None:
    """A revert by hand names nothing, but leaves every file of the feature as it was before."""
    now = {it.path: it.new_blob for it in await list_changes(history.git, old, new)}
    for work in works:
        if any(now.get(path) == blob for path, blob in work.before.items()):
            listing = await history.git.run("ls-tree", "-z", new, "--", *(f":(literal){it}" for it in work.before))
            blobs = {
                path: fields.split(" ")[2]
                for fields, _, path in (it.partition("\t") for it in listing.split("\0")[:-1])
            }
            if all(blobs.get(path, "") == blob for path, blob in work.before.items()):
                work.reverted_by = new
