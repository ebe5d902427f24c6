"""Choosing and opening a repository's forge. The choice reads config and a URL, and contacts nobody."""

import logging
from pathlib import Path

from protoagent.sdk import BadInput, Git, JsonFile, digest, environment, listed, remember_secret

from .hosted.accounts import Accounts
from .hosted.connections import Connections
from .hosted.inbox import IssueInbox
from .hosted.login import SiteLogin
from .issues import IssueFile, LocalTracker, Tracker
from .kinds import ForgeKind, Hosting, Opening, bundled_kinds
from .news import News
from .offers import Forge
from .repos.access import Access
from .repos.checkout import Checkout
from .repos.history import History
from .repos.origins import Origin
from .repos.repository import OnDisk, local_branches, origin_of
from .settings import WEBHOOK_SECRET_ENV, ForgeSettings
from .sites import Site

log = logging.getLogger(__name__)


class NoForge(BadInput):
    """Its text is a clause, to follow a colon."""

    code = "no_forge"


class Forges:
    def __init__(self, settings: ForgeSettings, folder: Path, accounts: Accounts | None = None) -> None:
        secret = settings.webhook_secret or remember_secret(environment().get(WEBHOOK_SECRET_ENV, "").strip())
        self.news = News(secret, settings.poll_interval_s)
        self._settings = settings
        self._folder = folder
        self._connections = Connections(settings.request_timeout_s, settings.checks_grace_s, accounts or Accounts())
        self._kinds: dict[str, ForgeKind] = {}
        self._sites: dict[str, Site] = {}
        self._trackers: dict[object, Tracker] = {}
        for kind in bundled_kinds():
            self.register(kind)

    def register(self, kind: ForgeKind) -> None:
        """Add a kind of forge. A plugin does so in its own `register`, before any team opens its forge."""
        self._kinds[kind.name] = kind
        if kind.site and (site := kind.site(getattr(self._settings, kind.name, None))):
            self._sites[kind.name] = site

    async def open(self, git: Git, kind: str = "auto", base_branch: str = "") -> Forge:
        """The forge for the repository that `git` runs in. An empty `base_branch` is the repository's own."""
        base_branch = base_branch or (await local_branches(git))[0]
        url, history = await origin_of(git), History(git)
        chosen = self.choose(url, kind, str(git.folder), fallback="local")
        checkout = Checkout(await OnDisk.at(git.folder), history, base_branch) if chosen == "local" else None
        return self.connect(chosen, url, history, base_branch, checkout)

    def choose(self, url: str, asked: str, where: str, *, fallback: str) -> str:
        """The kind that was asked for, if it can serve `url`. `auto` is the site of `url`, or else `fallback`."""
        try:
            kind = self._find(url, asked).site.kind if asked == "auto" else asked
            access = self.access(kind, url)
        except NoForge as lack:
            if asked != "auto":
                raise BadInput(f"{where} cannot use the forge {asked}: {lack.detail}.", code=lack.code) from None
            log.info("%s uses the %s forge: %s.", where, fallback, lack.detail)
            return fallback
        log.info("%s uses the %s forge%s.", where, kind, "" if kind == "local" else f", at {access.url}")
        return kind

    def access(self, kind: str, url: str) -> Access:
        """How a team with this kind of forge reaches `url`. Raises `NoForge` with what it lacks."""
        if kind not in self._kinds:
            raise NoForge(f"there is no such forge; the forges are: {listed(['auto', *self._kinds])}")
        if self.is_hosted(kind):
            hosting = self._find(url, kind)
            site = hosting.site
            refused = f"it refused the token in {site.variables}"
            login = SiteLogin(site, f"{site.web_url}/{hosting.repo}.git", lambda: hosting.rest)
            return Access.with_login(login, refused)
        if not url and kind != "local":
            raise NoForge("it has no remote named origin")
        return Access.as_user(url)

    def is_hosted(self, kind: str) -> bool:
        return kind in self._kinds and self._kinds[kind].site is not None

    def site_of(self, url: str) -> Site | None:
        """The configured site that `url` is on, whether or not there is a token for it."""
        origin = Origin.parse(url)
        return next((site for site in self._sites.values() if origin and origin.is_on(site)), None)

    def connect(self, kind: str, url: str, history: History, base_branch: str, checkout: Checkout | None) -> Forge:
        access, hosting = self.access(kind, url), self._find(url, kind) if self.is_hosted(kind) else None
        return self._kinds[kind].open(Opening(history, base_branch, access, checkout, self.news, hosting))

    async def tracker(self, repo: Git | str, kind: str = "auto") -> Tracker:
        """The issues of a checkout, or of the repository at a URL. Only a checkout can fall back to a local file."""
        if isinstance(repo, str):
            try:
                return self._hosted_tracker(self._find(repo, kind))
            except NoForge as lack:
                raise BadInput(f"Issues cannot be kept at that URL: {lack.detail}.", code=lack.code) from None
        url = await origin_of(repo)
        if self.is_hosted(chosen := self.choose(url, kind, str(repo.folder), fallback="local")):
            return self._hosted_tracker(self._find(url, chosen))
        path = self._folder / f"issues-{digest(str((await OnDisk.at(repo.folder)).git_folder))[:12]}.json"
        return self._trackers.setdefault(path, LocalTracker(JsonFile(path, IssueFile)))

    def inbox(self, kind: str, url: str) -> IssueInbox | None:
        """The issues that a team on `url` can take work from; None if its kind of forge has none. Raises `NoForge`."""
        make = self._kinds[kind].inbox if kind in self._kinds else None
        return make(self._find(url, kind)) if make else None

    async def wait_for_poll(self, kind: str, url: str, heard: int) -> int:
        """As `News.wait`, and then for its turn among all that is polled on the site of `url`."""
        heard = await self.news.wait(heard)
        await self._find(url, kind).rest.account.wait_for_poll()
        return heard

    async def find_repos(self, kind: str, owner: str, topic: str) -> dict[str, str]:
        """The URL of each of an owner's repositories, by name. Archived ones and forks are left out."""
        site, listing = self._sites.get(kind), self._kinds[kind].repos if kind in self._kinds else None
        if listing is None:
            known = listed(name for name, it in self._kinds.items() if it.repos)
            raise BadInput(f"The forge {kind} cannot list repositories; those that can are: {known}.", code="no_forge")
        if site is None or not site.token:
            lack = f"set {site.variables}" if site else f"set forges.{kind}.api_url and its token"
            raise BadInput(f"To list the repositories of {owner} on {kind}, {lack}.", code="no_forge")
        site.token.check()
        found = await listing(Hosting(site, "", self._connections), owner)
        wanted = (it for it in found if not (it.archived or it.fork) and topic.lower() in ("", *it.topics))
        return {it.name: f"{site.web_url}/{it.full_name}.git" for it in sorted(wanted, key=lambda it: it.name)}

    async def close(self) -> None:
        await self._connections.close()

    def _hosted_tracker(self, hosting: Hosting) -> Tracker:
        if (make := self._kinds[hosting.site.kind].tracker) is None:
            raise BadInput(f"The forge {hosting.site.kind} keeps no issues.", code="no_forge")
        return self._trackers.setdefault((hosting.site, hosting.repo.lower()), make(hosting))

    def _find(self, url: str, kind: str) -> Hosting:
        origin = Origin.parse(url)
        if origin is None:
            raise NoForge("its origin is not a URL" if url else "it has no remote named origin")
        sites = [site for site in self._sites.values() if kind in ("auto", site.kind)]
        # An SSH host may be an alias, so there a forge that was asked for by name is believed.
        site = next(
            (it for it in sites if origin.is_on(it) or (kind != "auto" and origin.may_be_an_alias_of(it))), None
        )
        if site is None:
            keys = [f"forges.{it}.api_url" for it in self._kinds if self.is_hosted(it) and kind in ("auto", it)]
            raise NoForge(f"{origin.host} is not a forge that config names; set {' or '.join(keys) or 'a hosted one'}")
        if not site.token:
            raise NoForge(f"it is on {site.name}, but there is no token; set {site.variables}", code="no_token")
        site.token.check()
        if (name := origin.name_on(site)) is None:
            raise NoForge(f"{origin.path} is not the owner/name of a repository on {site.name}")
        return Hosting(site, name, self._connections)
