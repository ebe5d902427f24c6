"""What the teams of one process share."""

import os
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from protoagent.jobs.budget import Budget
from protoagent.jobs.limits import FleetLimits
from protoagent.jobs.outages import Outages
from protoagent.jobs.sandbox.choice import Probes
from protoagent.jobs.slots import Slots

T = TypeVar("T")


@dataclass(frozen=True)
class Shared:
    """The slots, budget and outages that a team host's teams share. A daemon on its own has no bounds."""

    coders: Slots = field(default_factory=Slots)
    gates: Slots = field(default_factory=Slots)
    clones: Slots = field(default_factory=Slots)
    budget: Budget = field(default_factory=Budget)
    outages: Outages = field(default_factory=Outages)
    probes: Probes = field(default_factory=Probes)
    _plugins_own: dict[type, Any] = field(default_factory=dict, init=False, repr=False)

    def one(self, kind: type[T]) -> T:
        """The one object of a plugin's class that all these teams have. The first to ask makes it."""
        if kind not in self._plugins_own:
            self._plugins_own[kind] = kind()
        return cast(T, self._plugins_own[kind])

    def set_limits(self, limits: FleetLimits) -> None:
        """A gate mostly computes and a clone mostly waits, so the cores bound gates more tightly than clones."""
        cores = os.cpu_count() or 1
        self.coders.resize(limits.max_coders)
        self.gates.resize(max(2, min(cores, limits.max_coders or cores)))
        self.clones.resize(max(4, min(2 * cores, limits.max_coders or cores)))
        self.budget.set_limits(limits)
