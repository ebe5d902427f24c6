import logging
from functools import partial

from protoagent.sdk import Pages, Registry, StorageError

from .approval_tools import register_approval_tools
from .autodispatch import Autodispatcher
from .baselines import Baselines
from .board_tools import BoardTools
from .boards import Boards
from .dispatch import Dispatcher
from .feed import BoardFeed
from .fleet_tools import FleetTools
from .follow import Follower, Releaser
from .link_store import LinkStore
from .metrics import portfolio_metrics
from .prompt import PM_PROMPT
from .routes import routes
from .settings import PortfolioSettings
from .team_questions import announce_team_questions
from .teams.wiring import register_teams
from .watch import Watch

log = logging.getLogger(__name__)


def register(registry: Registry) -> None:
    host, settings = registry.host, registry.config(PortfolioSettings)
    boards, links = Boards(host, settings), LinkStore(host)
    autodispatcher = Autodispatcher(boards, links, host.activity)
    snapshots = host.root / "portfolio_snapshots"
    baselines, feed = Baselines(snapshots), BoardFeed(host.activity, snapshots / ".feed")
    board_tools = BoardTools(boards, Dispatcher(host))
    diffs = register_teams(registry, settings, boards, links, baselines, feed)
    fleet_tools = FleetTools(boards, links, diffs, autodispatcher)

    async def open_links() -> None:
        """Tie the links to their boards' ids before any can be renamed."""
        try:
            await links.read()
        except StorageError as error:
            log.error("%s", error.detail)

    def pages() -> Pages:
        from .console.pages import PortfolioPages

        return PortfolioPages(host, boards, links, following=settings.follow).pages()

    registry.register_pages(pages)
    board_tools.register(registry)
    register_approval_tools(registry, boards, settings)
    fleet_tools.register(registry)
    Watch(host, boards, baselines, feed, autodispatcher).register(registry)
    registry.register_routes(routes(host.fleet, board_tools, fleet_tools))
    registry.register_prompt(PM_PROMPT)
    registry.register_metrics(partial(portfolio_metrics, boards, links))
    registry.on_start(open_links)
    registry.on_stop(autodispatcher.close)
    if settings.follow:
        registry.register_service("Following the boards", Follower(host, boards, feed).run)
        questions = partial(announce_team_questions, host, boards, settings.read_timeout_s)
        registry.register_service("The news of teams' questions", questions)
        registry.register_service("Releasing held work", Releaser(host, boards, links, autodispatcher).run)
