"""What makes a kind of forge out of a site's dialect of the pull request API."""

from collections.abc import Callable
from typing import Any

from protoagent.sdk import Arguments

from ..kinds import ForgeKind, Hosting, Opening
from ..repos.remote import Remote
from ..sites import Site
from .forge import HostedForge
from .site_api import SiteApi
from .tracker import HostedTracker


def hosted_kind(
    name: str, dialect: type[SiteApi], settings: type[Arguments], site: Callable[[Any], Site | None]
) -> ForgeKind:
    def api(hosting: Hosting) -> SiteApi:
        return hosting.connections.api(dialect, hosting.site, hosting.repo)

    def open_forge(opening: Opening) -> HostedForge:
        assert opening.hosting
        remote, grace_s = Remote(opening.history, opening.access), opening.hosting.connections.checks_grace_s
        return HostedForge(api(opening.hosting), remote, opening.base_branch, opening.news, grace_s)

    return ForgeKind(
        name,
        open_forge,
        settings,
        site,
        lambda hosting: HostedTracker(api(hosting)),
        lambda hosting, owner: api(hosting).repos_of(owner),
    )
