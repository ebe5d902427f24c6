"""The forge of a repository that has none: the branch is the offer, and the local base branch is the truth."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import FileWatch, Git, GitError, Stamp, file_stamp, shorten

from .half_merge import whole_or_undone
from .merged import merge_commit_of
from .offers import Merge, NotYet, Offer

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_MADE_A_COMMIT = re.compile(r"commit|cherry-pick|revert|am:")
_REBASED_ONTO = re.compile(r"(?:rebase|pull).*\(finish\): \S+ onto (\w+)")


class LocalForge:
    kind = "local"

    def __init__(self, git: Git, base_branch: str, git_folder: Path) -> None:
        self.base_branch = base_branch
        self._git = git
        self._git_folder = git_folder
        self._base_ref = f"refs/heads/{base_branch}"
        self._watched = [git_folder / name for name in (self._base_ref, "refs/heads/feat", "packed-refs", "reftable")]
        self._watch = FileWatch(self._watched)
        self._seen: list[Stamp | None] = []

    async def base_commit(self) -> str:
        commit = await self._git.resolve(self._base_ref)
        if commit is None:
            raise NotYet(f"{self._git.folder} has no commit on {self.base_branch}; make one, or set base_branch.")
        return commit

    async def offer(self, branch: str, head: str, title: str, body: str) -> Offer:
        return await self.inspect(branch, head) or Offer(branch=branch, head=head, state="closed")

    async def inspect(self, branch: str, head: str = "", number: int | None = None) -> Offer | None:
        # The branch is read first: if it is merged and then deleted in between, the base shows the merge.
        tip = await self._git.resolve(f"refs/heads/{branch}")
        base = await self.base_commit()
        if tip and tip != head and not await self._holds_work(branch, tip, base):
            tip = None
        for commit in dict.fromkeys(filter(None, (tip, head))):
            if merged := await merge_commit_of(self._git, base, commit):
                return Offer(branch=branch, head=commit, state="merged", merge_commit=merged)
        if tip:
            return Offer(branch=branch, head=tip, state="open")
        return Offer(branch=branch, head=head, state="closed") if head else None

    async def merge(self, merge: Merge) -> Offer:
        if await self._git.resolve(f"refs/heads/{merge.offer.branch}") != merge.offer.head:
            raise NotYet(f"{merge.offer.branch} moved while its merge was being checked.")
        if await self.base_commit() != merge.base:
            raise NotYet(f"{self.base_branch} moved while the merge was being checked.")
        if await asyncio.to_thread(self._base_is_being_rebased):
            raise NotYet(f"A rebase of {self.base_branch} is under way; finish or abort it.")
        if checkout := await self._checkout_of_base():
            await self._advance_checkout(checkout, merge.commit)
        else:
            try:
                await self._git.run("update-ref", "-m", "protoagent: merge", self._base_ref, merge.commit, merge.base)
            except GitError as error:
                raise NotYet(error.detail) from None
        return merge.offer.model_copy(update={"state": "merged", "merge_commit": merge.commit})

    async def withdraw(self, offer: Offer) -> None:
        """A branch has nothing to close."""

    async def wait_for_news(self) -> None:
        while (stamps := [file_stamp(path) for path in self._watched]) == self._seen:
            await self._watch.wait()
        self._seen = stamps

    async def _holds_work(self, branch: str, tip: str, base: str) -> bool:
        """A branch that was only just made from the base is its ancestor too, and must not count as merged."""
        if not await self._git.is_ancestor(tip, base):
            return True
        last_move = await self._git.attempt("log", "--walk-reflogs", "-1", "--format=%gs", f"refs/heads/{branch}", "--")
        if rebased := _REBASED_ONTO.match(last_move.stdout):
            return rebased[1] != tip
        return bool(_MADE_A_COMMIT.match(last_move.stdout))

    def _base_is_being_rebased(self) -> bool:
        """Its checkout looks detached meanwhile, and aborting the rebase would drop a merge made under it."""
        for pattern in ("rebase-*/head-name", "worktrees/*/rebase-*/head-name"):
            for marker in self._git_folder.glob(pattern):
                with suppress(FileNotFoundError):
                    if marker.read_text(errors="replace").strip() == self._base_ref:
                        return True
        return False

    async def _checkout_of_base(self) -> Git | None:
        for worktree in (await self._git.run("worktree", "list", "--porcelain", "-z")).split("\0\0"):
            fields = worktree.split("\0")
            if f"branch {self._base_ref}" in fields:
                return Git(Path(fields[0].removeprefix("worktree ")), self._git.env)
        return None

    async def _advance_checkout(self, checkout: Git, commit: str) -> None:
        for marker in _UNFINISHED:
            if await checkout.resolve(marker):
                raise NotYet(f"A merge or cherry-pick is under way in {checkout.folder}; finish or abort it.")
        async with whole_or_undone(checkout, commit, self._git_folder):
            await self._fast_forward(checkout, commit)

    async def _fast_forward(self, checkout: Git, commit: str) -> None:
        """git itself refuses a fast-forward that would overwrite an edited, untracked or ignored file."""
        result = await checkout.attempt(
            "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit
        )
        if result.status == 0:
            return
        if in_the_way := [line.strip() for line in result.stderr.splitlines() if line.startswith("\t")]:
            raise NotYet(
                f"Merging would overwrite uncommitted edits to {shorten(', '.join(in_the_way), 300)} "
                f"in {checkout.folder}; commit or stash them.",
                code="base_is_dirty",
            )
        raise NotYet(f"git would not advance {checkout.folder}: {shorten(' '.join(result.stderr.split()), 300)}")
