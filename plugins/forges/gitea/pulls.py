from collections.abc import Mapping, Sequence
from urllib.parse import quote

from protoagent.sdk import Model

from ..github_style.pulls import DRAFT, GitHubStylePulls
from ..github_style.wire import PullReview, ReviewComment, WirePull, WireRepo
from ..github_style.workflows import GITHUB_FOLDER, workflows_for
from ..hosted.issue_api import CannotTell
from ..hosted.rest import Refusal
from ..hosted.site_api import Behind, ListedRepo, MergeRules, Pull
from ..offers import Merge, MergeHold, MergeMethod, Review
from ..repos.history import History
from .labels import label_ids
from .writers import may_write

GITEA_FOLDER = ".gitea/workflows"

# Gitea counts how far a branch is behind in a queue, which it looks at every 2 s when idle.
PUSH_NOTICED_WITHIN_S = 5


class RepoSettings(Model):
    allow_squash_merge: bool
    allow_merge_commits: bool
    allow_rebase: bool
    has_actions: bool = False


class Branch(Model):
    protected: bool = False
    required_approvals: int = 0
    enable_status_check: bool = False
    status_check_contexts: list[str] | None = None


class GiteaPulls(GitHubStylePulls):
    """Gitea's protection binds admins too, unless a merge asks to be forced, which none here does."""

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

    async def rules(self, base: str) -> MergeRules:
        settings, branch = await self._rest.get(self._path, RepoSettings), await self._branch(base)
        allowed: dict[MergeMethod, bool] = {
            "squash": settings.allow_squash_merge,
            "merge": settings.allow_merge_commits,
            "rebase": settings.allow_rebase,
        }
        required = branch.status_check_contexts if branch.enable_status_check else None
        methods = [method for method, is_on in allowed.items() if is_on]
        return MergeRules(methods, required or (), notices_base_within_s=PUSH_NOTICED_WITHIN_S * branch.protected)

    async def hold(self, pull: Pull, head: str) -> MergeHold | None:
        if (await self._in_full(pull)).draft:
            return DRAFT
        if needed := (await self._branch(pull.base)).required_approvals:
            reviews = await self._reviews(pull.number)
            given = len({it.login for it in reviews if it.state == "APPROVED" and it.official and not it.dismissed})
            if given < needed:
                return MergeHold(kind="needs_person", text=f"It has {given} of the {needed} approvals that it needs.")
        return None

    async def merge(self, pull: Pull, merge: Merge, rules: MergeRules) -> None:
        title, _, message = merge.message.partition("\n")
        fields = {"MergeTitleField": f"{title} (#{pull.number})", "MergeMessageField": message.strip()}
        try:
            await self._rest.write(
                "POST",
                f"{self._path}/pulls/{pull.number}/merge",
                {"head_commit_id": merge.offer.head, "Do": merge.method, **fields},
            )
        except Refusal as refusal:
            if "behind the base" in refusal.said:  # Only an admin is shown that rule.
                raise Behind from None
            raise

    async def repos_of(self, owner: str) -> list[ListedRepo]:
        """A search needs no scope beyond the repositories', as the owner's own list would. It also finds like names."""
        found = await self._rest.pages("/repos/search", WireRepo, under="data", q=f"{owner}/", sort="id")
        return [it.as_listed() for it in found if it.belongs_to(owner)]

    def _as_draft(self, fields: Mapping[str, str]) -> Mapping[str, object]:
        return {**fields, "title": f"WIP: {fields['title']}"}

    async def _branch(self, name: str) -> Branch:
        return await self._rest.get(f"{self._path}/branches/{quote(name)}", Branch)

    async def _workflows(self, pull: Pull, history: History, base: str, head: str) -> list[str]:
        """Gitea reads GitHub's folder only where there is none of its own."""
        if not (await self._rest.get(self._path, RepoSettings)).has_actions:
            return []
        folder = GITEA_FOLDER if await history.git.resolve(f"{base}:{GITEA_FOLDER}") else GITHUB_FOLDER
        return await workflows_for(history, base, head, ((await self._in_full(pull)).head.ref, pull.base), folder)

    async def _threads(self, wire: WirePull, reviews: Sequence[PullReview]) -> list[list[ReviewComment]]:
        """A reply joins the review that it answers."""
        threads: dict[tuple[int, str], list[ReviewComment]] = {}
        for review in (it for it in reviews if it.comments_count):
            path = f"{self._path}/pulls/{wire.number}/reviews/{review.id}/comments"
            for comment in sorted(await self._rest.pages(path, ReviewComment), key=lambda it: it.id):
                threads.setdefault((review.id, comment.place), []).append(comment)
        return list(threads.values())

    async def _unresolved(self, wire: WirePull, threads: Sequence[tuple[ReviewComment, Review]]) -> list[Review]:
        return [objection for first, objection in threads if first.resolver is None]

    async def _may_write(self, login: str) -> bool:
        try:
            return await may_write(self._rest, self._path, login)
        except CannotTell:  # They are in a team that has the repository, and an objection is safer heard than missed.
            return True

    async def _labels(self, names: list[str]) -> list[int]:
        return await label_ids(self._rest, self._path, names)
