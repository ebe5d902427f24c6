"""One repository's API: what GitHub and Gitea have in common, and what each must say its own way."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from protoagent.sdk import PeerError, shorten

from ..issues import MAX_BODY, MAX_TITLE, Issue
from ..offers import Merge, PullOptions, Review
from .rest import Rest
from .wire import Pull, PullReview, ReviewComment, Status, WireIssue, WireRepo

log = logging.getLogger(__name__)

Verdict = Literal["pending", "passed", "failed"]

_STATUS_VERDICTS: dict[str, Verdict] = {"success": "passed", "skipped": "passed", "pending": "pending"}
_ASKS_FOR_CHANGES = ("CHANGES_REQUESTED", "REQUEST_CHANGES")
_DECIDES = (*_ASKS_FOR_CHANGES, "APPROVED", "DISMISSED")


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    said: Sequence[str]


class SiteApi(ABC):
    HEADERS: ClassVar[Mapping[str, str]]
    PAGE_SIZE_KEY: ClassVar[str]

    def __init__(self, rest: Rest, repo: str) -> None:
        self.kind = rest.site.kind
        self._rest = rest
        self._repo = repo
        self._path = f"/repos/{repo}"

    async def pull(self, number: int) -> Pull:
        return await self._rest.get(f"{self._path}/pulls/{number}", Pull)

    async def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool = False) -> Pull:
        fields = {"head": branch, "base": base, "title": shorten(title, MAX_TITLE), "body": shorten(body, MAX_BODY)}
        return await self._rest.create(f"{self._path}/pulls", self._as_draft(fields) if draft else fields, Pull)

    async def decorate(self, number: int, options: PullOptions) -> None:
        """A reviewer whom the site refuses, such as the token's own user, does not hold the offer back."""
        if options.labels:
            labels = await self._labels(options.labels)
            await self._rest.write("POST", f"{self._path}/issues/{number}/labels", {"labels": labels})
        for login in options.reviewers:
            try:
                await self._rest.write(
                    "POST", f"{self._path}/pulls/{number}/requested_reviewers", {"reviewers": [login]}
                )
            except PeerError as error:
                if error.peer_status not in (403, 404, 422):
                    raise
                log.warning("%s was not asked to review %s#%s: %s", login, self._repo, number, error.detail)

    async def close_pull(self, number: int) -> None:
        await self._rest.write("PATCH", f"{self._path}/pulls/{number}", {"state": "closed"})

    async def checks(self, commit: str) -> list[Check]:
        statuses = await self._rest.pages(f"{self._path}/commits/{commit}/statuses", Status)
        latest = {status.context: status for status in sorted(statuses, key=lambda status: status.id)}
        return [
            Check(f"{name}: {it.state}", _STATUS_VERDICTS.get(it.state, "failed"), (it.description, it.target_url))
            for name, it in latest.items()
        ]

    async def requested_changes(self, number: int) -> list[Review]:
        """Each reviewer's last decision counts. A mere comment decides nothing."""
        reviews = await self._rest.pages(f"{self._path}/pulls/{number}/reviews", PullReview)
        latest = {it.user.login: it for it in sorted(reviews, key=lambda it: it.id) if it.user and it.state in _DECIDES}
        standing = []
        for login, review in latest.items():
            if review.state in _ASKS_FOR_CHANGES and not review.dismissed and await self._may_steer(login, review):
                lines = [f"{login} asks for changes:", review.body.strip()]
                for comment in await self._comments(number, review):
                    line = comment.line or comment.original_line
                    lines.append(f"{comment.path}{f':{line}' if line else ''}: {comment.body.strip()}")
                standing.append(Review(id=str(review.id), text="\n".join(filter(None, lines))))
        return standing

    async def issues(self) -> list[Issue]:
        # Each site ignores the other's parameters.
        query = {"state": "all", "type": "issues", "sort": "created", "direction": "asc"}
        listed = await self._rest.pages(f"{self._path}/issues", WireIssue, **query)
        by_number = {it.number: _issue(it) for it in listed if it.pull_request is None}
        return [by_number[number] for number in sorted(by_number)]

    async def create_issue(self, draft: Issue) -> Issue:
        fields = {"title": draft.title, "body": draft.body, "labels": await self._labels(draft.labels)}
        return _issue(await self._rest.create(f"{self._path}/issues", fields, WireIssue))

    @abstractmethod
    async def pulls_from(self, branch: str, base: str) -> list[Pull]:
        """Pull requests from this repository's own `branch` into `base`: at least the open one, or else all."""

    @abstractmethod
    async def merge(self, number: int, merge: Merge) -> None:
        """The site itself refuses if the head is no longer `merge.offer.head`."""

    @abstractmethod
    async def repos_of(self, owner: str) -> list[WireRepo]:
        """All that the token may see of an organisation's or a user's."""

    @abstractmethod
    def _as_draft(self, fields: Mapping[str, str]) -> Mapping[str, object]: ...

    @abstractmethod
    async def _may_steer(self, login: str, review: PullReview) -> bool:
        """Whether the reviewer may write to the repository. Anyone at all can review a public one."""

    @abstractmethod
    async def _comments(self, number: int, review: PullReview) -> list[ReviewComment]: ...

    @abstractmethod
    async def _labels(self, names: list[str]) -> list[str] | list[int]:
        """`names` in the form that creating an issue takes."""


def _issue(wire: WireIssue) -> Issue:
    labels = [label.name for label in wire.labels or []]
    return Issue(
        number=wire.number, title=wire.title, body=wire.body, state=wire.state, labels=labels, url=wire.html_url
    )
