from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from protoagent.sdk import ModelAgent, Pages, Registry

from ..flows.api import Flows, History
from ..forges.api import Forges
from . import parent
from .delivery.channels import in_daemon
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
    flows.register(parent.PRESET, partial(parent.portfolio_review, channels=channels), parent.check, PRESENTATION)
    full_review = partial(full.full_review, channels=channels, open_agent=open_agent)
    flows.register(full.PRESET, full_review, full.check, PRESENTATION)
    tools = ReviewTools(flows, history, channels)
    registry.register_tool(tools.start_review, for_people=True)
    registry.register_tool(tools.deliver_review, for_people=True)

    def pages() -> Pages:
        from .console.pages import ReviewPages

        return ReviewPages(registry.host, flows, history).pages()

    registry.register_pages(pages)
