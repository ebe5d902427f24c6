"""Kinds of forge. Each folder of this plugin that has a `KIND` is one, and other plugins may register more."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from protoagent.sdk import Arguments

from .hosted.connections import Connections
from .hosted.inbox import IssueInbox
from .hosted.rest import Rest
from .hosted.site_api import ListedRepo
from .issues import Tracker
from .news import News
from .offers import Forge
from .repos.access import Access
from .repos.checkout import Checkout
from .repos.history import History
from .sites import Site


@dataclass(frozen=True)
class Hosting:
    """Where a repository is on a site."""

    site: Site
    repo: str
    connections: Connections

    @property
    def rest(self) -> Rest:
        return self.connections.rest(self.site)


@dataclass(frozen=True)
class Opening:
    """All that a forge is given."""

    history: History
    """The repository that the forge fetches into and pushes from."""
    base_branch: str
    access: Access
    checkout: Checkout | None
    news: News
    hosting: Hosting | None


@dataclass(frozen=True)
class ForgeKind:
    name: str
    """What `project_board.forge` calls it."""
    open: Callable[[Opening], Forge]
    settings: type[Arguments] | None = None
    """For a bundled kind, its part of the `forges` config section."""
    site: Callable[[Any], Site | None] | None = None
    """For a hosted kind, the site that those settings name, if they name one."""
    tracker: Callable[[Hosting], Tracker] | None = None
    repos: Callable[[Hosting, str], Awaitable[list[ListedRepo]]] | None = None
    """Lists an owner's repositories."""
    inbox: Callable[[Hosting], IssueInbox] | None = None


@cache
def bundled_kinds() -> tuple[ForgeKind, ...]:
    plugin = import_module(str(__package__))
    folders = [import_module(f"{__package__}.{it.name}") for it in iter_modules(plugin.__path__) if it.ispkg]
    return tuple(it.KIND for it in folders if hasattr(it, "KIND"))
