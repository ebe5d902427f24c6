"""Plugins installed from git, and the ones that were enabled by command. Nothing here runs a plugin's code."""

import asyncio
import shutil
import tempfile
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from protoagent.basics.errors import BadInput, Conflict, NotFound
from protoagent.basics.models import FILLED, Arguments, Model, Word
from protoagent.basics.text import shorten
from protoagent.jobs.git import Git, GitError
from protoagent.plugins.manifest import MANIFEST, bundled_manifests, read_manifest
from protoagent.storage.json_file import Document, JsonFile

_SAFE_GIT = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_LFS_SKIP_SMUDGE": "1"}


def _no_credentials(url: str) -> str:
    parts = urlsplit(url)
    if parts.password or (parts.username and parts.scheme.startswith("http")):
        raise ValueError("must not hold a token or password; use a git credential helper or SSH")
    return url


class Source(Arguments):
    url: Annotated[Word, FILLED, AfterValidator(_no_credentials)]
    ref: Word = Field("", description="A commit, tag or branch. It is pinned to the commit that it names now.")
    force: bool = Field(False, description="Replace a plugin that is installed from another commit.")


class Installed(Model):
    id: str
    url: str
    ref: str
    commit: str


class PluginList(Document):
    installed: dict[str, Installed] = {}
    enabled: list[str] = []


class InstalledPlugins:
    def __init__(self, root: Path) -> None:
        self._folder = root / "plugins"
        self.file = JsonFile(root / "plugins.json", PluginList)

    def folder_of(self, plugin: Installed) -> Path:
        """One folder per commit, so that replacing a plugin never changes the files of the one that is running."""
        return self._folder / plugin.id / plugin.commit

    async def install(self, source: Source) -> Installed:
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".new-") as scratch:
            checkout = Path(scratch) / "checkout"
            commit = await _check_out(source, checkout)
            if not (checkout / MANIFEST).is_file():
                raise BadInput(
                    f"{source.url} has no {MANIFEST} at its top, so it is not a plugin.", code="bad_manifest"
                )
            plugin = Installed(id=read_manifest(checkout).id, url=source.url, ref=source.ref, commit=commit)
            if plugin.id in bundled_manifests():
                raise BadInput(f"{plugin.id} is the id of a bundled plugin, which cannot be replaced.", code="id_taken")
            async with self.file.edit() as stored:
                replaces = plugin.id in stored.installed and stored.installed[plugin.id].commit != commit
                if replaces and not source.force:
                    raise Conflict(f"{plugin.id} is installed from another commit; update it instead (--force).")
                if not (folder := self.folder_of(plugin)).exists():
                    folder.parent.mkdir(exist_ok=True)
                    checkout.rename(folder)
                stored.installed[plugin.id] = plugin
                if replaces:  # New code needs a new decision to trust it.
                    stored.enabled = [it for it in stored.enabled if it != plugin.id]
        return plugin

    async def set_enabled(self, plugin_id: str, enabled: bool) -> None:
        async with self.file.edit() as stored:
            stored.enabled = [it for it in stored.enabled if it != plugin_id] + [plugin_id] * enabled

    async def remove(self, plugin_id: str) -> None:
        async with self.file.edit() as stored:
            if plugin_id not in stored.installed:
                raise NotFound(f"{shorten(plugin_id, 80)} was not installed from git.", code="unknown_plugin")
            del stored.installed[plugin_id]
            stored.enabled = [it for it in stored.enabled if it != plugin_id]

    async def prune(self, in_use: set[Path]) -> None:
        """Delete the files of plugins that were removed or replaced, but for those that are running."""
        kept = in_use | {self.folder_of(it) for it in (await self.file.read()).installed.values()}
        for folder in self._folder.glob("[a-z]*/*"):
            if folder not in kept:
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


async def _check_out(source: Source, folder: Path) -> str:
    if (Path(source.url) / MANIFEST).is_file() and not (Path(source.url) / ".git").exists():
        raise BadInput(f"{source.url} is not a git repository of its own; to load it as it is, set plugins.dir.")
    try:
        clone = ("clone", "--quiet", "--no-checkout", "--config", "core.symlinks=false", "--")
        await Git(Path.cwd(), _SAFE_GIT).run(*clone, source.url, str(folder))
    except GitError as error:
        raise BadInput(error.about(f"{source.url} could not be cloned"), code="bad_url") from None
    git, ref = Git(folder, _SAFE_GIT), source.ref or "HEAD"
    commit = await git.resolve(f"{ref}^{{commit}}") or await git.resolve(f"origin/{ref}^{{commit}}")
    if commit is None or not commit.isalnum():
        raise BadInput(f"{source.url} has no commit, tag or branch named {ref}.", code="bad_ref")
    await git.run("checkout", "--quiet", "--detach", commit)
    await asyncio.to_thread(shutil.rmtree, folder / ".git")
    return commit
