from contextlib import nullcontext
from functools import partial

from protoagent.sdk import Registry

from ..flows.api import Flows
from . import parent
from .lenses import flow as lenses


def register(registry: Registry) -> None:
    flows = registry.require(Flows)
    run_lens = partial(lenses.run_lens, open_agent=lambda: nullcontext(registry.host.agent))
    for preset, _ in lenses.LENS_FLOWS:
        flows.register(preset, run_lens, lenses.check)
    flows.register(parent.PRESET, parent.portfolio_review, parent.check)
