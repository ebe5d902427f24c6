"""The part of `SiteApi` that is the same on GitHub and Gitea."""

import logging
from abc import abstractmethod
from collections.abc import Mapping, Sequence

from protoagent.sdk import PeerError, shorten

from ..hosted.rest import Rest
from ..hosted.site_api import Check, Pull, SiteApi, Verdict
from ..issues import MAX_BODY, MAX_TITLE
from ..offers import MergeHold, PullOptions, Review
from ..repos.history import History
from .objections import Discussion, Objections
from .wire import FullPull, PullReview, Remark, ReviewComment, Status, WirePull

log = logging.getLogger(__name__)

_STATUS_VERDICTS: dict[str, Verdict] = {"success": "passed", "skipped": "skipped", "pending": "pending"}
BASE_COMMITS_READ = 3
"""CI may not have reported on the base's newest commits yet."""
DRAFT = MergeHold(kind="needs_person", text="It is a draft; mark it as ready on the forge.")


class GitHubStylePulls(SiteApi):
    def __init__(self, rest: Rest, repo: str) -> None:
        self._rest = rest
        self._repo = repo

    @property
    def _path(self) -> str:
        return f"/repos/{self._repo}"

    def pull_ref(self, number: int) -> str:
        return f"refs/pull/{number}/head"

    async def pull(self, number: int) -> Pull:
        wire = await self._read(number)
        return FullPull(**vars(wire.as_pull()), wire=wire)

    async def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull:
        fields = {"head": branch, "base": base, "title": shorten(title, MAX_TITLE), "body": shorten(body, MAX_BODY)}
        made = await self._rest.create(f"{self._path}/pulls", self._as_draft(fields) if draft else fields, WirePull)
        return made.as_pull()

    async def decorate(self, number: int, options: PullOptions) -> None:
        if options.labels:
            labels = await self._labels(options.labels)
            await self._rest.write("POST", f"{self._path}/issues/{number}/labels", {"labels": labels})
        for login in options.reviewers:
            team = login.partition("/")[2]
            asked = {"team_reviewers": [team]} if team else {"reviewers": [login]}
            try:
                await self._rest.write("POST", f"{self._path}/pulls/{number}/requested_reviewers", asked)
            except PeerError as error:
                if error.peer_status not in (403, 404, 422):
                    raise
                log.warning("%s was not asked to review %s#%s: %s", login, self._repo, number, error.detail)

    async def close_pull(self, number: int) -> None:
        await self._rest.write("PATCH", f"{self._path}/pulls/{number}", {"state": "closed"})

    async def checks(self, pull: Pull, head: str) -> list[Check]:
        return await self._statuses(head)

    async def expects_checks(self, pull: Pull, history: History, base: str, head: str) -> bool:
        if await self._workflows(pull, history, base, head):
            return True
        for commit in (await history.git.run("rev-list", "--first-parent", f"-{BASE_COMMITS_READ}", base)).split():
            if await self._was_checked(commit):
                return True
        return False

    async def objections(self, pull: Pull) -> list[Review]:
        wire = await self._in_full(pull)
        reviews = [it for it in await self._reviews(pull.number) if it.state != "PENDING"]
        path = f"{self._path}/issues/{pull.number}/comments"
        comments = await self._rest.pages(path, Remark) if wire.comments else []
        discussion = Discussion(reviews, await self._threads(wire, reviews), comments)
        found = Objections(discussion, [it for it in sorted(discussion.people) if await self._may_write(it)])
        return [*found.requests(), *await self._unresolved(wire, list(found.threads())), *found.comments()]

    async def check_access(self, base: str, commit: str) -> str:
        await self._statuses(commit)
        return await super().check_access(base, commit)

    async def _read(self, number: int) -> WirePull:
        return await self._rest.get(f"{self._path}/pulls/{number}", WirePull)

    async def _in_full(self, pull: Pull) -> WirePull:
        return pull.wire if isinstance(pull, FullPull) else await self._read(pull.number)

    async def _reviews(self, number: int) -> list[PullReview]:
        reviews = await self._rest.pages(f"{self._path}/pulls/{number}/reviews", PullReview)
        return sorted(reviews, key=lambda it: (it.at, it.id))

    async def _was_checked(self, commit: str) -> bool:
        return bool(await self._statuses(commit))

    async def _statuses(self, commit: str) -> list[Check]:
        statuses = await self._rest.pages(f"{self._path}/commits/{commit}/statuses", Status)
        latest = {status.context: status for status in sorted(statuses, key=lambda status: status.id)}
        return [
            Check(name, _STATUS_VERDICTS.get(it.state, "failed"), it.state, (it.description, it.target_url))
            for name, it in latest.items()
        ]

    @abstractmethod
    def _as_draft(self, fields: Mapping[str, str]) -> Mapping[str, object]: ...

    @abstractmethod
    async def _workflows(self, pull: Pull, history: History, base: str, head: str) -> list[str]:
        """The base's workflows that the site would run on this change."""

    @abstractmethod
    async def _threads(self, wire: WirePull, reviews: Sequence[PullReview]) -> list[list[ReviewComment]]: ...

    @abstractmethod
    async def _unresolved(self, wire: WirePull, threads: Sequence[tuple[ReviewComment, Review]]) -> list[Review]: ...

    @abstractmethod
    async def _may_write(self, login: str) -> bool: ...

    @abstractmethod
    async def _labels(self, names: list[str]) -> list[str] | list[int]:
        """`names` in the form that the site takes."""
