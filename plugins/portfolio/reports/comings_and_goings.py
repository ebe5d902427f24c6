"""What the PM does when a person adds a board to the fleet, or removes one."""

from contextlib import suppress

from protoagent.sdk import Fleet, ProtoagentError, listed

from ..boards.directory import Boards
from ..work.link_store import LinkStore
from .baselines import Baselines
from .feed import BoardFeed


def watch_fleet(fleet: Fleet, boards: Boards, links: LinkStore, baselines: Baselines, feed: BoardFeed) -> None:
    async def baseline(name: str) -> None:
        """Those who are watching the fleet then miss nothing that it does before their next look."""
        readers = baselines.readers()
        if readers or feed.has_begun:
            with suppress(ProtoagentError):  # Their next look says what is wrong.
                board = await boards.get(name)
                await board.fresh_features()
                await baselines.start_unannounced(board, readers)
                if feed.has_begun:
                    await feed.start([board])

    async def left_behind(name: str) -> list[str]:
        try:
            graph = await links.read()
        except ProtoagentError as error:
            return [error.detail]
        waiters = (graph.resolve(it.waiter) for it in graph.links.values() if it.to_board == name)
        found = {
            "Work is held for it, which cannot be sent": [it for it in graph.held if it.board == name],
            "Work waits for it, and will not go on": [it for it in waiters if it in graph.held or it in graph.holds],
            "It still holds features for this PM": [it for it in graph.holds if it.board == name],
        }
        mend = f"Add {name} again under that name, or release or cancel the work."
        return [
            f"{what}: {listed(dict.fromkeys(map(str, nodes)), 5)}. {mend}" for what, nodes in found.items() if nodes
        ]

    fleet.on_join.append(baseline)
    fleet.on_leave.append(left_behind)
