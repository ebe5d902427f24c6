import asyncio
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from protoagent.sdk import Model, PeerError

from ..github_style.pulls import DRAFT, GitHubStylePulls
from ..github_style.wire import PullReview, ReviewComment, WirePull, WireRepo
from ..github_style.workflows import GITHUB_FOLDER, workflows_for
from ..hosted.rest import Rest
from ..hosted.site_api import Check, ListedRepo, MergeRules, Pull
from ..offers import Merge, MergeHold, Review
from ..repos.history import History
from . import graphql
from .checks import CheckReader
from .rules import Branch, RepoSettings, Rule, rules_from
from .writers import may_write

WORKING_OUT_PAUSES_S = (0.2, 1, 2)
_WORKING_OUT = MergeHold(kind="waiting", text="GitHub is still working out whether it can merge.")
_UNSEEN_CHECK = MergeHold(kind="needs_person", text="A check that the token may not read has not passed.")
_HOLDS = {
    "clean": None,
    "has_hooks": None,
    "unstable": None,
    "draft": DRAFT,
    "behind": MergeHold(kind="behind", text="GitHub wants its branch up to date with the base."),
    "dirty": MergeHold(kind="waiting", text="GitHub finds that it conflicts with the base."),
    "blocked": MergeHold(kind="needs_person", text="GitHub's rules for the base block it, as for want of an approval."),
}


