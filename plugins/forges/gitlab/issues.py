"""A project's issues. They are numbered apart from its merge requests."""

import re

from pydantic import AwareDatetime, Field

from ..hosted.issue_api import CannotTell, Comment, IssueApi, IssueEvent
from ..hosted.rest import Rest
from ..issues import Issue
from .project import Project
from .wire import User, Wire, label_names, without_quick_actions

# An edit that also ticks a box is noted as the tick alone, so a tick counts as an edit.
_NOTES_AN_EDIT = re.compile(r"(<p>)?(changed (the )?(title|description)|marked the (checklist item|task))")


class _WireIssue(Wire):
    id: int
    iid: int
    title: str
    description: str = ""
    state: str
    web_url: str
    labels: list[str] = []
    created_at: AwareDatetime
    updated_at: AwareDatetime
    moved_to_id: int | None = None

    def as_issue(self) -> Issue:
        return Issue(
            id=f"{self.id}-{self.created_at.timestamp():.0f}",
            number=self.iid,
            title=self.title,
            body=self.description,
            state="closed" if self.state == "closed" else "open",
            labels=self.labels,
            url=self.web_url,
            updated_at=self.updated_at,
        )


class _Label(Wire):
    name: str = ""


class _Event(Wire):
    """Of a label, which has an `action`, or of the issue's `state`."""

    id: int
    created_at: AwareDatetime
    user: User | None = None
    action: str = ""
    label: _Label = Field(default_factory=_Label)
    state: str = ""

    def as_event(self) -> IssueEvent:
        by = self.user.username if self.user else ""
        return IssueEvent(self.id, "labelled" if self.action else "closed", self.created_at, by, self.label.name)


class _Note(Wire):
    id: int
    body: str = ""
    author: User
    system: bool = False
    created_at: AwareDatetime

    def as_comment(self) -> Comment:
        return Comment(self.id, self.author.username, self.body)


class GitLabIssues(IssueApi):
    def __init__(self, rest: Rest, repo: str) -> None:
        self._rest = rest
        self._project = Project(rest, repo)

    async def issues(self) -> list[Issue]:
        return await self._list()

    async def create_issue(self, draft: Issue) -> Issue:
        labels = ",".join(label_names(draft.labels))
        fields = {"title": draft.title, "description": without_quick_actions(draft.body), "labels": labels}
        return (await self._rest.create(f"{await self._project.path()}/issues", fields, _WireIssue)).as_issue()

    async def issue(self, number: int) -> Issue | None:
        if (found := await self._rest.find(await self._path(number), _WireIssue)) is None:
            await self._project.read_settings()  # A project that the token may not see answers 404 too.
        return found.as_issue() if found and found.moved_to_id is None else None

    async def labelled(self, label: str) -> list[Issue]:
        """GitLab filters by a label's exact spelling, and reads `None` and `Any` as no label and any label."""
        similar = await self._rest.pages(f"{await self._project.path()}/labels", _Label, search=label)
        spellings = {it.name for it in similar if it.name.casefold() == label.casefold()}
        found = {it.number: it for name in spellings for it in await self._list(state="opened", labels=name)}
        return [it for it in found.values() if it.has_label(label)]

    async def events(self, number: int) -> list[IssueEvent]:
        labels = await self._rest.pages(f"{await self._path(number)}/resource_label_events", _Event)
        states = await self._rest.pages(f"{await self._path(number)}/resource_state_events", _Event)
        wanted = [it for it in (*labels, *states) if it.action == "add" or it.state == "closed"]
        return [it.as_event() for it in sorted(wanted, key=lambda it: it.id)]

    async def as_it_stood(self, issue: Issue, labelling: IssueEvent) -> Issue:
        """GitLab's API has no old texts, but there is a note of each edit."""
        edits = [it for it in await self._notes(issue.number) if it.system and _NOTES_AN_EDIT.match(it.body)]
        if any(it.created_at >= labelling.at for it in edits):
            raise CannotTell("it was edited after it was labelled, and GitLab does not show what it said then")
        return issue

    async def may_write(self, login: str) -> bool:
        user = await self._project.user_named(login)
        return user is not None and await self._project.may_write(user)

    async def comments(self, number: int) -> list[Comment]:
        return [it.as_comment() for it in await self._notes(number) if not it.system]

    async def add_comment(self, number: int, body: str) -> Comment:
        path = f"{await self._path(number)}/notes"
        return (await self._rest.create(path, {"body": without_quick_actions(body)}, _Note)).as_comment()

    async def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        path = f"{await self._path(number)}/notes/{comment_id}"
        await self._rest.write("PUT", path, {"body": without_quick_actions(body)})

    async def delete_comment(self, number: int, comment_id: int) -> None:
        await self._rest.write("DELETE", f"{await self._path(number)}/notes/{comment_id}")

    async def close_issue(self, number: int) -> None:
        await self._rest.write("PUT", await self._path(number), {"state_event": "close"})

    async def _list(self, **query: str) -> list[Issue]:
        path = f"{await self._project.path()}/issues"
        listed = await self._rest.pages(path, _WireIssue, order_by="created_at", sort="asc", **query)
        by_number = {it.iid: it.as_issue() for it in listed}
        return [by_number[number] for number in sorted(by_number)]

    async def _notes(self, number: int) -> list[_Note]:
        return await self._rest.pages(f"{await self._path(number)}/notes", _Note, order_by="created_at", sort="asc")

    async def _path(self, number: int) -> str:
        return f"{await self._project.path()}/issues/{number}"
