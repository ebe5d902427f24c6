"""Joins the tools for teams to the plan and the reports, which outlive a team."""

from protoagent.sdk import Registry

from .boards.directory import Boards
from .reports.baselines import Baselines
from .reports.feed import BoardFeed
from .reports.last_changes import LastChanges
from .reports.spawned_boards import SpawnedBoards
from .settings import PortfolioSettings
from .teams.limits import Limits
from .teams.on_demand.archives import Archives
from .teams.on_demand.blueprint import Blueprints
from .teams.on_demand.disposal import Disposer
from .teams.on_demand.records import Records
from .teams.on_demand.tools import TeamTools
from .teams.standing import StandingTeams
from .teams.status import StatusTool
from .work.link_store import LinkStore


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
    disposer = Disposer(host, records, links, archives, last_changes.baseline_every_reader)
    limits = Limits(host, settings)
    registry.on_start(limits.apply)
    registry.on_start(archives.load)
    spawned = TeamTools(host, boards, records, Blueprints(registry, settings), disposer)
    spawned.register(registry)
    registry.register_tool(StandingTeams(host, limits).portfolio_up, on_demand=True, for_people=True)
    status = StatusTool(host, boards, settings.read_timeout_s)
    registry.register_tool(status.portfolio_status, read_only=True, on_demand=True)
    return last_changes, spawned
