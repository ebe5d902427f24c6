"""The plugins page."""

from typing import NamedTuple

from protoagent.host.pages import Concern, Context, Page, Pages, Query, page_url
from protoagent.plugins.catalog import Catalog, PluginRow

REFRESH_S = 5  # A command can change the plugins without the daemon's knowing.


class PluginStanding(NamedTuple):
    tone: str
    word: str
    detail: str = ""


class PluginsView:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def pages(self) -> Pages:
        return Pages([Page("plugins", "console/plugins.html", self.page, "Plugins", 120)], concerns=self.concerns)

    async def page(self, _: Query) -> Context:
        return {"plugins": [(it, standing_of(it)) for it in await self._catalog.rows()], "refresh_s": REFRESH_S}

    async def concerns(self) -> list[Concern]:
        standings = {it.id: standing_of(it) for it in await self._catalog.rows()}
        return [
            Concern(f"plugin {name}", it.word, f"The plugin {name}", it.detail, page_url("plugins"), "Open plugins")
            for name, it in standings.items()
            if it.tone in ("warn", "bad")
        ]


def standing_of(plugin: PluginRow) -> PluginStanding:
    """What runs now, and what the next start changes."""
    is_unreadable = not plugin.version and bool(plugin.error)
    if plugin.error and (plugin.enabled or is_unreadable):
        return PluginStanding("bad", "Failed", plugin.error)
    if plugin.removed:
        return _restart_due("It was removed, but runs until the daemon restarts.")
    if plugin.outdated:
        then = "the new code loads" if plugin.enabled else "it is off, unless you enable the new code"
        return _restart_due(f"Its old code runs until the daemon restarts. Then {then}.")
    if plugin.loaded and not plugin.enabled:
        return _restart_due("It was disabled, but runs until the daemon restarts.")
    if plugin.enabled and not plugin.loaded:
        return _restart_due("It was enabled, and loads when the daemon restarts.")
    return PluginStanding("good", "Loaded") if plugin.loaded else PluginStanding("backlog", "Off")


def _restart_due(why: str) -> PluginStanding:
    return PluginStanding("warn", "Restart due", why)
