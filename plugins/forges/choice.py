"""Choosing a repository's forge. The choice reads config and origin's URL, and contacts nobody."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from protoagent.sdk import BadInput, Git, JsonFile, digest, remember_secret

from .issues import IssueFile, LocalTracker, Tracker
from .local import LocalForge
from .news import News
from .offers import Forge
from .origins import Origin
from .repository import default_branch, git_folder
from .settings import WEBHOOK_SECRET_ENV, ForgeSettings, Site, configured_sites

if TYPE_CHECKING:
    from .hosted.connections import Connections

log = logging.getLogger(__name__)

ForgeKind = Literal["auto", "local", "github", "gitea"]


@dataclass(frozen=True)
class _NoForge:
    why: str
    code: str = "no_forge"


class Forges:
    def __init__(self, settings: ForgeSettings, folder: Path) -> None:
        secret = settings.webhook_secret or remember_secret(os.environ.get(WEBHOOK_SECRET_ENV, "").strip())
        self.news = News(secret, settings.poll_interval_s)
        self._settings = settings
        self._folder = folder
        self._sites = configured_sites(settings)
        self._connections: Connections | None = None
        self._local_trackers: dict[Path, Tracker] = {}

    async def open(self, git: Git, kind: ForgeKind = "auto", base_branch: str = "") -> Forge:
        """The forge for the repository that `git` runs in. An empty `base_branch` is the repository's own."""
        base_branch = base_branch or await default_branch(git)
        if chosen := self._choose(await _origin_url(git), kind, str(git.folder)):
            return self._connect().forge(*chosen, git, base_branch)
        return LocalForge(git, base_branch, await git_folder(git))

    async def tracker(self, repo: Git | str, kind: ForgeKind = "auto") -> Tracker:
        """The issues of a checkout, or of the repository at a URL. Only a checkout can fall back to a local file."""
        if isinstance(repo, str):
            found = self._find(repo, kind)
            if isinstance(found, _NoForge):
                raise BadInput(f"Issues cannot be kept at that URL: {found.why}.", code=found.code)
            return self._connect().tracker(*found)
        if chosen := self._choose(await _origin_url(repo), kind, str(repo.folder)):
            return self._connect().tracker(*chosen)
        path = self._folder / f"issues-{digest(str(await git_folder(repo)))[:12]}.json"
        return self._local_trackers.setdefault(path, LocalTracker(JsonFile(path, IssueFile)))

    async def close(self) -> None:
        if self._connections:
            await self._connections.close()

    def _choose(self, url: str, kind: ForgeKind, where: str) -> tuple[Site, str] | None:
        if kind == "local":
            return None
        found = self._find(url, kind)
        if not isinstance(found, _NoForge):
            log.info("%s uses %s at %s/%s.", where, found[0].name, found[0].web_url, found[1])
            return found
        if kind != "auto":
            raise BadInput(f"{where} cannot use the forge {kind}: {found.why}.", code=found.code)
        log.info("%s uses the local forge: %s.", where, found.why)
        return None

    def _find(self, url: str, kind: ForgeKind) -> tuple[Site, str] | _NoForge:
        """The site and the repository's name on it, or why there is none."""
        origin = Origin.parse(url)
        if origin is None:
            return _NoForge(
                "its origin is not a URL that ends in owner/name" if url else "it has no remote named origin"
            )
        sites = [site for site in self._sites.values() if kind in ("auto", site.kind)]
        # An SSH host may be an alias, so there a forge that was asked for by name is believed.
        site = next((it for it in sites if origin.is_on(it) or (kind != "auto" and origin.port is None)), None)
        if site is None:
            keys = [f"forges.{it}.api_url" for it in ("github", "gitea") if kind in ("auto", it)] or ["a hosted forge"]
            return _NoForge(f"{origin.host} is not a forge that config names; set {' or '.join(keys)}")
        if not site.token:
            return _NoForge(f"it is on {site.name}, but there is no token; set {site.variables}", "no_token")
        site.check_token()
        name = origin.name_on(site)
        return (site, name) if name else _NoForge(f"{origin.path} is not the owner/name of a repository on {site.name}")

    def _connect(self) -> "Connections":
        from .hosted.connections import Connections  # Loaded late: a local team does not pay for it.

        self._connections = self._connections or Connections(self._settings, self.news)
        return self._connections


async def _origin_url(git: Git) -> str:
    return (await git.attempt("remote", "get-url", "origin")).stdout.strip()