class GitHubPulls(GitHubStylePulls):
    def __init__(self, rest: Rest, repo: str) -> None:
        super().__init__(rest, repo)
        self._checks = CheckReader(rest)
        self._may_have_queue = True

    async def pulls_from(self, branch: str, base: str) -> list[Pull]:
        await self._settings()
        head = f"{self._repo.partition('/')[0]}:{branch}"
        pulls = await self._rest.pages(f"{self._path}/pulls", WirePull, head=head, base=base, state="all")
        return [pull.as_pull() for pull in pulls if pull.head.ref == branch and not pull.from_a_fork]

    async def checks(self, pull: Pull, head: str) -> list[Check]:
        """Actions writes check runs, and most other services write statuses."""
        return [*await self._statuses(head), *await self._checks.read(self._path, head)]

    async def expected_workflows(self, pull: Pull, history: History, base: str, head: str) -> list[str]:
        workflows = await self._workflows(pull, history, base, head)
        return workflows if self._checks.sees_actions else []

    async def rules(self, base: str) -> MergeRules:
        self._checks.ask_again()
        settings, name = await self._settings(), quote(base)
        branch = await self._rest.get(f"{self._path}/branches/{name}", Branch)
        rules = rules_from(settings, branch, await self._rulesets(name))
        self._may_have_queue = rules.queue or branch.protected  # Classic protection does not show its queue.
        return rules

    def sees_every_check(self) -> bool:
        return self._checks.sees_checks

    async def hold(self, pull: Pull, head: str) -> MergeHold | None:
        """Protection may spare the token's owner, but `mergeable_state` says what it asks of everyone."""
        wire = await self._in_full(pull)
        if wire.draft:
            return DRAFT
        if self._may_have_queue:
            queue = await graphql.queue_of(self._rest, wire.node_id)
            self._may_have_queue = queue.is_used
            if queue.has_it:
                return MergeHold(kind="queued", text="It is in the merge queue.")
        for pause_s in WORKING_OUT_PAUSES_S:
            if wire.state != "open" or (wire.mergeable_state in _HOLDS and wire.head.sha == head):
                break
            await asyncio.sleep(pause_s)
            wire = await self._read(pull.number)
        if wire.head.sha != head:
            return _WORKING_OUT
        if wire.mergeable_state == "unstable" and not self._checks.sees_checks:
            return _UNSEEN_CHECK
        return _HOLDS.get(wire.mergeable_state, _WORKING_OUT)

    async def merge(self, pull: Pull, merge: Merge, rules: MergeRules) -> None:
        node_id = (await self._in_full(pull)).node_id
        if self._may_have_queue and (await graphql.queue_of(self._rest, node_id)).is_used:
            await graphql.enqueue(self._rest, node_id, merge.offer.head)
            return
        title, _, message = merge.message.partition("\n")
        fields = {"commit_title": f"{title} (#{pull.number})", "commit_message": message.strip()}
        await self._rest.write(
            "PUT",
            f"{self._path}/pulls/{pull.number}/merge",
            {"sha": merge.offer.head, "merge_method": merge.method, **fields},
        )

    async def dequeue(self, pull: Pull) -> None:
        node_id = (await self._in_full(pull)).node_id
        if (await graphql.queue_of(self._rest, node_id)).has_it:
            await graphql.dequeue(self._rest, node_id)

    async def check_access(self, base: str, commit: str) -> str:
        await super().check_access(base, commit)
        await self._checks.read(self._path, commit)
        await self._checks.disabled_workflows(self._path)
        if not self._checks.sees_checks:
            return "It may not read checks, so CI is read through Actions and statuses."
        return "" if self._checks.sees_actions else "It may not read Actions, so no job's log reaches the coder."

    async def repos_of(self, owner: str) -> list[ListedRepo]:
        """A user's own list has only public repositories; the private ones are in that of the token's user."""
        name = quote(owner, safe="")
        if await self._rest.find(f"/orgs/{name}", Model):
            return [it.as_listed() for it in await self._rest.pages(f"/orgs/{name}/repos", WireRepo)]
        found = await self._rest.pages(f"/users/{name}/repos", WireRepo)
        found += await self._rest.pages("/user/repos", WireRepo, affiliation="owner,collaborator")
        return [it.as_listed() for it in found if it.belongs_to(owner)]

    async def _settings(self) -> RepoSettings:
        """A repository that has moved is asked for under its new name from here on."""
        settings = await self._rest.get(self._path, RepoSettings)
        self._repo = settings.full_name
        return settings

    async def _rulesets(self, branch: str) -> list[Rule]:
        try:
            return await self._rest.pages(f"{self._path}/rules/branches/{branch}", Rule)
        except PeerError as error:
            if error.peer_status in (403, 404):  # A free plan's private repository has none, nor has an old server.
                return []
            raise

    async def _workflows(self, pull: Pull, history: History, base: str, head: str) -> list[str]:
        branches = (await self._in_full(pull)).head.ref, pull.base
        found = await workflows_for(history, base, head, branches, GITHUB_FOLDER)
        return sorted(set(found) - await self._checks.disabled_workflows(self._path)) if found else []

    async def _was_checked(self, commit: str) -> bool:
        """Runs of Actions on the base may be of workflows that no pull request starts."""
        return await super()._was_checked(commit) or await self._checks.has_runs_of_other_apps(self._path, commit)

    async def _threads(self, wire: WirePull, reviews: Sequence[PullReview]) -> list[list[ReviewComment]]:
        threads: dict[int, list[ReviewComment]] = {}
        path, submitted = f"{self._path}/pulls/{wire.number}/comments", {None, *(it.id for it in reviews)}
        # A request for changes is told to the coder only once, and may be newer than the pull request's count.
        may_have_some = wire.review_comments or any(it.state == "CHANGES_REQUESTED" for it in reviews)
        for comment in await self._rest.pages(path, ReviewComment) if may_have_some else ():
            if comment.review_id in submitted:
                threads.setdefault(comment.in_reply_to_id or comment.id, []).append(comment)
        return list(threads.values())

    async def _unresolved(self, wire: WirePull, threads: Sequence[tuple[ReviewComment, Review]]) -> list[Review]:
        resolved = await graphql.resolved_threads(self._rest, wire.node_id) if threads else set()
        return [objection for first, objection in threads if first.node_id not in resolved]

    async def _may_write(self, login: str) -> bool:
        return await may_write(self._rest, self._path, login)

    def _as_draft(self, fields: Mapping[str, str]) -> Mapping[str, object]:
        return {**fields, "draft": True}

    async def _labels(self, names: list[str]) -> list[str]:
        return names
