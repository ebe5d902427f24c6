"""One repository's issues on a site. `HostedTracker` holds the rules."""

from typing import Protocol

from ..issues import Issue


class IssueApi(Protocol):
    """Made from a `Rest` and the repository's path. A site that refuses or cannot be reached raises `PeerError`."""

    async def issues(self) -> list[Issue]:
        """Every issue, open or closed, oldest first. Pull requests are left out."""

    async def create_issue(self, draft: Issue) -> Issue: ...
