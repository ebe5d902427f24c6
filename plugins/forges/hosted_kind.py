"""What makes a kind of forge out of a site's APIs."""

from collections.abc import Callable
from typing import Any

from protoagent.sdk import Arguments

from .hosted.forge import HostedForge
from .hosted.inbox import IssueInbox
from .hosted.issue_api import IssueApi
from .hosted.rest import Rest
from .hosted.site_api import SiteApi
from .hosted.tracker import HostedTracker
from .kinds import ForgeKind, Hosting, Opening
from .repos.remote import Remote
from .sites import Site


def hosted_kind(
    name: str,
    settings: type[Arguments],
    site: Callable[[Any], Site | None],
    pulls: Callable[[Rest, str], SiteApi],
    issues: Callable[[Rest, str], IssueApi],
) -> ForgeKind:
    def open_forge(opening: Opening) -> HostedForge:
        assert opening.hosting
        return HostedForge(
            pulls(opening.hosting.rest, opening.hosting.repo),
            opening.hosting.rest,
            Remote(opening.history, opening.access),
            opening.base_branch,
            opening.news,
            opening.hosting.connections.checks_grace_s,
        )

    def open_tracker(hosting: Hosting) -> HostedTracker:
        return HostedTracker(name, issues(hosting.rest, hosting.repo))

    return ForgeKind(
        name,
        open_forge,
        settings,
        site,
        open_tracker,
        lambda hosting, owner: pulls(hosting.rest, "").repos_of(owner),
        lambda hosting: IssueInbox(issues(hosting.rest, hosting.repo), hosting.site, hosting.repo),
    )
