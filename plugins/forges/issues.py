"""The interface to a repository's issues, and the tracker of a repository that has no forge."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Protocol

from protoagent.sdk import BadInput, Document, JsonFile, Model, omitted_if_empty, one_line, shorten

MAX_TITLE = 250
MAX_BODY = 60_000

_MARKER = re.compile(r"[\w.:/]+(-[\w.:/]+)*", re.ASCII)
_MARKED = re.compile(rf"\s*<!-- protoagent:({_MARKER.pattern}) -->", re.ASCII)


class Issue(Model):
    number: int
    title: str
    body: str
    state: Literal["open", "closed"] = "open"
    labels: list[str] = []
    url: str = ""
    id: str = omitted_if_empty(default="")
    """On a hosted forge, what tells it from any other issue there, whatever its repository is called."""
    updated_at: datetime | None = omitted_if_empty(default=None)

    def has_label(self, label: str) -> bool:
        return label.casefold() in map(str.casefold, self.labels)

    @property
    def marker(self) -> str:
        """What it was filed under. Only the start of the body counts, so quoted text cannot pass for a marker."""
        found = _MARKED.match(self.body)
        return found[1] if found else ""


class Filed(Model):
    issue: Issue
    created: bool


class Tracker(Protocol):
    """A forge that cannot be reached raises `PeerError`. Every call is safe to repeat."""

    @property
    def kind(self) -> str: ...

    async def issues(self) -> list[Issue]:
        """Every issue, open or closed, oldest first. Pull requests are left out."""

    async def find(self, marker: str) -> Issue | None:
        """The oldest issue that was filed under `marker`, open or closed."""

    async def file(self, marker: str, title: str, body: str, labels: Sequence[str] = ()) -> Filed:
        """Create an issue, and any label that is missing, unless one was filed under `marker` before."""


def draft_issue(marker: str, title: str, body: str, labels: Sequence[str]) -> Issue:
    """An issue without a number yet, cut to what every forge takes."""
    if len(marker) > 200 or not _MARKER.fullmatch(marker):
        raise BadInput("An issue's marker is up to 200 letters, digits, and . : / _ or single hyphens.")
    if not title.strip():
        raise BadInput("An issue needs a title.")
    names = {name.lower(): name for name in (shorten(one_line(label), 50) for label in labels) if name}
    text = shorten(f"<!-- protoagent:{marker} -->\n{body}", MAX_BODY)
    return Issue(number=0, title=shorten(one_line(title), MAX_TITLE), body=text, labels=list(names.values()))


def first_marked(issues: Sequence[Issue], marker: str) -> Issue | None:
    return next((issue for issue in issues if marker and issue.marker == marker), None)


class IssueFile(Document):
    issues: list[Issue] = []


class LocalTracker:
    kind = "local"

    def __init__(self, file: JsonFile[IssueFile]) -> None:
        self._file = file

    async def issues(self) -> list[Issue]:
        return list((await self._file.read()).issues)

    async def find(self, marker: str) -> Issue | None:
        return first_marked(await self.issues(), marker)

    async def file(self, marker: str, title: str, body: str, labels: Sequence[str] = ()) -> Filed:
        issue = draft_issue(marker, title, body, labels)
        async with self._file.edit() as stored:
            if known := first_marked(stored.issues, marker):
                return Filed(issue=known, created=False)
            issue.number = max((it.number for it in stored.issues), default=0) + 1
            stored.issues.append(issue)
        return Filed(issue=issue, created=True)
