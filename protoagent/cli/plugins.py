"""`protoagent plugins`. With no daemon running it works on the instance itself, so a plugin can always be disabled."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer
from pydantic_core import to_jsonable_python

from protoagent.basics.models import validate
from protoagent.cli.output import print_json, print_table, say
from protoagent.config.cascade import load_config
from protoagent.instance.client import Client, JsonOption, TokenOption, UrlOption
from protoagent.instance.lock import hold_instance, is_held
from protoagent.instance.paths import instance_root
from protoagent.plugins.catalog import Catalog, with_requirements
from protoagent.plugins.installed import Source
from protoagent.plugins.manifest import Manifest

plugins = typer.Typer(no_args_is_help=True)

PluginId = Annotated[str, typer.Argument(metavar="ID", help="The plugin's id.")]


@plugins.command("list")
def list_plugins(url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False) -> None:
    """List the bundled and installed plugins."""

    async def rows(catalog: Catalog) -> Any:
        return {"plugins": await catalog.rows()}

    result = _run(url, token, ("GET", "/api/plugins"), rows)
    if as_json:
        print_json(result)
        return
    table = [
        (it["id"], it["version"], _state(it), f"{it['source']} {it.get('commit', '')[:10]}", it["description"])
        for it in result["plugins"]
    ]
    print_table(["plugin", "version", "state", "source", "does"], table)


@plugins.command()
def install(
    source: Annotated[str, typer.Argument(metavar="GIT_URL", help="A git URL or a local repository.")],
    ref: Annotated[str, typer.Option(help="A commit, tag or branch. Default: the repository's HEAD.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Replace one that is installed from another commit.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Install a plugin at a pinned commit. None of its code runs until it is enabled."""
    body = {"url": str(Path(source).resolve()) if Path(source).is_dir() else source, "ref": ref, "force": force}
    request = ("POST", "/api/plugins/install", body)
    plugin = _run(url, token, request, lambda catalog: catalog.install(validate(Source, body, "Bad source")))["plugin"]
    say(f"Installed {plugin['id']} at {plugin['commit'][:10]}.")
    if not plugin["enabled"]:
        say(f"Once you trust it, run `protoagent plugins enable {plugin['id']}`.")


@plugins.command()
def enable(plugin_id: PluginId, url: UrlOption = None, token: TokenOption = None) -> None:
    """Load a plugin from the next start on. It runs with all the daemon's rights."""
    _run(url, token, ("POST", f"{_path(plugin_id)}/enable"), lambda catalog: catalog.enable(plugin_id))
    say(f"{plugin_id} loads when the daemon next starts.")


@plugins.command()
def disable(plugin_id: PluginId, url: UrlOption = None, token: TokenOption = None) -> None:
    """Stop loading a plugin from the next start on."""
    _run(url, token, ("POST", f"{_path(plugin_id)}/disable"), lambda catalog: catalog.disable(plugin_id))
    say(f"{plugin_id} is left out when the daemon next starts.")


@plugins.command()
def remove(plugin_id: PluginId, url: UrlOption = None, token: TokenOption = None) -> None:
    """Remove an installed plugin. The state that it stored stays."""
    result = _run(url, token, ("DELETE", _path(plugin_id)), lambda catalog: catalog.remove(plugin_id))
    say(f"Removed {plugin_id}." + (" It runs until the daemon restarts." if result["restart_recommended"] else ""))


def enabled_manifests() -> list[Manifest]:
    async def read(catalog: Catalog) -> list[Manifest]:
        manifests = await catalog.manifests()
        enabled = with_requirements(manifests, await catalog.wanted())
        return [manifest for manifest in manifests.values() if manifest.id in enabled]

    root = instance_root()
    return asyncio.run(read(Catalog(root, load_config(root))))


def _run(
    url: str | None, token: str | None, request: tuple[Any, ...], here: Callable[[Catalog], Awaitable[Any]]
) -> Any:
    root = instance_root()
    if url or os.environ.get("PROTOAGENT_URL") or is_held(root):
        return Client(url, token).request(*request)

    async def without_daemon() -> Any:
        async with hold_instance(root):
            return to_jsonable_python(await here(Catalog(root, load_config(root))))

    return asyncio.run(without_daemon())


def _path(plugin_id: str) -> str:
    return f"/api/plugins/{quote(plugin_id, safe='')}"


def _state(row: Any) -> str:
    if "error" in row:
        return f"failed: {row['error']}"
    if row.get("outdated"):
        return f"{'removed' if row.get('removed') else 'replaced'}, but runs until a restart"
    return "loaded" if row["loaded"] else "enabled" if row["enabled"] else "off"
