from protoagent.sdk import Registry

from ..boards.directory import Boards
from ..reports.baselines import Baselines
from ..reports.feed import BoardFeed
from ..settings import PortfolioSettings
from ..work.link_store import LinkStore
from .archives import Archives
from .blueprint import Blueprints
from .disposal import Disposer
from .last_changes import LastChanges
from .records import Records
from .spawned_boards import SpawnedBoards
from .tools import TeamTools


def register_teams(
    registry: Registry,
    settings: PortfolioSettings,
    boards: Boards,
    links: LinkStore,
    baselines: Baselines,
    feed: BoardFeed,
) -> LastChanges:
    host = registry.host
    records, archives = Records(host), Archives(host.root)
    links.archived = archives.features
    feed.spawned = SpawnedBoards(records, archives)
    last_changes = LastChanges(host.root / "portfolio_snapshots", boards, baselines, archives)
    disposer = Disposer(host, records, links, archives, last_changes)
    registry.on_start(archives.load)
    TeamTools(host, boards, records, Blueprints(registry, settings), disposer).register(registry)
    return last_changes
