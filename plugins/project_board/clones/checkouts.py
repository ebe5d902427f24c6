"""Making a folder hold a commit, with its submodules and a `.git` of its own."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import digest, safe_name

from .clone import Clone
from .folders import is_within, remove
from .git_folder import GitFolder
from .submodules import Submodule, Submodules


@dataclass(frozen=True)
class Checkouts:
    folder: Path
    """The team's folder for this board, which holds the clone and all its checkouts."""
    clone: Clone
    submodules: Submodules
    base_branch: str

    @property
    def scratch(self) -> Path:
        """Nothing in it outlasts a restart."""
        return self.folder / "gates"

    @property
    def kept(self) -> Path:
        """Where folders go that were in the way. Only a person deletes them."""
        return self.folder / "kept"

    @property
    def borrowed(self) -> list[Path]:
        """Where its checkouts find their objects, which is all that a job may read of the clones."""
        clones = [self.clone.folder, *self.folder.glob("submodules/*.git")]
        return [it / name for it in clones for name in ("objects", "lfs/objects")]

    async def git_folder(self, head: str, base: str, ignored: Sequence[str] = ()) -> GitFolder:
        refs = {f"refs/{kind}/{self.base_branch}": base for kind in ("heads", "remotes/origin")}
        return await self.clone.git_folder(head, refs, ignored)

    async def find_submodules(self, folder: Path, tree: str, base: str) -> list[Submodule]:
        return await self.submodules.of(self.clone, tree, base) if (folder / ".gitmodules").is_file() else []

    async def fill_submodules(self, folder: Path, tree: str, base: str, indexes: Path) -> list[Submodule]:
        found = await self.find_submodules(folder, tree, base)
        for it in found:
            inside, index = folder / it.path, submodule_index(indexes, it.path)
            if is_within(folder, f"{it.path}/.git"):
                await it.clone.check_out(it.commit, inside, index)
                await asyncio.to_thread((await it.clone.git_folder(it.commit, {})).write, inside, index)
        return found

    @asynccontextmanager
    async def temporary(self, name: str) -> AsyncIterator[Path]:
        """An empty folder that is deleted afterwards."""
        self.scratch.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{safe_name(name)}.", dir=self.scratch))
        try:
            yield folder
        finally:
            await asyncio.shield(asyncio.to_thread(remove, folder))

    @asynccontextmanager
    async def fresh(self, name: str, commit: str, base: str) -> AsyncIterator[Path]:
        """A checkout of exactly `commit`, deleted afterwards."""
        async with self.temporary(name) as holder:
            (folder := holder / safe_name(name)).mkdir()
            await self.clone.check_out(commit, folder, holder / ".index")
            await self.fill_submodules(folder, commit, base, holder)
            await asyncio.to_thread((await self.git_folder(commit, base)).write, folder, holder / ".index")
            yield folder


def submodule_index(indexes: Path, path: str) -> Path:
    return indexes / f".index-{digest(path)[:12]}"
