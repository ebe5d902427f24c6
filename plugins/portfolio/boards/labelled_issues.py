"""`portfolio.issue_label`: having every board take the issues that have one label."""

import asyncio
import logging

from protoagent.sdk import Model, ProtoagentError

from .client import BoardClient
from .directory import Boards

log = logging.getLogger(__name__)

LOOK_TIMEOUT_S = 600
"""A forge has a team pause between two writes, so many new issues take a while."""


async def watch_label(boards: Boards, label: str, interval_s: float) -> None:
    """Each team reads its own forge with its own token. One that was spun up for a job takes no other work."""
    looks: dict[BoardClient, asyncio.Task[None]] = {}
    unable: set[str] = set()
    async with asyncio.TaskGroup() as group:
        while True:
            looks = {board: look for board, look in looks.items() if not look.done()}
            for board in (await boards.all()).values():
                if not board.agent.spawned and board not in looks:
                    looks[board] = group.create_task(_look(board, label, unable), name=f"the issues of {board.name}")
            await asyncio.sleep(interval_s)


async def _look(board: BoardClient, label: str, unable: set[str]) -> None:
    """A board that is down is reported by its mirror, and trouble with its forge is among its own warnings."""
    try:
        await board.request("POST", "/issues/labelled", Model, {"label": label}, LOOK_TIMEOUT_S)
    except ProtoagentError as error:
        if error.code in ("no_issues", "no_board") and board.name not in unable:
            unable.add(board.name)
            log.warning("The label %s does nothing on %s: %s", label, board.name, error.detail)
