from collections.abc import Mapping
from urllib.parse import quote

from ..github_style.pulls import GitHubStylePulls
from ..github_style.wire import PullReview, ReviewComment, WirePull, WireRepo
from ..hosted.site_api import ListedRepo, Pull, Rules
from ..offers import Merge
from .labels import label_ids


class GiteaPulls(GitHubStylePulls):
    async def pulls_from(self, branch: str, base: str) -> list[Pull]:
        # The look-up by branch gives one pull request of perhaps several, and the list cannot filter by branch.
        some = await self._rest.find(f"{self._path}/pulls/{quote(base, safe='')}/{quote(branch)}", WirePull)
        if some is None:
            return []
        if some.state == "open" and not some.from_a_fork:
            return [some.as_pull()]
        pulls = await self._rest.pages(f"{self._path}/pulls", WirePull, state="all", base_branch=base)
        # Once a branch is deleted, only `label` still has its name.
        return [it.as_pull() for it in pulls if (it.head.label, it.base.ref) == (branch, base) and not it.from_a_fork]

    async def merge(self, pull: Pull, merge: Merge, rules: Rules) -> None:
        title, _, message = merge.message.partition("\n")
        fields = {"MergeTitleField": f"{title} (#{pull.number})", "MergeMessageField": message.strip()}
        await self._rest.write(
            "POST",
            f"{self._path}/pulls/{pull.number}/merge",
            {"head_commit_id": merge.offer.head, "Do": merge.method, **fields},
        )

    async def repos_of(self, owner: str) -> list[ListedRepo]:
        """A search needs no scope beyond the repositories', as the owner's own list would. It also finds like names."""
        found = await self._rest.pages("/repos/search", WireRepo, under="data", q=f"{owner}/", sort="id")
        return [it.as_listed() for it in found if it.belongs_to(owner)]

    def _as_draft(self, fields: Mapping[str, str]) -> Mapping[str, object]:
        return {**fields, "title": f"WIP: {fields['title']}"}

    async def _may_steer(self, login: str, review: PullReview) -> bool:
        return review.official

    async def _comments(self, number: int, review: PullReview) -> list[ReviewComment]:
        return await self._rest.pages(f"{self._path}/pulls/{number}/reviews/{review.id}/comments", ReviewComment)

    async def _labels(self, names: list[str]) -> list[int]:
        return await label_ids(self._rest, self._path, names)
