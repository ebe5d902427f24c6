"""One HTTP client for every site, and one queue of requests for each."""

import ssl

import httpx

from protoagent.sdk import Git

from ..issues import Tracker
from ..news import News
from ..offers import Forge
from ..settings import ForgeSettings, Site
from .forge import HostedForge
from .gitea import Gitea
from .github import GitHub
from .remote import Remote
from .rest import Rest
from .site_api import SiteApi
from .tracker import HostedTracker

_PROJECTS: dict[str, type[GitHub] | type[Gitea]] = {"github": GitHub, "gitea": Gitea}


class Connections:
    def __init__(self, settings: ForgeSettings, news: News) -> None:
        self._settings = settings
        self._news = news
        self._client = httpx.AsyncClient(verify=ssl.create_default_context(), timeout=None)
        self._rests: dict[Site, Rest] = {}
        self._trackers: dict[tuple[Site, str], Tracker] = {}

    def forge(self, site: Site, repo: str, git: Git, base_branch: str) -> Forge:
        project, remote = self._api(site, repo), Remote(git, site, repo)
        return HostedForge(project, remote, base_branch, self._news, self._settings.checks_grace_s)

    def tracker(self, site: Site, repo: str) -> Tracker:
        return self._trackers.setdefault((site, repo.lower()), HostedTracker(self._api(site, repo)))

    async def close(self) -> None:
        await self._client.aclose()

    def _api(self, site: Site, repo: str) -> SiteApi:
        dialect = _PROJECTS[site.kind]
        if site not in self._rests:
            self._rests[site] = Rest(self._client, site, dialect.HEADERS, self._settings.request_timeout_s)
        return dialect(self._rests[site], repo)
