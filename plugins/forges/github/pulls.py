from collections.abc import Mapping
from urllib.parse import quote

from protoagent.sdk import Model

from ..github_style.pulls import GitHubStylePulls
from ..github_style.wire import OrEmpty, PullReview, ReviewComment, WirePull, WireRepo
from ..hosted.site_api import Check, ListedRepo, Pull, Rules
from ..offers import Merge

MAX_ANNOTATIONS = 20


class Output(Model):
    title: OrEmpty = ""
    summary: OrEmpty = ""
    text: OrEmpty = ""
    annotations_count: int = 0


class CheckRun(Model):
    id: int
    name: str
    status: str
    conclusion: OrEmpty = ""
    html_url: OrEmpty = ""
    output: Output


class Annotation(Model):
    path: str
    start_line: int
    message: OrEmpty = ""


class Permission(Model):
    permission: str


class GitHubPulls(GitHubStylePulls):
    async def pulls_from(self, branch: str, base: str) -> list[Pull]:
        head = f"{self._repo.partition('/')[0]}:{branch}"
        pulls = await self._rest.pages(f"{self._path}/pulls", WirePull, head=head, base=base, state="all")
        return [pull.as_pull() for pull in pulls if pull.head.ref == branch and not pull.from_a_fork]

    async def checks(self, pull: Pull, head: str) -> list[Check]:
        """Actions writes check runs, and most other services write statuses."""
        runs = await self._rest.pages(f"{self._path}/commits/{head}/check-runs", CheckRun, under="check_runs")
        return [*await self._statuses(head), *[await self._check(run) for run in runs]]

    async def merge(self, pull: Pull, merge: Merge, rules: Rules) -> None:
        title, _, message = merge.message.partition("\n")
        fields = {"commit_title": f"{title} (#{pull.number})", "commit_message": message.strip()}
        await self._rest.write(
            "PUT",
            f"{self._path}/pulls/{pull.number}/merge",
            {"sha": merge.offer.head, "merge_method": merge.method, **fields},
        )

    async def _check(self, run: CheckRun) -> Check:
        if run.status != "completed":
            return Check(run.name, "pending")
        if run.conclusion in ("success", "neutral", "skipped"):
            return Check(run.name, "passed")
        said = [run.html_url, run.output.title, run.output.summary, run.output.text]
        if run.output.annotations_count:
            notes = await self._rest.pages(f"{self._path}/check-runs/{run.id}/annotations", Annotation)
            said[1:1] = [f"{note.path}:{note.start_line}: {note.message}" for note in notes[:MAX_ANNOTATIONS]]
        return Check(run.name, "failed", run.conclusion, said)

    async def repos_of(self, owner: str) -> list[ListedRepo]:
        """A user's own list has only public repositories; the private ones are in that of the token's user."""
        name = quote(owner, safe="")
        if await self._rest.find(f"/orgs/{name}", Model):
            return [it.as_listed() for it in await self._rest.pages(f"/orgs/{name}/repos", WireRepo)]
        found = await self._rest.pages(f"/users/{name}/repos", WireRepo)
        found += await self._rest.pages("/user/repos", WireRepo, affiliation="owner,collaborator")
        return [it.as_listed() for it in found if it.belongs_to(owner)]

    def _as_draft(self, fields: Mapping[str, str]) -> Mapping[str, object]:
        return {**fields, "draft": True}

    async def _may_steer(self, login: str, review: PullReview) -> bool:
        found = await self._rest.find(f"{self._path}/collaborators/{quote(login, safe='')}/permission", Permission)
        return found is not None and found.permission in ("admin", "write")

    async def _comments(self, number: int, review: PullReview) -> list[ReviewComment]:
        comments = await self._rest.pages(f"{self._path}/pulls/{number}/comments", ReviewComment)
        return [comment for comment in comments if comment.pull_request_review_id == review.id]

    async def _labels(self, names: list[str]) -> list[str]:
        return names
