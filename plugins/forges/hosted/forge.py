"""Offers as pull requests."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from protoagent.sdk import PeerError

from ..news import News
from ..offers import Merge, MergeHold, NotYet, Offer, PullOptions
from ..repos.merged import merge_commit_of
from ..repos.remote import Remote
from .open_pulls import OpenPulls
from .rest import Refusal, Rest
from .site_api import Behind, Pull, SiteApi

MERGE_PAUSES_S = (0.5, 1, 2)
POLLS_BETWEEN_RULES = 10


class HostedForge:
    makes_merge_commits = True

    def __init__(self, api: SiteApi, rest: Rest, remote: Remote, base_branch: str, news: News, grace_s: float) -> None:
        self.kind = rest.site.kind
        self.base_branch = base_branch
        self._api = api
        self._remote = remote
        self._history = remote.history
        self._news = news
        self._heard = 0
        self._polls = 0
        self._rest = rest
        self._open_pulls = OpenPulls(api, rest, remote, base_branch, grace_s)

    async def base_commit(self) -> str:
        return await self._remote.base_tip(self.base_branch)

    async def fetch_tags(self) -> None:
        await self._remote.fetch_tags()

    async def feature_branches(self, prefixes: Sequence[str]) -> set[str]:
        return await self._remote.feature_branches(prefixes)

    async def offer(self, branch: str, head: str, title: str, body: str, options: PullOptions | None = None) -> Offer:
        pulls = await self._api.pulls_from(branch, self.base_branch)
        pull = _open_one(pulls)
        finished = [] if pull else [await self._read(it, branch) for it in pulls]
        merged = [it for it in finished if it.state == "merged"]
        for offer in merged:
            if await self._history.contains(offer.head, head):
                return offer
        tip = await self._remote.publish(branch, head, self.base_branch, spent={it.head for it in merged})
        # Read again: the push may have come after a merge or a close, which the lease cannot see.
        pull = await self._api.pull(pull.number) if pull else None
        if pull is None or pull.state != "open":
            pull = await self._open_pull(branch, title, body, draft=bool(options and options.draft))
        if options:  # At each offer, since a crash may have come right after the pull request was opened.
            await self._api.decorate(pull.number, options)
        return await self._open_pulls.read(pull, branch, tip)

    async def inspect(self, branch: str, head: str = "", number: int | None = None) -> Offer | None:
        known = await self._read(await self._api.pull(number), branch, head) if number else None
        if known and known.state != "closed":
            return known
        pulls = await self._api.pulls_from(branch, self.base_branch)
        if pull := _open_one(pulls):
            return await self._read(pull, branch, head)
        # A branch name can be used again, so a finished pull request is this work's only if it holds its commit.
        local = None if head else await self._history.git.resolve(f"refs/heads/{branch}")
        for pull in sorted(pulls, key=lambda it: -it.number):
            if (head or local) and pull.number > (number or 0):
                offer = await self._read(pull, branch)
                if offer.head == local or (head and await self._history.contains(offer.head, head)):
                    return offer
        return known

    async def merge(self, merge: Merge) -> Offer:
        self._open_pulls.forget_rules()
        rules, pauses = await self._open_pulls.rules(), list(MERGE_PAUSES_S)
        if rules.methods and merge.method not in rules.methods:  # Each method gives the files that were gated.
            merge = replace(merge, method=rules.methods[0])
        await self._let_site_notice_base(merge, rules.notices_base_within_s)
        while True:
            pull = await self._pull_of(merge.offer)
            now = await self._read(pull, merge.offer.branch)
            if now.state == "merged":
                return now
            await self._check_unchanged(pull, now, merge)
            if now.hold and now.hold.kind != "refused":
                return now
            try:
                await self._api.merge(pull, merge, rules)
            except Behind:
                if await self._history.contains(now.head, merge.base):
                    raise NotYet(f"{self._rest.site.name} has not yet seen that {now.branch} is up to date.") from None
                text = f"Its branch must be up to date with {self.base_branch}."
                return self._held(pull, now, MergeHold(kind="behind", text=text))
            except PeerError as error:
                if (await self._api.pull(pull.number)).state == "merged":
                    continue
                if not (isinstance(error, Refusal) and error.peer_status in (400, 403, 405, 406, 409, 422)):
                    raise
                if error.peer_status != 405 or not pauses or now.hold:
                    text = f"{self._rest.site.name} refuses to merge it: {error.said}."
                    return self._held(pull, now, MergeHold(kind="refused", text=text))
                await asyncio.sleep(pauses.pop(0))  # 405 also means that it is still working out whether it can.
            else:
                return await self._taken(pull.number, now.model_copy(update={"hold": None}))

    async def dequeue(self, offer: Offer) -> None:
        await self._api.dequeue(await self._pull_of(offer))

    async def withdraw(self, offer: Offer) -> None:
        if (pull := await self._pull_of(offer)).state == "open":
            await self._api.close_pull(pull.number)

    async def clear_up(self, offer: Offer) -> None:
        """The site has a setting of its own for deleting merged branches."""

    async def published(self, branch: str) -> str | None:
        return await self._remote.tip(branch)

    async def unpublish(self, branch: str, tip: str) -> None:
        await self._remote.delete(branch, tip)

    async def wait_for_news(self) -> None:
        self._heard = await self._news.wait(self._heard)
        await self._rest.account.wait_for_poll()
        self._polls += 1
        if self._polls % POLLS_BETWEEN_RULES == 0:
            self._open_pulls.forget_rules()

    async def check_access(self) -> str:
        """Raise if the token cannot do what offers need. Gives a remark on what it lacks, or nothing."""
        await self._api.pulls_from(self.base_branch, self.base_branch)
        return await self._api.check_access(self.base_branch, await self._remote.listed_tip(self.base_branch))

    async def _let_site_notice_base(self, merge: Merge, within_s: float) -> None:
        if within_s and not await self._history.contains(merge.offer.head, merge.base):
            await asyncio.sleep(within_s)

    async def _open_pull(self, branch: str, title: str, body: str, *, draft: bool) -> Pull:
        try:
            return await self._api.open_pull(branch, self.base_branch, title, body, draft=draft)
        except PeerError:  # It exists already, or the answer was lost.
            if pull := _open_one(await self._api.pulls_from(branch, self.base_branch)):
                return pull
            raise

    async def _pull_of(self, offer: Offer) -> Pull:
        if offer.number is None:
            raise NotYet(f"{offer.branch} has no pull request yet.")
        return await self._api.pull(offer.number)

    async def _check_unchanged(self, pull: Pull, now: Offer, merge: Merge) -> None:
        """The gate on the merged result takes time, in which anything may have happened."""
        if now.state != "open" or pull.base != self.base_branch:
            raise NotYet(f"{now.url} is no longer an open pull request into {self.base_branch}.")
        if now.head != merge.offer.head:
            raise NotYet(f"{now.branch} moved while its merge was being checked.")
        if now.checks in ("pending", "failed") or now.requested_changes:
            raise NotYet(f"{now.url} has a check that has not passed, a request for changes or a comment.")
        if await self.base_commit() != merge.base:
            raise NotYet(f"{self.base_branch} moved while the merge was being checked.")

    async def _read(self, pull: Pull, branch: str, known_head: str = "") -> Offer:
        """git is asked for any head that is news. The API's lags a push, and Gitea's follows the branch for ever."""
        if pull.state == "open":
            same = pull.head == known_head and await self._history.has(known_head)
            head = known_head if same else await self._remote.tip(branch) or await self._pull_head(pull)
            return await self._open_pulls.read(pull, branch, head or pull.head)
        self._open_pulls.forget(pull.number)
        head = await self._pull_head(pull) or pull.head
        closed = Offer(branch=branch, head=head, state="closed", number=pull.number, url=pull.url)
        return await self._merged(pull, closed) if pull.state == "merged" and pull.base == self.base_branch else closed

    async def _pull_head(self, pull: Pull) -> str | None:
        return await self._remote.pull_head(self._api.pull_ref(pull.number))

    async def _merged(self, pull: Pull, offer: Offer) -> Offer:
        self._open_pulls.forget(pull.number)
        commit = pull.merge_commit or await merge_commit_of(self._history, await self.base_commit(), offer.head) or ""
        await self._remote.forget_pushes(offer.branch)
        return offer.merged_as(commit)

    async def _taken(self, number: int, offer: Offer) -> Offer:
        """The site has taken the request. Only its word that the pull request has merged makes it merged."""
        for pause_s in (0, *MERGE_PAUSES_S):
            await asyncio.sleep(pause_s)
            if (pull := await self._api.pull(number)).state == "merged":
                return await self._merged(pull, offer)
            if (hold := await self._api.hold(pull, offer.head)) and hold.kind == "queued":
                return offer.model_copy(update={"hold": hold})
        text = f"{self._rest.site.name} has taken its merge, and does not show it yet."
        return offer.model_copy(update={"hold": MergeHold(kind="queued", text=text)})

    def _held(self, pull: Pull, offer: Offer, refusal: MergeHold) -> Offer:
        hold = self._open_pulls.note_refusal(pull.number, refusal, self._news.poll_interval_s)
        return offer.model_copy(update={"hold": hold})


def _open_one(pulls: list[Pull]) -> Pull | None:
    return next((pull for pull in pulls if pull.state == "open"), None)
