from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from protoagent.sdk import ModelAgent, Pages, Registry

from ..flows.api import ConfigRules, Flows, History
from ..forges.api import Forges
from . import parent
from .delivery.boards import config_warnings
from .delivery.channels import in_daemon
from .delivery.config import clone_config
from .full import flow as full
from .lenses import flow as lenses
from .presentation import PRESENTATION
from .tools import ReviewTools


def register(registry: Registry) -> None:
    flows, history = registry.require(Flows), registry.require(History)

    def open_agent() -> AbstractAsyncContextManager[ModelAgent]:
        return nullcontext(registry.host.agent)

    run_lens = partial(lenses.run_lens, open_agent=open_agent)
    for preset, _ in lenses.LENS_FLOWS:
        flows.register(preset, run_lens, lenses.check)
    channels = in_daemon(registry.host, registry.require(Forges))
    rules = ConfigRules(clone_config, partial(config_warnings, channels))
    portfolio_review = partial(parent.portfolio_review, channels=channels)
    flows.register(parent.PRESET, portfolio_review, parent.check, PRESENTATION, rules)
    full_review = partial(full.full_review, channels=channels, open_agent=open_agent)
    flows.register(full.PRESET, full_review, full.check, PRESENTATION, rules)
    tools = ReviewTools(flows, history, channels)
    registry.register_tool(tools.start_review, for_people=True)
    registry.register_tool(tools.deliver_review, for_people=True)

    def pages() -> Pages:
        from .console.pages import ReviewPages

        return ReviewPages(registry.host, flows, history, channels).pages()

    registry.register_pages(pages)
