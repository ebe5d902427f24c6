"""The part of `SiteApi` that is the same on GitHub and Gitea."""

import logging
from abc import abstractmethod
from collections.abc import Mapping

from protoagent.sdk import PeerError, shorten

from ..hosted.rest import Rest
from ..hosted.site_api import Check, Pull, Rules, SiteApi, Verdict
from ..issues import MAX_BODY, MAX_TITLE
from ..offers import Hold, PullOptions, Review
from ..repos.history import History
from .wire import PullReview, ReviewComment, Status, WirePull

log = logging.getLogger(__name__)

_STATUS_VERDICTS: dict[str, Verdict] = {"success": "passed", "skipped": "skipped", "pending": "pending"}
_ASKS_FOR_CHANGES = ("CHANGES_REQUESTED", "REQUEST_CHANGES")
_DECIDES = (*_ASKS_FOR_CHANGES, "APPROVED", "DISMISSED")


class GitHubStylePulls(SiteApi):
    def __init__(self, rest: Rest, repo: str) -> None:
        self._rest = rest
        self._repo = repo
        self._path = f"/repos/{repo}"

    def pull_ref(self, number: int) -> str:
        return f"refs/pull/{number}/head"

    async def pull(self, number: int) -> Pull:
        return (await self._rest.get(f"{self._path}/pulls/{number}", WirePull)).as_pull()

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
        return bool(await self._statuses(base))

    async def rules(self, base: str) -> Rules:
        return Rules()

    async def hold(self, pull: Pull, head: str) -> Hold | None:
        return None

    async def objections(self, pull: Pull) -> list[Review]:
        """Each reviewer's last decision counts. A mere comment decides nothing."""
        reviews = await self._rest.pages(f"{self._path}/pulls/{pull.number}/reviews", PullReview)
        latest = {it.user.login: it for it in sorted(reviews, key=lambda it: it.id) if it.user and it.state in _DECIDES}
        standing = []
        for login, review in latest.items():
            if review.state in _ASKS_FOR_CHANGES and not review.dismissed and await self._may_steer(login, review):
                lines = [f"{login} asks for changes:", review.body.strip()]
                for comment in await self._comments(pull.number, review):
                    line = comment.line or comment.original_line
                    lines.append(f"{comment.path}{f':{line}' if line else ''}: {comment.body.strip()}")
                standing.append(Review(id=str(review.id), text="\n".join(filter(None, lines))))
        return standing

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
    async def _may_steer(self, login: str, review: PullReview) -> bool:
        """Whether the reviewer may write to the repository. Anyone at all can review a public one."""

    @abstractmethod
    async def _comments(self, number: int, review: PullReview) -> list[ReviewComment]: ...

    @abstractmethod
    async def _labels(self, names: list[str]) -> list[str] | list[int]:
        """`names` in the form that the site takes."""
