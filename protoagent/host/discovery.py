"""Finding agents that are not in the fleet yet. It happens only when asked, and never sends a token."""

import asyncio

from yarl import URL

from protoagent.basics.addresses import is_loopback
from protoagent.basics.errors import PeerError
from protoagent.basics.models import Model
from protoagent.basics.text import shorten
from protoagent.config.settings import DiscoverySettings
from protoagent.fleet.peers import Peer
from protoagent.host.host import Host
from protoagent.instance.lock import running_daemon
from protoagent.instance.paths import box_root

PROBE_TIMEOUT_S = 2
PROBES_AT_ONCE = 256


class Discovered(Model):
    name: str
    url: str
    host: str
    port: int


class _Card(Model):
    name: str


async def discover(host: Host) -> list[Discovered]:
    """The running instances of this box, and whatever shows an agent card on the configured hosts and ports."""
    known = {_place(URL(url)) for url in (host.url, *(agent.url for agent in await host.fleet.agents())) if url}
    urls = [*await asyncio.to_thread(_co_located), *_configured(host.settings.fleet.discovery)]
    unknown = {_place(url): url for url in reversed(urls) if _place(url) not in known}
    places = asyncio.Semaphore(PROBES_AT_ONCE)

    async def probe(url: URL) -> Discovered | None:
        try:
            async with places:
                peer, path = Peer(str(url), str(url)), "/.well-known/agent-card.json"
                card = await host.peers.request(peer, "GET", path, _Card, timeout_s=PROBE_TIMEOUT_S)
        except PeerError:
            return None
        return Discovered(name=shorten(card.name, 200), url=str(url), host=url.host or "", port=url.port or 0)

    found = await asyncio.gather(*map(probe, unknown.values()))
    return sorted(filter(None, found), key=lambda it: (it.host, it.port))


def _co_located() -> list[URL]:
    running = (running_daemon(path.parent) for path in box_root().glob("*/daemon.json"))
    return [URL(address.url) for address in running if address]


def _configured(settings: DiscoverySettings) -> list[URL]:
    return [URL.build(scheme="http", host=host, port=port) for host, port in settings.targets()]


def _place(url: URL) -> tuple[str, int | None]:
    return "localhost" if is_loopback(url.host or "") else url.host or "", url.port
