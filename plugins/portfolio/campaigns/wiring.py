from protoagent.sdk import Registry

from ...forges.api import Forges
from ..boards.directory import Boards
from ..teams.on_demand.tools import TeamTools
from ..work.autodispatch import Autodispatcher
from ..work.link_store import LinkStore
from ..work.waits import Waits
from .running.engine import Engine
from .running.sending import Sender
from .store import CampaignStore
from .teams import CampaignTeams
from .tools import CampaignTools


def register_campaigns(
    registry: Registry, boards: Boards, links: LinkStore, dispatcher: Autodispatcher, waits: Waits, spawned: TeamTools
) -> None:
    host, forges = registry.host, registry.require(Forges)
    store = CampaignStore(host.root)
    teams = CampaignTeams(host, boards, spawned, forges, store)
    dispatcher.recipe_of = store.recipe
    sender = Sender(host.name, store, teams, boards, links, dispatcher, waits)
    CampaignTools(host, store, teams, forges, boards, links).register(registry)
    registry.register_service("Running campaigns", Engine(host, store, boards, links, teams, sender).run)
