"""One repository's issues on a site. `HostedTracker` and `IssueInbox` hold the rules."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from protoagent.sdk import Conflict

from ..issues import Issue


@dataclass(frozen=True)
class IssueEvent:
    id: int
    kind: Literal["labelled", "closed"]
    at: datetime
    by: str
    """Empty if the account is gone."""
    label: str = ""


@dataclass(frozen=True)
class Comment:
    id: int
    """A later comment has a higher one."""
    by: str
    body: str


class CannotTell(Conflict):
    """The site does not show what was asked. Its text is a clause, to follow a colon."""

    code = "cannot_tell"


class IssueApi(Protocol):
    """Made from a `Rest` and the repository's path. A site that refuses or cannot be reached raises `PeerError`.

    Every `Issue` that it gives has its `id` and `updated_at`.
    """

    async def issues(self) -> list[Issue]:
        """Every issue, open or closed, oldest first. Pull requests are left out."""

    async def create_issue(self, draft: Issue) -> Issue: ...

    async def issue(self, number: int) -> Issue | None:
        """None for a pull request, and for one that was deleted or moved. A repository that cannot be seen raises."""

    async def labelled(self, label: str) -> list[Issue]:
        """The open issues that have the label, in any letter case. It is polled, so it must be cheap."""

    async def events(self, number: int) -> list[IssueEvent]:
        """Each time that a label was put on it, and that it was closed. Each kind is oldest first."""

    async def as_it_stood(self, issue: Issue, labelling: IssueEvent) -> Issue:
        """`issue`, which was read after the event, with the title and body that it had then.

        Raises `CannotTell` unless that is certain. Sites keep whole seconds, so an edit in the same one is not.
        """

    async def may_write(self, login: str) -> bool:
        """Whether they may push to the repository. Sorting issues is not enough. May raise `CannotTell`."""

    async def comments(self, number: int) -> list[Comment]:
        """Those that people and programs wrote, without the site's own notes."""

    async def add_comment(self, number: int, body: str) -> Comment: ...

    async def edit_comment(self, number: int, comment_id: int, body: str) -> None: ...

    async def delete_comment(self, number: int, comment_id: int) -> None: ...

    async def close_issue(self, number: int) -> None: ...
