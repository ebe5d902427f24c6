"""`portfolio.issue_label`: having every board take the issues that have one label."""

import asyncio
from contextlib import suppress

from protoagent.sdk import Model, ProtoagentError

from .client import BoardClient
from .directory import Boards

LOOK_TIMEOUT_S = 600
"""A forge has a team pause between two writes, so many new issues take a while."""


async def watch_label(boards: Boards, label: str, interval_s: float) -> None:
    """Each team reads its own forge with its own token. One that was spun up for a job takes no other work."""
    looks: dict[BoardClient, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        while True:
            looks = {board: look for board, look in looks.items() if not look.done()}
            for board in (await boards.all()).values():
                if not board.agent.spawned and board not in looks:
                    looks[board] = group.create_task(_look(board, label), name=f"the issues of {board.name}")
            await asyncio.sleep(interval_s)


async def _look(board: BoardClient, label: str) -> None:
    """A board that is down is reported by its mirror, and trouble with its forge is among its own warnings."""
    with suppress(ProtoagentError):
        await board.request("POST", "/issues/labelled", Model, {"label": label}, LOOK_TIMEOUT_S)
