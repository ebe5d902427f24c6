"""Every plugin that an instance could load, and what may be done with them. It works with or without a daemon."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from protoagent.basics.errors import BadInput, Conflict, NotFound
from protoagent.basics.models import Model, omitted_if_empty
from protoagent.basics.text import listed, shorten
from protoagent.config.cascade import Config
from protoagent.plugins.installed import Installed, InstalledPlugins, Source
from protoagent.plugins.manifest import MANIFEST, Manifest, bundled_manifests, read_manifest

_REMOVED = {"source": "", "loaded": False, "outdated": True, "removed": True}


class PluginRow(Model):
    id: str
    version: str
    description: str
    requires: tuple[str, ...]
    source: str
    """`bundled`, a folder, or a git URL."""
    ref: str = omitted_if_empty(default="")
    commit: str = omitted_if_empty(default="")
    enabled: bool
    """It will load at the next start."""
    loaded: bool
    outdated: bool = omitted_if_empty(default=False)
    """Code of it that has been replaced or removed runs until the daemon restarts."""
    removed: bool = omitted_if_empty(default=False)
    kept_by: str = omitted_if_empty(default="")
    """Why it cannot be disabled."""
    error: str = omitted_if_empty(default="")


class PluginChange(Model):
    plugin: PluginRow | None
    installed: list[str] = omitted_if_empty(default_factory=list)
    removed: str = omitted_if_empty(default="")
    enabled: bool
    restart_recommended: bool


@dataclass
class Catalog:
    """The plugins that an instance could load, with installing, enabling and removing them."""

    root: Path
    config: Config
    also: list[str] = field(default_factory=list)
    """Plugins that the command which runs the daemon needs, such as portfolio under `up`."""
    loaded: dict[str, Manifest] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    """Why a plugin did not load, or its manifest could not be read."""

    def __post_init__(self) -> None:
        self._installed = InstalledPlugins(self.root)
        self._bundled = bundled_manifests()

    def is_bundled(self, plugin_id: str) -> bool:
        return plugin_id in self._bundled

    async def manifests(self) -> dict[str, Manifest]:
        """Bundled, then installed, then those in plugins.dir. The first with an id keeps it."""
        folders = {
            it.id: self._installed.folder_of(it) for it in (await self._installed.file.read()).installed.values()
        }
        found = dict(self._bundled)
        for name, folder in [*folders.items(), *((it.name, it) for it in self._local_folders())]:
            try:
                manifest = read_manifest(folder)
                found.setdefault(manifest.id, manifest)
            except BadInput as error:
                self.errors[name] = error.detail
        return found

    async def wanted(self) -> list[str]:
        """The plugins that the config or a command enabled, less their requirements."""
        by_command = (await self._installed.file.read()).enabled
        return [*map(str.lower, self.config.settings.plugins.enabled), *self.also, *by_command]

    async def rows(self) -> list[PluginRow]:
        manifests, installed = await self.manifests(), (await self._installed.file.read()).installed
        wanted = await self.wanted()
        enabled = with_requirements(manifests, wanted)
        rows = {it.id: self._row(it, installed.get(it.id), it.id in enabled) for it in manifests.values()}
        for row in rows.values():
            row.kept_by = self._kept_by(manifests, wanted, row.id)
        for it in self.loaded.values():
            if it.id not in rows and it.id not in self.errors:
                rows[it.id] = self._row(it, None, False).model_copy(update=_REMOVED)
        for name, why in self.errors.items():
            if name not in rows:
                rows[name] = PluginRow(
                    id=name, version="", description="", requires=(), source="", enabled=False, loaded=False, error=why
                )
                if plugin := installed.get(name):
                    rows[name].source, rows[name].ref, rows[name].commit = plugin.url, plugin.ref, plugin.commit
        return list(rows.values())

    async def install(self, source: Source) -> PluginChange:
        before = {it.id: it.commit for it in (await self._installed.file.read()).installed.values()}
        plugin = await self._installed.install(source)
        if plugin.commit != before.get(plugin.id):
            self.errors.pop(plugin.id, None)  # It was the replaced code that failed.
        await self.prune()
        return await self._change(plugin.id, installed=[plugin.id])

    async def enable(self, plugin_id: str) -> PluginChange:
        manifests = await self._knowing(plugin_id)
        if missing := with_requirements(manifests, [plugin_id]) - manifests.keys():
            raise BadInput(f"{plugin_id} requires {listed(sorted(missing))}; install that first.")
        await self._installed.set_enabled(plugin_id, True)
        return await self._change(plugin_id)

    async def disable(self, plugin_id: str) -> PluginChange:
        self._check_unneeded(await self._knowing(plugin_id), await self.wanted(), plugin_id)
        await self._installed.set_enabled(plugin_id, False)
        return await self._change(plugin_id)

    async def remove(self, plugin_id: str) -> PluginChange:
        manifests = await self.manifests()
        self._check_unneeded(manifests, await self.wanted(), plugin_id)
        if plugin_id in manifests and self.config.has_section(section := manifests[plugin_id].config_section):
            raise Conflict(self.config.error((section,), f"configures {plugin_id}; delete that section first").detail)
        await self._installed.remove(plugin_id)
        self.errors.pop(plugin_id, None)
        await self.prune()
        return await self._change(plugin_id, removed=plugin_id)

    async def prune(self) -> None:
        await self._installed.prune({manifest.folder for manifest in self.loaded.values()})

    def _local_folders(self) -> list[Path]:
        if not (given := self.config.settings.plugins.dir):
            return []
        folder = self.config.path(("plugins", "dir"), given)
        if not folder.is_dir():
            raise self.config.error(("plugins", "dir"), f"is {folder}, which is not a folder")
        return [path.parent for path in sorted([*folder.glob(MANIFEST), *folder.glob(f"*/{MANIFEST}")])]

    async def _knowing(self, plugin_id: str) -> dict[str, Manifest]:
        if plugin_id not in (manifests := await self.manifests()):
            known = listed(manifests)
            raise NotFound(f"No plugin is named {shorten(plugin_id, 80)}; there are: {known}.", code="unknown_plugin")
        return manifests

    def _check_unneeded(self, manifests: dict[str, Manifest], wanted: list[str], plugin_id: str) -> None:
        if why := self._kept_by(manifests, wanted, plugin_id):
            raise Conflict(why)

    def _kept_by(self, manifests: dict[str, Manifest], wanted: list[str], plugin_id: str) -> str:
        if plugin_id in map(str.lower, self.config.settings.plugins.enabled):
            return self.config.error(("plugins", "enabled"), f"names {plugin_id}; take it out there").detail
        if plugin_id in with_requirements(manifests, self.also):
            return f"The command that runs this daemon needs {plugin_id}."
        others = (it for it in wanted if it != plugin_id and plugin_id in with_requirements(manifests, [it]))
        return next((f"{it} requires {plugin_id}; disable {it} first." for it in others), "")

    async def _change(self, plugin_id: str, *, installed: Iterable[str] = (), removed: str = "") -> PluginChange:
        row = next((row for row in await self.rows() if row.id == plugin_id and not row.removed), None)
        enabled = bool(row and row.enabled)
        restart = enabled != (plugin_id in self.loaded) or bool(enabled and row and not row.loaded)
        return PluginChange(
            plugin=row, installed=list(installed), removed=removed, enabled=enabled, restart_recommended=restart
        )

    def _row(self, manifest: Manifest, installed: Installed | None, enabled: bool) -> PluginRow:
        elsewhere = installed.url if installed else str(manifest.folder)
        return PluginRow(
            id=manifest.id,
            version=manifest.version,
            description=manifest.description,
            requires=manifest.requires,
            source="bundled" if self.is_bundled(manifest.id) else elsewhere,
            ref=installed.ref if installed else "",
            commit=installed.commit if installed else "",
            enabled=enabled,
            loaded=self.loaded.get(manifest.id) == manifest,
            outdated=self.loaded.get(manifest.id, manifest) != manifest,
            error=self.errors.get(manifest.id, ""),
        )


def with_requirements(manifests: dict[str, Manifest], ids: Iterable[str]) -> set[str]:
    found, todo = set(), list(ids)
    while todo:
        if (plugin_id := todo.pop()) not in found:
            found.add(plugin_id)
            todo += manifests[plugin_id].requires if plugin_id in manifests else ()
    return found
