from protoagent.sdk import Registry

from ..flows.api import Flows
from . import parent
from .lenses import flow as lenses


def register(registry: Registry) -> None:
    flows = registry.require(Flows)
    for preset, run in lenses.LENS_FLOWS:
        flows.register(preset, run, lenses.check)
    flows.register(parent.PRESET, parent.portfolio_review, parent.check)
