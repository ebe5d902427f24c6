from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Literal

from protoagent.sdk import Model

from ..hosted.rest import Rest
from ..issues import Issue
from .wire import Label, OrEmpty


class WireIssue(Model):
    number: int
    title: str
    body: OrEmpty = ""
    state: Literal["open", "closed"]
    html_url: str
    labels: list[Label] | None = None
    pull_request: object = None

    def as_issue(self) -> Issue:
        labels = [label.name for label in self.labels or []]
        return Issue(
            number=self.number, title=self.title, body=self.body, state=self.state, labels=labels, url=self.html_url
        )


class GitHubStyleIssues(ABC):
    LIST_QUERY: ClassVar[Mapping[str, str]]

    def __init__(self, rest: Rest, repo: str) -> None:
        self._rest = rest
        self._path = f"/repos/{repo}"

    async def issues(self) -> list[Issue]:
        listed = await self._rest.pages(f"{self._path}/issues", WireIssue, state="all", **self.LIST_QUERY)
        by_number = {it.number: it.as_issue() for it in listed if it.pull_request is None}
        return [by_number[number] for number in sorted(by_number)]

    async def create_issue(self, draft: Issue) -> Issue:
        fields = {"title": draft.title, "body": draft.body, "labels": await self._labels(draft.labels)}
        return (await self._rest.create(f"{self._path}/issues", fields, WireIssue)).as_issue()

    @abstractmethod
    async def _labels(self, names: list[str]) -> list[str] | list[int]:
        """`names` in the form that creating an issue takes."""
