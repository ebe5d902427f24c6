"""Telling when two URLs lead to one daemon, whose work would then be counted twice."""

import asyncio
from collections.abc import Sequence

from yarl import URL

from protoagent.basics.errors import BadInput, PeerError
from protoagent.basics.models import Model
from protoagent.fleet.peers import Peer, Peers

PROBE_TIMEOUT_S = 2
_THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}


class Health(Model):
    ok: bool
    version: str | None = None
    run: str = ""
    """Random, and new at each start of the daemon."""


async def health_of(peers: Peers, peer: Peer) -> Health:
    try:
        return await peers.request(Peer(peer.name, peer.url), "GET", "/healthz", Health, timeout_s=PROBE_TIMEOUT_S)
    except PeerError:
        return Health(ok=False)


async def refuse_duplicate(peers: Peers, url: str, fleet: Sequence[Peer]) -> None:
    """Only daemons with the same port and path are asked who they are, so that adding one does not ask the fleet."""
    new = URL(url)
    alike = [it for it in fleet if it.url and (URL(it.url).port, URL(it.url).path) == (new.port, new.path)]
    same = [it for it in alike if {new.host, URL(it.url).host} <= _THIS_MACHINE]
    if alike and not same and (run := (await health_of(peers, Peer(url, url))).run):
        others = await asyncio.gather(*(health_of(peers, it) for it in alike))
        same = [it for it, health in zip(alike, others, strict=True) if health.run == run]
    if same:
        raise BadInput(f"{url} is already in the fleet, as {same[0].name}.", code="url_taken")
