from aiohttp import web

from protoagent.sdk import Registry

from .choice import Forges
from .settings import ForgeSettings


def register(registry: Registry) -> None:
    forges = Forges(registry.config(ForgeSettings), registry.host.root / "forges")
    registry.provide(Forges, forges)
    registry.register_public_routes([web.post("/webhook", forges.news.webhook)])
    registry.on_stop(forges.close)
