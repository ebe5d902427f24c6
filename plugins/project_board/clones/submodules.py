"""The submodules of a commit. Each has a clone of its own beside the team's, so it is downloaded once."""

import asyncio
import posixpath
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from protoagent.sdk import BadInput, Git, PeerError, digest

from ...forges.api import Access, OnDisk, Origin, Remote, take_from_checkout
from .clone import Clone
from .errors import Unofferable

GITLINK = "160000"


@dataclass(frozen=True)
class Submodule:
    path: str
    """From the top of the checkout."""
    commit: str
    clone: Clone


@dataclass(frozen=True)
class _Entry:
    url: str
    commit: str


class Submodules:
    def __init__(self, folder: Path, users_checkout: Path | None, access_to: Callable[[str], Access]) -> None:
        self._folder = folder
        self._users_checkout = users_checkout
        self._access_to = access_to
        self._clones: dict[str, Clone] = {}
        self._fetching = asyncio.Lock()

    async def of(self, clone: Clone, commit: str, base: str, under: str = "") -> list[Submodule]:
        """Fetch and list them, each before those inside it. `base` says which URLs the user's keys may be used for."""
        found = []
        entries, published = await _entries(clone, commit), await _entries(clone, base)
        for path, entry in entries.items():
            trusted = entry.url in {it.url for it in published.values()}
            submodule = await self._fetch(clone, entry, f"{under}{path}", trusted, entry == published.get(path))
            if submodule:
                found.append(submodule)
                if trusted:
                    found += await self.of(submodule.clone, entry.commit, entry.commit, f"{submodule.path}/")
        return found

    async def _fetch(self, parent: Clone, entry: _Entry, path: str, trusted: bool, in_base: bool) -> Submodule | None:
        """None for one that cannot be fetched and that the user's checkout does without."""
        users = await self._users_copy(path) if trusted else None
        url = _resolved(entry.url, parent.access.url or str(self._users_checkout))
        async with self._fetching:
            clone = await self._clone(parent, url, entry.commit, users, trusted)
            try:
                await _bring(clone, entry.commit, users)
            except PeerError as error:
                if not in_base:
                    raise Unofferable(
                        f"The submodule {path} is at {entry.commit[:10]}, which cannot be fetched from "
                        f"{clone.access.url}, so nobody else could check it out. Push that commit there, or undo it"
                    ) from None
                if self._users_checkout and not users:
                    return None
                raise PeerError(f"The submodule {path} cannot be checked out: {error.detail}") from None
        return Submodule(path, entry.commit, clone)

    async def _clone(self, parent: Clone, url: str, commit: str, users: OnDisk | None, trusted: bool) -> Clone:
        if trusted:
            access = self._access_to(url)
            # As in git, a repository from elsewhere may not name one on this machine.
            protocols = "http:https:ssh:git" + ("" if Origin.parse(parent.access.url) else ":file")
            access = replace(access, env={"GIT_ALLOW_PROTOCOL": protocols, **access.env})
        else:  # A coder wrote the URL.
            access = Access(
                url, env={"GIT_ALLOW_PROTOCOL": "https", "GIT_ASKPASS": ""}, config=[("credential.helper", "")]
            )
        name = digest(url, str(trusted))[:12]
        if name not in self._clones:
            clone = Clone(self._folder / f"{name}.git")
            await clone.open("sha256" if len(commit) == 64 else "sha1")
            self._clones[name] = clone
        self._clones[name].configure(
            replace(parent.settings, partial=False), access, users.git_folder if users else None
        )
        return self._clones[name]

    async def _users_copy(self, path: str) -> OnDisk | None:
        if self._users_checkout and (self._users_checkout / path / ".git").exists():
            with suppress(BadInput):
                return await OnDisk.at(self._users_checkout / path)
        return None


async def declared_paths(git: Git, *where: str) -> dict[str, str]:
    """The URL of each submodule in a `.gitmodules`, by its path. One that is never to be updated is left out."""
    listing = (await git.attempt("config", "--null", *where, "--get-regexp", r"^submodule\.")).stdout
    values = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    names = [key.removesuffix(".path") for key in values if key.endswith(".path")]
    wanted = [name for name in names if values.get(f"{name}.update") != "none"]
    return {values[f"{name}.path"].rstrip("/"): values.get(f"{name}.url", "") for name in wanted}


async def _entries(clone: Clone, commit: str) -> dict[str, _Entry]:
    urls = await declared_paths(clone.git, "--blob", f"{commit}:.gitmodules")
    listing = await clone.git.run("ls-tree", "-r", "-d", "-z", commit) if urls else ""
    rows = (row.replace("\t", " ", 1).split(" ", 3) for row in listing.split("\0")[:-1])
    return {path: _Entry(urls[path], target) for mode, _, target, path in rows if mode == GITLINK and urls.get(path)}


async def _bring(clone: Clone, commit: str, users: OnDisk | None) -> None:
    history, remote = clone.history, Remote(clone.history, clone.access)
    if await history.has(commit):
        return
    if users and await users.git.resolve(f"{commit}^{{commit}}"):
        await take_from_checkout(users.git, users.git_folder, history, [commit], [])
    else:
        await remote.fetch("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        if not await history.has(commit):
            await remote.fetch(commit)


def _resolved(url: str, parent: str) -> str:
    """A URL that starts with ./ or ../ is relative to that of the repository around it."""
    if not url.startswith(("./", "../")):
        return url
    if "://" in parent:
        scheme, _, rest = parent.partition("://")
        host, _, path = rest.partition("/")
        return f"{scheme}://{host}{posixpath.normpath(f'/{path}/{url}')}"
    host, colon, path = ("", "", parent) if parent.startswith("/") else parent.partition(":")
    return f"{host}{colon}{posixpath.normpath(f'{path}/{url}')}"
