import logging
from functools import partial

from protoagent.sdk import Pages, Registry, StorageError

from .boards.approval_tools import register_approval_tools
from .boards.directory import Boards
from .boards.dispatch import Dispatcher
from .boards.team_questions import announce_team_questions
from .boards.tools import BoardTools
from .prompt import PM_PROMPT
from .reports.baselines import Baselines
from .reports.feed import BoardFeed
from .reports.follow import Follower
from .reports.metrics import portfolio_metrics
from .reports.tools import ReportTools
from .reports.watch import Watch
from .routes import routes
from .settings import PortfolioSettings
from .teams.wiring import register_teams
from .work.autodispatch import Autodispatcher
from .work.link_store import LinkStore
from .work.release import Releaser
from .work.tools import WorkTools

log = logging.getLogger(__name__)


def register(registry: Registry) -> None:
    host, settings = registry.host, registry.config(PortfolioSettings)
    boards, links = Boards(host, settings), LinkStore(host)
    autodispatcher = Autodispatcher(boards, links, host.activity)
    snapshots = host.root / "portfolio_snapshots"
    baselines, feed = Baselines(snapshots), BoardFeed(host.activity, snapshots / ".feed", boards, links)
    board_tools = BoardTools(boards, Dispatcher(host))
    diffs = register_teams(registry, settings, boards, links, baselines, feed)
    report_tools, work_tools = ReportTools(boards, links, diffs), WorkTools(boards, links, autodispatcher)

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
    report_tools.register(registry)
    work_tools.register(registry)
    Watch(host, boards, baselines, feed, autodispatcher).register(registry)
    registry.register_routes(routes(host.fleet, board_tools, report_tools, work_tools))
    registry.register_prompt(PM_PROMPT)
    registry.register_metrics(partial(portfolio_metrics, boards, links))
    registry.on_start(open_links)
    registry.on_stop(autodispatcher.close)
    if settings.follow:
        registry.register_service("Following the boards", Follower(host, boards, feed).run)
        questions = partial(announce_team_questions, host, boards, settings.read_timeout_s)
        registry.register_service("The news of teams' questions", questions)
        registry.register_service("Releasing held work", Releaser(host, boards, links, autodispatcher).run)
