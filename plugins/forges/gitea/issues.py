import re
from collections.abc import Sequence
from datetime import datetime

from pydantic import AwareDatetime, RootModel

from protoagent.sdk import Model, PeerError

from ..github_style.issues import GitHubStyleIssues, Renaming
from ..github_style.wire import Label, OrEmpty, User
from ..hosted.issue_api import CannotTell, IssueEvent
from ..issues import Issue
from .labels import label_ids
from .writers import may_write, teams_of

_EDITED_AT = re.compile(r'<relative-time [^<>]*datetime="(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d))"')


class Event(Model):
    id: int
    type: str
    created_at: AwareDatetime
    user: User | None = None
    body: OrEmpty = ""
    """For a label, "1" where it was put on."""
    label: Label | None = None
    old_title: OrEmpty = ""


class Edit(Model):
    name: str
    """HTML, which holds the time."""


class Edits(Model):
    results: list[Edit] | None


class GiteaIssues(GitHubStyleIssues):
    LIST_QUERY = {"type": "issues"}

    async def labelled(self, label: str) -> list[Issue]:
        """Asked for a label that it does not know in just that spelling, Gitea lists every issue."""
        known = await self._rest.pages(f"{self._path}/labels", Label)
        if name := next((it.name for it in known if it.name.casefold() == label.casefold()), ""):
            return await super().labelled(name)
        # It may be one of the organisation's, by which Gitea cannot filter, so every open issue is listed.
        return [] if await teams_of(self._rest, self._path) is None else await super().labelled(label)

    async def may_write(self, login: str) -> bool:
        return await may_write(self._rest, self._path, login)

    async def _history(self, number: int) -> Sequence[IssueEvent | Renaming]:
        found: list[IssueEvent | Renaming] = []
        for it in await self._timeline(number):
            by = it.user.login if it.user else ""
            if it.type == "change_title":
                found.append(Renaming(it.id, it.old_title))
            elif it.type == "close":
                found.append(IssueEvent(it.id, "closed", it.created_at, by))
            elif it.type == "label" and it.body == "1" and it.label:
                found.append(IssueEvent(it.id, "labelled", it.created_at, by, it.label.name))
        return found

    async def _timeline(self, number: int) -> list[Event]:
        """Its pages have no link and no true count. With no page named, it comes whole."""
        path = f"{self._path}/issues/{number}/timeline"
        return (await self._rest.get(path, RootModel[list[Event] | None])).root or []

    async def _body_at(self, issue: Issue, labelling: IssueEvent) -> str:
        edits = await self._edits(issue.number)
        if edits is None and (issue.updated_at is None or issue.updated_at > labelling.at):
            raise CannotTell(
                "it has changed since it was labelled, and Gitea does not show whether that was an edit of its text"
            )
        if edits and max(edits) >= labelling.at:
            raise CannotTell("it was edited as or after it was labelled, and Gitea does not give the text that it had")
        return issue.body

    async def _edits(self, number: int) -> list[datetime] | None:
        """When its body was written. The API does not say; the web page does, but takes no token. None if hidden."""
        try:
            path = f"/{self._repo}/issues/{number}/content-history/list?comment_id=0"
            edits = (await self._rest.get_from_web(path, Edits)).results or []
        except PeerError as error:
            if error.code in ("timeout", "unreachable") or (error.peer_status or 0) >= 500:
                raise
            return None
        times = [found[1] for it in edits if (found := _EDITED_AT.search(it.name))]
        return list(map(datetime.fromisoformat, times)) if len(times) == len(edits) else None

    async def _labels(self, names: list[str]) -> list[int]:
        return await label_ids(self._rest, self._path, names)
