import asyncio
from collections.abc import Sequence

from protoagent.sdk import PeerError

from ..issues import Filed, Issue, draft_issue, first_marked
from .issue_api import IssueApi


class HostedTracker:
    def __init__(self, kind: str, api: IssueApi) -> None:
        self.kind = kind
        self._api = api
        self._filing = asyncio.Lock()
        self._unlisted: dict[str, Issue] = {}
        """Filed by us and not yet seen in the list, which can lag behind a write."""

    async def issues(self) -> list[Issue]:
        listed = await self._api.issues()
        for issue in listed:
            self._unlisted.pop(issue.marker, None)
        return [*listed, *self._unlisted.values()]

    async def find(self, marker: str) -> Issue | None:
        return first_marked(await self.issues(), marker)

    async def file(self, marker: str, title: str, body: str, labels: Sequence[str] = ()) -> Filed:
        draft = draft_issue(marker, title, body, labels)
        async with self._filing:
            if known := await self.find(marker):
                return Filed(issue=known, created=False)
            try:
                issue = self._unlisted[marker] = await self._api.create_issue(draft)
            except PeerError:
                if (arrived := await self.find(marker)) is None:
                    raise
                issue = arrived
            return Filed(issue=issue, created=True)
