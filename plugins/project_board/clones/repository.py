"""A team's repository as the loop sees it: its clone, its forge and, if there is one, the user's checkout."""

import asyncio
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import Slots, environment

from ...forges.api import Access, Checkout, Forge, Forges, History, NoForge, NotYet
from .blockers import BlockerCheckouts
from .checkouts import Checkouts
from .choice import Choice, Place
from .clone import Clone
from .git_settings import GitSettings
from .obstacles import check_filters, check_lfs
from .submodules import Submodules
from .workspace import Workspace

CLONE = "clone.git"


class Repository:
    """Making one runs no git and writes nothing: the clone is made when the team first has work."""

    def __init__(self, place: Place, choice: Choice, forges: Forges, folder: Path, board: Path, slots: Slots) -> None:
        self.place = place
        self.location = place.source.location
        self.kind = choice.forge
        self.base_branch = choice.base_branch
        self.prefixes = choice.branch_prefixes
        self.clone = Clone(folder / CLONE)
        self.history = self.clone.history
        self.checkout = (
            Checkout(place.checkout, self.history, self.base_branch, self.prefixes) if place.checkout else None
        )
        top = place.checkout.git.folder if place.checkout else None
        submodules = Submodules(folder / "submodules", top, self._access_to)
        self.checkouts = Checkouts(folder, self.clone, submodules, self.base_branch)
        self.lack = ""
        """Why the stored forge cannot be used; empty if it can."""
        self._forges = forges
        self._object_format = choice.object_format
        self._board_paths = [".beads", *([str(board.relative_to(top))] if top and top in board.parents else [])]
        self._slots = slots
        self._opening = asyncio.Lock()
        self._opened = self._fetched = False
        self._access = Access("")
        self._forge: Forge | None = None
        try:
            self._access = forges.access(self.kind, place.url)
            self._forge = forges.connect(self.kind, place.url, self.history, self.base_branch, self.checkout)
        except NoForge as lack:
            self.lack = (
                f"This team offers its work on {self.kind}, and waits: {lack.detail}, and start it again. "
                "To leave that forge, name another."
            )
        self.base_location = self.location if self.kind == "local" else self._access.url or self.location
        """Where its merges can be fetched from."""
        self.blockers = BlockerCheckouts(self.checkouts, self.base_location, self._access_to)

    @property
    def forge(self) -> Forge:
        if self._forge is None:
            raise NotYet(self.lack)
        return self._forge

    @property
    def signs(self) -> bool:
        return self.clone.settings.signs

    def workspace(self, feature_id: str, branch: str) -> Workspace:
        return Workspace(self.checkouts, feature_id, branch, self._board_paths)

    async def open(self) -> None:
        """Have the clone exist, perhaps empty, under the user's git settings as they are now."""
        async with self._opening:
            users = self.place.checkout
            if not self._opened:
                await self.clone.open(self._object_format)
            if not self._opened or self.clone.settings.outdated:
                settings = await GitSettings.read(users.git if users else self.clone.bare_git)
                self.clone.configure(settings, self._access, users.git_folder if users else None)
            self.clone.take_over_ignored()
            self._opened = True

    async def base_commit(self) -> str:
        """The base as it is now, present in the clone. The first fetch may be large, so it waits for a slot."""
        forge = self.forge
        await self.open()
        if self._fetched:
            return await forge.base_commit()
        async with self._slots.take(str(self.clone.folder)):
            commit = await forge.base_commit()
        self._fetched = True
        return commit

    async def base_to_read(self) -> tuple[History, str]:
        """The base's history. With the `local` forge it is read where it is, so that a team needs no clone for it."""
        if self.checkout and self.kind == "local":
            return History(self.checkout.git), await self.checkout.base_in_place()
        return self.history, await self.base_commit()

    async def tags_containing(self, commit: str) -> list[str]:
        """The oldest first."""
        history, _ = await self.base_to_read()
        if history is self.history:
            await self.forge.fetch_tags()
        options = ("--sort=version:refname", "--sort=creatordate", "--format=%(refname:lstrip=2)")
        return (await history.git.run("for-each-ref", *options, f"--contains={commit}", "refs/tags")).splitlines()

    def hooks_folder(self) -> Path | None:
        """Where git would look for the user's hooks."""
        users, named = self.place.checkout, self.clone.settings.hooks_path
        if named.startswith("~/"):
            return Path(environment().get("HOME", "/"), named.removeprefix("~/"))
        if named.startswith("/"):
            return Path(named)
        return None if users is None else (users.git.folder / named).resolve() if named else users.git_folder / "hooks"

    async def untracked_files_in(self, folder: str) -> list[str]:
        """Those of the user's checkout."""
        assert self.checkout
        return (await self.checkout.git.run("ls-files", "-z", "--others", "--", f":(literal){folder}")).split("\0")[:-1]

    async def check_usable(self, base: str) -> None:
        """Raise with the cause if a job could not be given the files as the user has them."""
        await check_lfs(self.clone.git, base, self.location)
        if self.place.checkout:
            await check_filters(self.place.checkout, self.clone.settings)

    def close(self) -> None:
        if self.checkout:
            self.checkout.close()

    def _access_to(self, url: str) -> Access:
        """A submodule or a blocker on the team's own site is fetched with the team's token."""
        if (site := self._forges.site_of(url)) and site.kind == self.kind:
            with suppress(NoForge):
                return self._forges.access(self.kind, url)
        return Access.as_user(url)
