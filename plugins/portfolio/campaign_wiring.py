"""Joins campaigns to the PM's boards, plan and console."""

from protoagent.sdk import Pages, Registry

from ..forges.api import Forges
from .boards.directory import Boards
from .campaigns.running.engine import Engine
from .campaigns.running.sending import Sender
from .campaigns.store import CampaignStore
from .campaigns.teams import CampaignTeams
from .campaigns.tools import CampaignTools
from .teams.on_demand.tools import TeamTools
from .work.autodispatch import Autodispatcher
from .work.link_store import LinkStore
from .work.waits import Waits


def register_campaigns(
    registry: Registry, boards: Boards, links: LinkStore, dispatcher: Autodispatcher, waits: Waits, spawned: TeamTools
) -> None:
    """Call it after the PM's own pages are registered, since campaigns add to the overview."""
    host, forges = registry.host, registry.require(Forges)
    store = CampaignStore(host.root)
    teams = CampaignTeams(host, boards, spawned, forges, store)
    dispatcher.recipe_of = store.recipe
    sender = Sender(host.name, store, teams, boards, links, dispatcher, waits)
    tools = CampaignTools(host, store, teams, forges, boards, links)

    def pages() -> Pages:
        from .console.campaigns.pages import CampaignPages

        return CampaignPages(store, tools.previews, boards, links).pages()

    tools.register(registry)
    registry.register_pages(pages)
    registry.register_service("Running campaigns", Engine(host, store, boards, links, teams, sender).run)
