from collections.abc import Sequence

from ..offers import Merge, NotYet, Offer, PullOptions
from ..repos.checkout import Checkout
from ..repos.history import History
from ..repos.merged import branch_as_offer, merged_offer


class LocalForge:
    kind = "local"
    makes_merge_commits = False

    def __init__(self, history: History, checkout: Checkout, base_branch: str) -> None:
        self.base_branch = base_branch
        self._history = history
        self._checkout = checkout

    async def base_commit(self) -> str:
        if commit := await self._checkout.tip(self.base_branch):
            return commit
        raise NotYet(f"{self._checkout.git.folder} has no commit on {self.base_branch}; make one, or set base_branch.")

    async def fetch_tags(self) -> None:
        await self._checkout.take_tags()

    async def feature_branches(self, prefixes: Sequence[str]) -> set[str]:
        return {it for it in await self._checkout.feature_branches() if it.startswith(tuple(prefixes))}

    async def offer(self, branch: str, head: str, title: str, body: str, options: PullOptions | None = None) -> Offer:
        if merged := await merged_offer(self._history, branch, await self.base_commit(), head):
            return merged
        return Offer(branch=branch, head=await self._checkout.put_up(branch, head), state="open")

    async def inspect(self, branch: str, head: str = "", number: int | None = None) -> Offer | None:
        # The branch is read first: if it is merged and then deleted in between, the base shows the merge.
        tip = await self._checkout.tip(branch)
        if tip and tip != head:
            tip = await self._checkout.work_on(branch)
        return await branch_as_offer(self._history, branch, await self.base_commit(), tip, head)

    async def merge(self, merge: Merge) -> Offer:
        if await self._checkout.tip(merge.offer.branch) != merge.offer.head:
            raise NotYet(f"{merge.offer.branch} moved while its merge was being checked.")
        await self._checkout.move(self.base_branch, merge.commit, merge.base)
        return merge.offer.merged_as(merge.commit)

    async def dequeue(self, offer: Offer) -> None:
        """There is no queue."""

    async def withdraw(self, offer: Offer) -> None:
        """A branch has nothing to close."""

    async def clear_up(self, offer: Offer) -> None:
        """The branch is in the user's checkout, which is cleared up in the same way for every forge."""

    async def published(self, branch: str) -> str | None:
        return None

    async def unpublish(self, branch: str, tip: str) -> None:
        """Its branches are all in the user's checkout."""

    async def wait_for_news(self) -> None:
        await self._checkout.wait_for_change()
