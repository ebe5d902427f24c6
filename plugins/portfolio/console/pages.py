"""Puts the PM's pages together."""

from protoagent.sdk import Concern, Host, Pages

from ..boards.directory import Boards
from ..teams.on_demand.archives import Archives
from ..work.link_store import LinkStore
from .fleet import FleetPages
from .overview.pages import OverviewPages
from .plan.pages import PlanPages
from .reads import POLL_S, BoardReads
from .report import report_page
from .team import TeamPages


def portfolio_pages(host: Host, boards: Boards, links: LinkStore, archives: Archives, *, following: bool) -> Pages:
    reads = BoardReads(boards, following=following)
    overview, fleet = OverviewPages(host, reads, links, archives), FleetPages(host, reads.current)
    team, plan = TeamPages(boards, reads, links, archives), PlanPages(host, reads, links)
    pages = [*overview.pages(), *team.pages(), *plan.pages(), report_page(host), *fleet.pages().pages]

    async def concerns() -> list[Concern]:
        return [*await fleet.concerns(), *await plan.concerns()]

    return Pages(pages, [boards.changed, links.changed], None if following else POLL_S, overview.asking, concerns)
