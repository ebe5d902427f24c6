"""How the files of a checkout differ from an index of the daemon's own, and putting the differences into that index.

`git add` and `git status` are not used: both run git inside submodules, under whatever config they find there.
"""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from protoagent.sdk import Git

from .folders import is_within
from .leftovers import written_files
from .submodules import GITLINK


@dataclass
class Changes:
    modified: list[str] = field(default_factory=list)
    """Tracked files that were edited or deleted."""
    new: list[str] = field(default_factory=list)
    """Files that are neither tracked nor ignored."""
    repositories: list[str] = field(default_factory=list)
    """Untracked folders with a `.git` of their own, whose files git does not list."""
    tracked: set[str] = field(default_factory=set)
    gitlinks: set[str] = field(default_factory=set)

    @classmethod
    async def find(cls, git: Git) -> "Changes":
        found = cls()
        listing = await git.run("ls-files", "-z", "-t", "--stage", "--modified", "--others", "--exclude-standard")
        for entry in listing.split("\0")[:-1]:
            if entry.startswith("? "):
                (found.repositories if entry.endswith("/") else found.new).append(entry[2:].removesuffix("/"))
                continue
            path = entry.partition("\t")[2]
            found.tracked.add(path)
            if entry.startswith(GITLINK, 2):
                found.gitlinks.add(path)
            if entry.startswith("C "):
                found.modified.append(path)
        return found

    @property
    def paths(self) -> list[str]:
        return [*self.modified, *self.new, *self.repositories]


async def find_written_but_ignored(git: Git) -> list[str]:
    listing = await git.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names = {it.removesuffix("/") for it in listing.split("\0")[:-1]}
    outermost = sorted(it for it in names if names.isdisjoint(map(str, Path(it).parents)))
    return await asyncio.to_thread(lambda: list(written_files(git.folder, outermost)))


async def stage(git: Git, paths: Collection[str]) -> None:
    """Make the index agree with the checkout about `paths`."""

    def is_gone(path: str) -> bool:
        """A folder in a file's place is no longer that file, and what is in it is staged under its own names."""
        file = git.folder / path
        if not is_within(git.folder, path):
            return True
        return not (file.is_symlink() or file.is_file() or (file / ".git").exists())

    gone = {path for path in paths if is_gone(path)}
    await unstage(git, gone)
    if rest := [path for path in paths if path not in gone]:
        await git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=_listed(rest))


async def unstage(git: Git, paths: Collection[str]) -> None:
    if paths:
        await git.run("update-index", "--force-remove", "-z", "--stdin", stdin=_listed(paths))


def _listed(paths: Collection[str]) -> str:
    return "".join(f"{path}\0" for path in paths)
