from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from protoagent.sdk import ModelAgent, Pages, Registry

from ..flows.api import Flows, History
from ..forges.api import Forges
from . import parent
from .delivery.channels import in_daemon
from .full import flow as full
from .lenses import flow as lenses


def register(registry: Registry) -> None:
    flows = registry.require(Flows)

    def open_agent() -> AbstractAsyncContextManager[ModelAgent]:
        return nullcontext(registry.host.agent)

    run_lens = partial(lenses.run_lens, open_agent=open_agent)
    for preset, _ in lenses.LENS_FLOWS:
        flows.register(preset, run_lens, lenses.check)
    channels = in_daemon(registry.host, registry.require(Forges))
    flows.register(parent.PRESET, partial(parent.portfolio_review, channels=channels), parent.check)
    flows.register(full.PRESET, partial(full.full_review, channels=channels, open_agent=open_agent), full.check)

    def pages() -> Pages:
        from .console.pages import review_pages

        return review_pages(flows, registry.require(History))

    registry.register_pages(pages)
