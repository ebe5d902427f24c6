"""Loading the enabled plugins, each after those that it requires."""

import inspect
import logging
from collections.abc import Iterable, Mapping

from aiohttp import web

from protoagent.basics.errors import ConfigError
from protoagent.basics.redaction import redact
from protoagent.basics.text import did_you_mean, listed, shorten
from protoagent.config.cascade import Config
from protoagent.host.host import Host
from protoagent.host.registry import Registry
from protoagent.plugins.catalog import Catalog, with_requirements
from protoagent.plugins.imported import using_code
from protoagent.plugins.manifest import Manifest

log = logging.getLogger(__name__)


async def load_plugins(host: Host, also: Iterable[str] = ()) -> list[Registry]:
    """A plugin that fails is reported and left out, with those that require it. A mistake in the config is fatal."""
    catalog = host.plugins
    catalog.also = list(also)
    await catalog.prune()
    manifests = await catalog.manifests()
    loaded: list[Registry] = []
    for manifest in await plugins_to_load(catalog, manifests):
        registry = Registry(host, manifest, loaded[-1].provided if loaded else {})
        if failed := [it for it in manifest.requires if it not in catalog.loaded]:
            catalog.errors[manifest.id] = f"It requires {listed(failed)}, which did not load."
        elif manifest.own_process and host.instance.shares_process:
            catalog.errors[manifest.id] = (
                "It needs a process of its own, and a PM's local teams share one; "
                "run this team by itself (`protoagent serve`), and add it as a remote (`protoagent fleet add`)."
            )
        elif catalog.is_bundled(manifest.id):
            await _register(registry)
        elif failure := await _try_out(registry):
            catalog.errors[manifest.id] = failure
        if manifest.id not in catalog.errors:
            _adopt(host, registry)
            catalog.loaded[manifest.id] = manifest
            loaded.append(registry)
    for manifest in manifests.values():
        unused = manifest.id not in catalog.loaded and manifest.id not in catalog.errors
        if unused and host.config.has_section(manifest.config_section, shared=False):
            log.warning(
                "The config has a %s section, but plugins.enabled does not name %s.",
                manifest.config_section,
                manifest.id,
            )
    for plugin_id, error in catalog.errors.items():
        log.error("The plugin %s did not load: %s", plugin_id, error)
    return loaded


async def plugins_to_load(catalog: Catalog, manifests: dict[str, Manifest]) -> list[Manifest]:
    """In their order. This raises for a mistake in the config, and runs no plugin's code."""
    catalog.config.check_sections([*catalog.errors, *(manifest.config_section for manifest in manifests.values())])
    wanted = await catalog.wanted()
    for plugin_id in wanted:
        if missing := with_requirements(manifests, [plugin_id]) - manifests.keys() - {plugin_id}:
            catalog.errors[plugin_id] = f"It requires {listed(sorted(missing))}, which is not there."
    return load_order(catalog.config, manifests, [it for it in wanted if it not in catalog.errors])


async def _register(registry: Registry) -> None:
    registered = registry.manifest.load(registry.manifest.entrypoint).register(registry)
    if inspect.isawaitable(registered):
        await registered


async def _try_out(registry: Registry) -> str:
    """Take someone else's plugin through all that could stop the daemon's start, and say what went wrong."""
    try:
        registry.host.plugins_in_use.enter_context(using_code(registry.manifest))
        await _register(registry)
        web.Application().add_routes([*registry.routes, *registry.public_routes])
        names = [tool.name for tool in registry.tools]
        if taken := {name for name in names if name in registry.host.tools or names.count(name) > 1}:
            return f"There already is a tool named {listed(sorted(taken))}."
        for tool in registry.tools:
            tool.arguments.model_json_schema()
            tool.result.model_json_schema(mode="serialization")
        while registry.start_hooks:
            await registry.start_hooks.pop(0)()
    except ConfigError:
        raise
    except (Exception, SystemExit) as error:
        log.debug("The plugin %s failed here:", registry.manifest.id, exc_info=True)
        return redact(shorten(f"{type(error).__name__}: {error}", 500))
    return ""


def _adopt(host: Host, registry: Registry) -> None:
    host.agent.prompts += registry.prompts
    for tool in registry.tools:
        host.tools.add(tool, for_pm=registry.for_pm)
    for skill in registry.skills:
        host.skills.add(skill)
    host.scheduler.routines.update(registry.routines)
    host.skills.text_handlers += registry.text_handlers
    host.skills.executor = registry.executor or host.skills.executor


def load_order(config: Config, manifests: Mapping[str, Manifest], enabled: Iterable[str]) -> list[Manifest]:
    ordered: dict[str, Manifest] = {}

    def visit(plugin_id: str, wanted_by: tuple[str, ...]) -> None:
        if plugin_id not in manifests:
            hint = did_you_mean(plugin_id, manifests) or f" (the plugins are: {listed(manifests)})"
            named = f"{wanted_by[-1]}, which requires {plugin_id}" if wanted_by else plugin_id
            raise config.error(("plugins", "enabled"), f"names {named}, and there is no such plugin{hint}")
        if plugin_id in wanted_by:
            raise config.error(("plugins", "enabled"), f"has a circle: {' requires '.join((*wanted_by, plugin_id))}")
        for required in manifests[plugin_id].requires:
            visit(required, (*wanted_by, plugin_id))
        ordered.setdefault(plugin_id, manifests[plugin_id])

    for plugin_id in enabled:
        visit(plugin_id.lower(), ())
    return list(ordered.values())
