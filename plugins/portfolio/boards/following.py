"""Keeping the mirrors of some boards current."""

import asyncio
from collections.abc import Iterable

from protoagent.sdk import Agent, cancel_all

from .client import BoardClient


class Following:
    """Keeps one waiting request open to each board. A board whose URL or token changes is followed afresh."""

    def __init__(self) -> None:
        self._tasks: dict[Agent, asyncio.Task[None]] = {}

    async def only(self, wanted: Iterable[BoardClient]) -> None:
        clients = {client.agent: client for client in wanted}
        await cancel_all(self._tasks.pop(agent) for agent in self._tasks.keys() - clients.keys())
        for agent, client in clients.items():
            if agent in self._tasks and self._tasks[agent].done():
                self._tasks.pop(agent).result()
            if agent not in self._tasks:
                self._tasks[agent] = asyncio.create_task(client.follow(), name=f"follow {agent.name}")
