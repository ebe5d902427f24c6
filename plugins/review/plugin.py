from contextlib import nullcontext
from functools import partial

from protoagent.sdk import Pages, Registry

from ..flows.api import Flows, History
from . import parent
from .lenses import flow as lenses


def register(registry: Registry) -> None:
    flows = registry.require(Flows)
    run_lens = partial(lenses.run_lens, open_agent=lambda: nullcontext(registry.host.agent))
    for preset, _ in lenses.LENS_FLOWS:
        flows.register(preset, run_lens, lenses.check)
    flows.register(parent.PRESET, parent.portfolio_review, parent.check)

    def pages() -> Pages:
        from .console.pages import review_pages

        return review_pages(flows, registry.require(History))

    registry.register_pages(pages)
