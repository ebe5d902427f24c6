"""A throwaway bare clone, in which a commit of one file is built. No file of the repository is ever checked out."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from protoagent.sdk import Git, ProtoagentError

from ...forges.api import Forge, Forges, NotYet
from ..estate.repository import Reviewed
from ..receipts import PublicationReason

USUAL_DEFAULTS = ("main", "master", "trunk")
ASKING_S = 20


class Unpublished(Exception):
    def __init__(self, reason: PublicationReason, detail: str) -> None:
        super().__init__(detail)
        self.reason: PublicationReason = reason


@contextmanager
def failing_as(reason: PublicationReason) -> Iterator[None]:
    try:
        yield
    except (ProtoagentError, OSError) as error:
        raise Unpublished(reason, str(error)) from None


class Clone:
    def __init__(self, git: Git, forges: Forges, reviewed: Reviewed) -> None:
        self.git = git
        self._forges = forges
        self._reviewed = reviewed

    @classmethod
    async def create(cls, folder: Path, forges: Forges, reviewed: Reviewed) -> "Clone":
        git = Git(folder, {"GIT_DIR": str(folder)})
        object_format = "sha256" if len(reviewed.pinned.commit) == 64 else "sha1"
        with failing_as("checkout_unavailable"):
            await git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
            await git.run("config", "--", "remote.origin.url", reviewed.url)
            clone = cls(await git.with_identity(), forges, reviewed)
        with failing_as("provider_unsupported"):
            await forges.tracker(reviewed.url)  # It contacts nobody, and says why a URL has no forge.
        return clone

    async def forge(self, base: str) -> Forge:
        with failing_as("provider_unsupported"):
            forge = await self._forges.open(self.git, base_branch=base)
        if forge.kind == "local":
            raise Unpublished("provider_unsupported", "git's config rewrites the URL to one that is on no forge.")
        return forge

    async def tip(self, branch: str) -> str | None:
        """The branch's commit on the site, fetched by git with no call to the site's API."""
        forge = await self.forge(branch)
        with failing_as("checkout_unavailable"), suppress(NotYet):
            return await forge.base_commit()
        return None

    async def default_branch(self) -> str:
        if named := await self._head_on_site() or await self._head_when_cloned():
            return named
        for name in USUAL_DEFAULTS:
            if await self.tip(name):
                return name
        raise Unpublished("base_branch_unavailable", "The default branch is unknown; run `git remote set-head origin`.")

    async def holds(self, commit: str | None, path: str, blob: str) -> bool:
        return commit is not None and await self.git.resolve(f"{commit}:{path}") == blob

    async def store(self, file: Path) -> str:
        with failing_as("copy_failed"):
            return await self.git.run("hash-object", "-w", "--no-filters", "--", str(file))

    async def commit(self, parent: str, path: str, blob: str, message: str) -> str:
        with failing_as("worktree_failed"):
            await self.git.run("read-tree", parent)
        with failing_as("stage_failed"):  # git refuses a path that is a folder, or leads through a file or a link.
            await self.git.run("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
            tree = await self.git.run("write-tree")
        with failing_as("commit_failed"):
            return await self.git.run("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=f"{message.strip()}\n")

    async def _head_on_site(self) -> str:
        """Asked as the person's own git would, so it has no answer where only the forge's token gets in."""
        git = Git(self.git.folder, {**self.git.env, "GIT_ALLOW_PROTOCOL": "http:https:ssh", "GIT_ASKPASS": ""})
        with suppress(TimeoutError):
            listing = await asyncio.wait_for(git.attempt("ls-remote", "--symref", "origin", "HEAD"), ASKING_S)
            if found := re.match(r"ref: refs/heads/(\S+)\tHEAD", listing.stdout):
                return found[1]
        return ""

    async def _head_when_cloned(self) -> str:
        """Read as a file, since git is not run in the reviewed checkout."""
        noted = Path(self._reviewed.pinned.source, ".git/refs/remotes/origin/HEAD")
        with suppress(OSError, ValueError):
            if found := re.match(r"ref: refs/remotes/origin/(\S+)", await asyncio.to_thread(noted.read_text)):
                return found[1]
        return ""
