"""Loading the enabled plugins, each after those that it requires."""

import importlib
import inspect
from collections.abc import Iterable, Mapping

from protoagent.config import Config
from protoagent.host import Host
from protoagent.plugins.manifest import Manifest, bundled_manifests
from protoagent.plugins.registry import Registry
from protoagent.text import did_you_mean, listed


async def load_plugins(host: Host, also: Iterable[str] = ()) -> list[Registry]:
    manifests = bundled_manifests()
    host.config.check_sections([manifest.config_section for manifest in manifests.values()])
    loaded: list[Registry] = []
    for manifest in load_order(host.config, manifests, [*host.settings.plugins.enabled, *also]):
        registry = Registry(host, manifest, loaded[-1].provided if loaded else {})
        registered = importlib.import_module(f"{manifest.package}.{manifest.entrypoint}").register(registry)
        if inspect.isawaitable(registered):
            await registered
        for tool in registry.tools:
            host.tools.add(tool)
        for skill in registry.skills:
            host.skills.add(skill)
        host.skills.text_handlers += registry.text_handlers
        host.skills.executor = registry.executor or host.skills.executor
        loaded.append(registry)
    return loaded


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
