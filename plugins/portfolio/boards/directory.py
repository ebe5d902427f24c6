"""Every agent in the fleet is a board, under the same name."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from protoagent.sdk import Host, NotFound, Signal, listed, shorten

from ...project_board.api import Brief
from ..settings import PortfolioSettings
from .client import BoardClient
from .text_dispatch import TextDispatcher

Mirrors = Mapping[str, Mapping[str, Brief] | None]
"""Each known board's features, or None for a board that cannot be read now."""


class Boards:
    def __init__(self, host: Host, settings: PortfolioSettings) -> None:
        self.changed = Signal()
        """Sent when a mirror changes, and when a board goes down or comes back."""
        self._host = host
        self.settings = settings
        self._in_text = TextDispatcher(host.root / "portfolio_text_dispatches.json", settings)
        self._clients: dict[str, BoardClient] = {}

    async def all(self) -> dict[str, BoardClient]:
        """By name. A client lasts as long as its agent's id, through any rename."""
        clients = {}
        for agent in await self._host.fleet.agents():
            client = self._clients.get(agent.id) or BoardClient(
                agent, self._host.peers, self.settings, self.changed, self._in_text
            )
            client.agent = agent
            clients[agent.id] = client
        self._clients = clients
        return {client.name: client for client in clients.values()}

    async def get(self, name: str) -> BoardClient:
        return find_board(await self.all(), name)

    async def pick(self, names: Sequence[str]) -> list[BoardClient]:
        """The named boards, or all of them when none is named."""
        known = await self.all()
        return list(dict.fromkeys(find_board(known, name) for name in names) if names else known.values())


def find_board(known: Mapping[str, BoardClient], name: str) -> BoardClient:
    if name in known:
        return known[name]
    for client in known.values():
        if name.lower() == client.name.lower() or name == client.agent.id:
            return client
    others = f"the boards are: {listed(known)}" if known else "there are none yet; add one (`protoagent fleet add`)"
    raise NotFound(f"No board is named {shorten(name, 80)}; {others}.", code="unknown_board")


async def sync_all(clients: Iterable[BoardClient]) -> None:
    await asyncio.gather(*(client.sync() for client in clients))


def mirrors_of(known: Mapping[str, BoardClient]) -> Mirrors:
    return {name: None if client.error else client.features for name, client in known.items()}
