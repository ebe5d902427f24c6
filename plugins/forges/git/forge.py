from collections.abc import Sequence

from ..news import News
from ..offers import Merge, NotYet, Offer, PullOptions
from ..repos.merged import branch_as_offer, merged_offer
from ..repos.remote import Remote


class GitForge:
    kind = "git"
    makes_merge_commits = False

    def __init__(self, remote: Remote, base_branch: str, news: News) -> None:
        self.base_branch = base_branch
        self._remote = remote
        self._history = remote.history
        self._news = news
        self._heard = 0

    async def base_commit(self) -> str:
        return await self._remote.base_tip(self.base_branch)

    async def fetch_tags(self) -> None:
        await self._remote.fetch_tags()

    async def feature_branches(self, prefixes: Sequence[str]) -> set[str]:
        return await self._remote.feature_branches(prefixes)

    async def offer(self, branch: str, head: str, title: str, body: str, options: PullOptions | None = None) -> Offer:
        tip, base = await self._remote.tip(branch), await self.base_commit()
        if merged := await merged_offer(self._history, branch, base, head):
            return merged
        spent = [tip] if tip and await merged_offer(self._history, branch, base, tip) else []
        tip = await self._remote.publish(branch, head, self.base_branch, spent)
        return Offer(branch=branch, head=tip, state="open")

    async def inspect(self, branch: str, head: str = "", number: int | None = None) -> Offer | None:
        # The branch is read first: if it is merged and then deleted in between, the base shows the merge.
        tip, base = await self._remote.tip(branch), await self.base_commit()
        if tip and await self._history.contains(base, tip) and not await self._history.contains(tip, head):
            tip = None  # A remote has no reflog to tell a fast-forward from a branch that was only just made.
        return await branch_as_offer(self._history, branch, base, tip, head)

    async def merge(self, merge: Merge) -> Offer:
        if await self._remote.tip(merge.offer.branch) != merge.offer.head:
            raise NotYet(f"{merge.offer.branch} moved while its merge was being checked.")
        await self._remote.push(self.base_branch, merge.commit, expected=merge.base)
        return merge.offer.merged_as(merge.commit)

    async def dequeue(self, offer: Offer) -> None:
        """There is no queue."""

    async def withdraw(self, offer: Offer) -> None:
        """A branch has nothing to close."""

    async def clear_up(self, offer: Offer) -> None:
        await self._remote.delete(offer.branch, offer.head)

    async def published(self, branch: str) -> str | None:
        return await self._remote.tip(branch)

    async def unpublish(self, branch: str, tip: str) -> None:
        await self._remote.delete(branch, tip)

    async def wait_for_news(self) -> None:
        self._heard = await self._news.wait(self._heard)
