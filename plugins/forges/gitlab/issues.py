"""A project's issues. They are numbered apart from its merge requests."""

from ..hosted.rest import Rest
from ..issues import Issue
from .project import Project
from .wire import Wire, label_names, without_quick_actions


class _WireIssue(Wire):
    iid: int
    title: str
    description: str = ""
    state: str
    web_url: str
    labels: list[str] = []

    def as_issue(self) -> Issue:
        return Issue(
            number=self.iid,
            title=self.title,
            body=self.description,
            state="closed" if self.state == "closed" else "open",
            labels=self.labels,
            url=self.web_url,
        )


class GitLabIssues:
    def __init__(self, rest: Rest, repo: str) -> None:
        self._rest = rest
        self._project = Project(rest, repo)

    async def issues(self) -> list[Issue]:
        listed = await self._rest.pages(await self._path(), _WireIssue, order_by="created_at", sort="asc")
        by_number = {it.iid: it.as_issue() for it in listed}
        return [by_number[number] for number in sorted(by_number)]

    async def create_issue(self, draft: Issue) -> Issue:
        labels = ",".join(label_names(draft.labels))
        fields = {"title": draft.title, "description": without_quick_actions(draft.body), "labels": labels}
        return (await self._rest.create(await self._path(), fields, _WireIssue)).as_issue()

    async def _path(self) -> str:
        return f"{await self._project.path()}/issues"
