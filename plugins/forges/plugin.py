from aiohttp import web

from protoagent.sdk import Registry

from .choice import Forges
from .hosted.accounts import Accounts
from .settings import ForgeSettings


def register(registry: Registry) -> None:
    host = registry.host
    forges = Forges(registry.config(ForgeSettings), host.root / "forges", host.shared.one(Accounts))
    registry.provide(Forges, forges)
    registry.register_public_routes([web.post("/webhook", forges.news.webhook)])
    registry.on_stop(forges.close)
