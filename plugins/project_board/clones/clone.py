"""A bare repository that only the daemon writes to. Every git command on a job's files runs under its config."""

import asyncio
import math
import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from protoagent.sdk import Git, file_stamp, replace_file

from ...forges.api import Access, History, lfs, tags_of, take_commits
from .folders import read_plain
from .git_folder import GitFolder, take_large_files
from .git_settings import GitSettings
from .leftovers import LITTER

CHECKOUT_TIMEOUT_S = 3600
TIDY_EVERY = 20
STALE_LOCK_S = 5
"""git holds the lock of a ref for milliseconds."""
_OWN_SETTINGS = (
    ("core.splitIndex", "false"),
    ("core.untrackedCache", "false"),
    ("core.ignoreStat", "false"),
    ("core.sparseCheckout", "false"),
    # Checkouts borrow its objects without its knowing, so it never drops one.
    ("gc.pruneExpire", "never"),
    ("gc.cruftPacks", "true"),
)


class Clone:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bare_git = Git(folder, {"GIT_DIR": str(folder)})
        """With none of the settings that `configure` adds."""
        self.history = History(self.bare_git)
        self.settings = GitSettings((), partial=False, files={})
        self.access = Access("")
        self.ignored: list[str] = []
        """The usual litter, and the patterns of the user's own `.git/info/exclude`."""
        self._users_folder: Path | None = None
        self._tidyings = count()
        self._tags: tuple[object, dict[str, str]] = (None, {})

    @property
    def git(self) -> Git:
        return self.history.git

    @property
    def exists(self) -> bool:
        return (self.folder / "description").exists()

    async def open(self, object_format: str) -> None:
        """Make it, or clear away the lock files that a killed git left in it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.clear_locks(older_than_s=-math.inf)
        if not self.exists:
            await self.git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
            (self.folder / "description").write_text("A protoagent team's clone.\n")

    def clear_locks(self, older_than_s: float = STALE_LOCK_S) -> bool:
        """Remove the lock files of a git that was killed, and say whether there were any, however new."""
        locks = [*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")]
        for lock in locks:
            with suppress(FileNotFoundError):
                if time.time() - lock.stat().st_mtime > older_than_s:
                    lock.unlink()
        return bool(locks)

    def configure(self, settings: GitSettings, access: Access, users_folder: Path | None) -> None:
        """`users_folder` is the git folder of the user's checkout, whose large files need not be downloaded."""
        self.settings, self.access, self._users_folder = settings, access, users_folder
        origin = access.url or (users_folder.as_uri() if users_folder else "")
        config = [*settings.for_clone(self.folder), *_OWN_SETTINGS, ("remote.origin.url", origin)]
        self.history.git = self.bare_git.with_settings(config=config)

    def take_over_ignored(self) -> None:
        patterns = read_plain(self._users_folder / "info" / "exclude") if self._users_folder else b""
        patterns = "".join(f"{it}\n" for it in LITTER).encode() + patterns
        if patterns != read_plain(own := self.folder / "info" / "exclude"):
            replace_file(own, patterns)
        self.ignored = os.fsdecode(patterns).splitlines()

    def at(self, checkout: Path, index: Path) -> Git:
        """git for the files in `checkout`. It does not look at the `.git` there."""
        places = {"GIT_WORK_TREE": str(checkout), "GIT_INDEX_FILE": str(index)}
        return replace(self.git.with_settings(places), folder=checkout)

    async def check_out(self, tree: str, checkout: Path, index: Path) -> None:
        """Make the files that `index` tracks be those of `tree`. Untracked files stay."""
        git = replace(await self.access.applied_to(self.at(checkout, index)), timeout_s=CHECKOUT_TIMEOUT_S)
        if self._users_folder:
            git = _borrowing(git, self._users_folder / "objects")
        index.with_name(f"{index.name}.lock").unlink(missing_ok=True)
        await git.run("read-tree", "--reset", "-u", "--no-sparse-checkout", tree)

    async def git_folder(self, head: str, refs: dict[str, str], ignored: Sequence[str] = ()) -> GitFolder:
        """A `.git` for a job. It names the origin, as tools expect, but cannot push there."""
        origin = [("remote.origin.url", self.access.url), ("remote.origin.pushurl", "/the-team-pushes-for-you")]
        config = [*self.settings.for_jobs(), *(origin if self.access.url else ())]
        return GitFolder(self.folder, head, refs={**await self._list_tags(), **refs}, config=config, ignored=ignored)

    async def take_from(self, checkout: Path, commits: Collection[str], common: Collection[str]) -> None:
        """Bring in commits that a job made. Their objects are checked and hashed anew."""
        if missing := [it for it in commits if not await self.history.has(it)]:
            distrust = [("core.commitGraph", "false"), ("core.multiPackIndex", "false")]
            source = _borrowing(self.git, checkout / ".git" / "objects").with_settings(config=distrust)
            await asyncio.to_thread(take_large_files, checkout, self.folder)
            await take_commits(source, self.history, missing, common, "--strict")

    def has_large_file(self, name: str) -> bool:
        folders = filter(None, (self.folder, self._users_folder))
        return any((lfs.store_of(it) / name[:2] / name[2:4] / name).exists() for it in folders)

    async def keep(self, name: str, commit: str) -> str:
        """Keep a commit that is on no branch, and say where."""
        ref = f"refs/kept/{name}/{commit[:10]}"
        await self.set_ref(ref, commit)
        return f"kept as {ref} in {self.folder}"

    async def set_ref(self, ref: str, commit: str) -> None:
        await self.git.run("update-ref", ref, commit)

    async def delete_ref(self, ref: str) -> None:
        await self.git.run("update-ref", "-d", ref)

    async def tidy(self) -> None:
        """Pack objects together once there are many packs or loose ones, so that no command grows slower."""
        if next(self._tidyings) % TIDY_EVERY == 0:
            await replace(self.git, timeout_s=CHECKOUT_TIMEOUT_S).attempt("gc", "--auto", "--quiet")

    async def _list_tags(self) -> dict[str, str]:
        stamps = [file_stamp(self.folder / name) for name in ("refs/tags", "packed-refs", "reftable")]
        if stamps != self._tags[0]:
            self._tags = stamps, await tags_of(self.git)
        return self._tags[1]


def _borrowing(git: Git, objects: Path) -> Git:
    """The variable is a list with colons between, so a path with a colon must be quoted."""
    path = str(objects)
    quoted = '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"' if ":" in path else path
    return git.with_settings({"GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted})
