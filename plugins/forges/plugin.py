from protoagent.sdk import Registry

from .choice import Forges


def register(registry: Registry) -> None:
    registry.provide(Forges, Forges())
