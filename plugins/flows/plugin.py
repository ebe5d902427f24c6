from protoagent.sdk import JsonFile, Registry

from .catalog import Flows, Variants


def register(registry: Registry) -> None:
    registry.provide(Flows, Flows(JsonFile(registry.host.root / "flows" / "variants.json", Variants)))
