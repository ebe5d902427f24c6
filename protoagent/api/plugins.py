"""The tools that list and change the plugins. A change takes effect at the next start."""

from protoagent.basics.models import Arguments, Model, Word
from protoagent.plugins.catalog import Catalog, PluginChange, PluginRow
from protoagent.plugins.installed import Source
from protoagent.tools.registry import NoArguments, Tool


class OnePlugin(Arguments):
    id: Word


class PluginRows(Model):
    plugins: list[PluginRow]


def plugin_tools(catalog: Catalog) -> list[Tool]:
    async def list_plugins(_: NoArguments) -> PluginRows:
        """List the plugins, and whether each is enabled."""
        return PluginRows(plugins=await catalog.rows())

    async def install_plugin(args: Source) -> PluginChange:
        """Install a plugin from a git repository. That does not enable it."""
        return await catalog.install(args)

    async def enable_plugin(args: OnePlugin) -> PluginChange:
        """Load a plugin from the next start on. Its code then runs with the daemon's rights."""
        return await catalog.enable(args.id)

    async def disable_plugin(args: OnePlugin) -> PluginChange:
        """Leave a plugin out from the next start on."""
        return await catalog.disable(args.id)

    async def remove_plugin(args: OnePlugin) -> PluginChange:
        """Delete an installed plugin."""
        return await catalog.remove(args.id)

    tools = (list_plugins, install_plugin, enable_plugin, disable_plugin, remove_plugin)
    return [Tool.of(it, read_only=it is list_plugins, for_people=True) for it in tools]
