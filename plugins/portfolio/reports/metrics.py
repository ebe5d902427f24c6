from collections import Counter

from protoagent.sdk import Metric

from ...project_board.api import LANES
from ..boards.directory import Boards, sync_all
from ..work.link_store import LinkStore


async def portfolio_metrics(boards: Boards, links: LinkStore) -> list[Metric]:
    """The boards are probed now. No reader's diff is consumed."""
    clients = (await boards.all()).values()
    await sync_all(clients)
    up = [client for client in clients if not client.error]
    lanes = Counter(feature.board_state for client in up for feature in client.features.values())
    states = {"reachable": len(up), "unreachable": len(clients) - len(up)}
    return [
        Metric("boards", "Boards in the fleet.", states, ["state"]),
        Metric("fleet_features", "Features on reachable boards.", {str(it): lanes[it] for it in LANES}, ["lane"]),
        Metric("held_work", "Features that are held until their blockers merge.", len((await links.read()).held)),
    ]
