from protoagent.sdk import Registry

from ..boards.directory import Boards
from ..reports.baselines import Baselines
from ..reports.feed import BoardFeed
from ..settings import PortfolioSettings
from ..work.link_store import LinkStore
from .limits import Limits
from .on_demand.archives import Archives
from .on_demand.blueprint import Blueprints
from .on_demand.disposal import Disposer
from .on_demand.last_changes import LastChanges
from .on_demand.records import Records
from .on_demand.spawned_boards import SpawnedBoards
from .on_demand.tools import TeamTools
from .standing import StandingTeams
from .status import StatusTool


def register_teams(
    registry: Registry,
    settings: PortfolioSettings,
    boards: Boards,
    links: LinkStore,
    baselines: Baselines,
    feed: BoardFeed,
    archives: Archives,
) -> tuple[LastChanges, TeamTools]:
    host = registry.host
    records = Records(host)
    links.archived, links.archived_repos = archives.features, archives.repos
    feed.spawned = SpawnedBoards(records, archives)
    last_changes = LastChanges(host.root / "portfolio_snapshots", boards, baselines, archives)
    disposer = Disposer(host, records, links, archives, last_changes)
    limits = Limits(host, settings)
    registry.on_start(limits.apply)
    registry.on_start(archives.load)
    spawned = TeamTools(host, boards, records, Blueprints(registry, settings), disposer)
    spawned.register(registry)
    registry.register_tool(StandingTeams(host, limits).portfolio_up, on_demand=True, for_people=True)
    status = StatusTool(host, boards, settings.read_timeout_s)
    registry.register_tool(status.portfolio_status, read_only=True, on_demand=True)
    return last_changes, spawned
