import logging
from functools import partial

from protoagent.sdk import Pages, Registry, StorageError

from .boards.approval_tools import register_approval_tools
from .boards.directory import Boards
from .boards.dispatch import Dispatcher
from .boards.labelled_issues import watch_label
from .boards.team_questions import announce_team_questions
from .boards.tools import BoardTools
from .campaign_wiring import register_campaigns
from .prompt import PM_PROMPT
from .reports.baselines import Baselines
from .reports.comings_and_goings import watch_fleet
from .reports.feed import BoardFeed
from .reports.follow import Follower
from .reports.metrics import portfolio_metrics
from .reports.morning import MorningReport
from .reports.tools import ReportTools
from .reports.watch import Watch
from .routes import routes
from .settings import PortfolioSettings
from .team_wiring import register_teams
from .teams.on_demand.archives import Archives
from .work.autodispatch import Autodispatcher
from .work.holder import Holder
from .work.link_store import LinkStore
from .work.planner import Planner
from .work.sequencer import Sequencer
from .work.steering import SteeringTools
from .work.tools import WorkTools
from .work.waits import Waits

log = logging.getLogger(__name__)


def register(registry: Registry) -> None:
    host, settings = registry.host, registry.config(PortfolioSettings)
    boards, links = Boards(host, settings), LinkStore(host)
    waits, holder, archives = Waits(host, settings, links), Holder(links), Archives(host.root)
    sender = Autodispatcher(boards, links, waits, host.activity)
    snapshots = host.root / "portfolio_snapshots"
    baselines, feed = Baselines(snapshots), BoardFeed(host.activity, snapshots / ".feed", boards, links)
    diffs, spawned = register_teams(registry, settings, boards, links, baselines, feed, archives)
    watch_fleet(host.fleet, boards, links, baselines, feed)

    async def open_links() -> None:
        """Tie the links to their boards' ids before any can be renamed."""
        try:
            await links.read()
        except StorageError as error:
            log.error("%s", error.detail)

    def pages() -> Pages:
        from .console.pages import portfolio_pages

        return portfolio_pages(host, boards, links, archives, following=settings.follow)

    registry.register_pages(pages)
    BoardTools(boards, Dispatcher(host)).register(registry)
    SteeringTools(boards, links, sender, holder).register(registry)
    register_approval_tools(registry, boards, settings)
    ReportTools(boards, links, diffs).register(registry)
    registry.register_tool(MorningReport(host, boards, links, archives).portfolio_report, read_only=True)
    WorkTools(boards, links, Planner(host.name, boards, links, sender, holder), sender, waits).register(registry)
    Watch(host, boards, baselines, feed, sender).register(registry)
    register_campaigns(registry, boards, links, sender, waits, spawned)
    registry.register_routes(routes(host))
    registry.register_prompt(PM_PROMPT)
    registry.register_metrics(partial(portfolio_metrics, boards, links))
    registry.on_start(open_links)
    registry.on_stop(links.close)
    registry.on_stop(sender.close)
    registry.register_service("Keeping the links", Sequencer(host, boards, links, sender, holder, waits).run)
    if settings.issue_label:
        watching = partial(watch_label, boards, settings.issue_label, settings.issue_interval_s)
        registry.register_service("Watching for labelled issues", watching)
    if settings.follow:
        registry.register_service("Following the boards", Follower(host, boards, feed).run)
        questions = partial(announce_team_questions, host, boards, settings.read_timeout_s)
        registry.register_service("The news of teams' questions", questions)
