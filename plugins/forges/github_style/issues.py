from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from pydantic import AwareDatetime

from protoagent.sdk import Model, PeerError

from ..hosted.issue_api import Comment, IssueEvent
from ..hosted.rest import Rest
from ..issues import Issue
from .wire import Label, OrEmpty, User


class WireIssue(Model):
    id: int
    number: int
    title: str
    body: OrEmpty = ""
    state: Literal["open", "closed"]
    html_url: str
    created_at: AwareDatetime
    updated_at: AwareDatetime
    labels: list[Label] | None = None
    pull_request: object = None

    def as_issue(self) -> Issue:
        return Issue(
            id=f"{self.id}-{self.created_at.timestamp():.0f}",
            number=self.number,
            title=self.title,
            body=self.body,
            state=self.state,
            labels=[label.name for label in self.labels or []],
            url=self.html_url,
            updated_at=self.updated_at,
        )


class WireComment(Model):
    id: int
    user: User | None = None
    body: OrEmpty = ""

    def as_comment(self) -> Comment:
        return Comment(self.id, self.user.login if self.user else "", self.body)


@dataclass(frozen=True)
class Renaming:
    id: int
    """In one sequence with those of the other events."""
    old_title: str


class GitHubStyleIssues(ABC):
    LIST_QUERY: ClassVar[Mapping[str, str]]

    def __init__(self, rest: Rest, repo: str) -> None:
        self._rest = rest
        self._repo = repo
        self._path = f"/repos/{repo}"

    async def issues(self) -> list[Issue]:
        return await self._list(state="all")

    async def create_issue(self, draft: Issue) -> Issue:
        fields = {"title": draft.title, "body": draft.body, "labels": await self._labels(draft.labels)}
        return (await self._rest.create(f"{self._path}/issues", fields, WireIssue)).as_issue()

    async def issue(self, number: int) -> Issue | None:
        try:
            found = await self._rest.get(f"{self._path}/issues/{number}", WireIssue)
        except PeerError as error:
            if error.peer_status not in (404, 410):
                raise
            await self._rest.get(self._path, Model)  # A repository that the token may not see answers 404 too.
            return None
        # One that was moved to another repository answers from there, under its new number.
        return found.as_issue() if found.pull_request is None and found.number == number else None

    async def labelled(self, label: str) -> list[Issue]:
        return [it for it in await self._list(state="open", labels=label) if it.has_label(label)]

    async def events(self, number: int) -> list[IssueEvent]:
        return sorted((it for it in await self._history(number) if isinstance(it, IssueEvent)), key=lambda it: it.id)

    async def as_it_stood(self, issue: Issue, labelling: IssueEvent) -> Issue:
        later = [it for it in await self._history(issue.number) if isinstance(it, Renaming) and it.id > labelling.id]
        title = min(later, key=lambda it: it.id).old_title if later else issue.title
        return issue.model_copy(update={"title": title, "body": await self._body_at(issue, labelling)})

    async def comments(self, number: int) -> list[Comment]:
        return [it.as_comment() for it in await self._rest.pages(f"{self._path}/issues/{number}/comments", WireComment)]

    async def add_comment(self, number: int, body: str) -> Comment:
        path = f"{self._path}/issues/{number}/comments"
        return (await self._rest.create(path, {"body": body}, WireComment)).as_comment()

    async def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        await self._rest.write("PATCH", f"{self._path}/issues/comments/{comment_id}", {"body": body})

    async def delete_comment(self, number: int, comment_id: int) -> None:
        await self._rest.write("DELETE", f"{self._path}/issues/comments/{comment_id}")

    async def close_issue(self, number: int) -> None:
        await self._rest.write("PATCH", f"{self._path}/issues/{number}", {"state": "closed"})

    async def _list(self, **query: str) -> list[Issue]:
        listed = await self._rest.pages(f"{self._path}/issues", WireIssue, **query, **self.LIST_QUERY)
        by_number = {it.number: it.as_issue() for it in listed if it.pull_request is None}
        return [by_number[number] for number in sorted(by_number)]

    @abstractmethod
    async def may_write(self, login: str) -> bool: ...

    @abstractmethod
    async def _history(self, number: int) -> Sequence[IssueEvent | Renaming]: ...

    @abstractmethod
    async def _body_at(self, issue: Issue, labelling: IssueEvent) -> str:
        """Raises `CannotTell`."""

    @abstractmethod
    async def _labels(self, names: list[str]) -> list[str] | list[int]:
        """`names` in the form that creating an issue takes."""
