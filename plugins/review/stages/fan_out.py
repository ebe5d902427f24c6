"""One child for each selected project and lens: planned in rank order, so a ceiling cuts the least worthwhile."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ...flows.api import Child, Run
from ..findings import SECURITY
from ..inventory import DiscoveredProject
from ..payload import Payload
from ..result import Budget, Selection

NO_SBOM = "no SBOM available"
PROJECT_CAP = "project cap"
CHILD_CAP = "child cap"
COST_CEILING = "cost ceiling"


@dataclass
class Planned:
    project: str
    lens: str
    held_back: str = ""
    """Why the call is not made."""
    child: Child | None = None
    flow: str = ""
    """The clone of the lens to start, where the payload names one."""

    @property
    def label(self) -> str:
        return f"{self.project}|{self.lens}"


def plan_calls(
    projects: Sequence[DiscoveredProject], selection: Selection, lenses: Sequence[str], child_cap: int
) -> list[Planned]:
    selected, over_cap = set(selection.selected), set(selection.over_project_cap)
    calls, started = [], 0
    for project in (it for it in projects if it.path in selected):
        for lens in lenses:
            if project.path in over_cap:
                held_back = PROJECT_CAP
            elif lens == SECURITY and not project.has_sbom:
                held_back = NO_SBOM
            else:
                held_back = "" if started < child_cap else CHILD_CAP
                started += 1
            calls.append(Planned(project.path, lens, held_back))
    return calls


async def run_calls(
    run: Run,
    calls: Sequence[Planned],
    payload: Payload,
    budget: Budget,
    child_payload: Callable[[Planned], dict[str, Any]],
) -> Budget:
    """Fills in each call's `child`. Under a ceiling they go in waves, since spend is known only once a child ends."""
    waiting = [call for call in calls if not call.held_back]
    done: list[Planned] = []
    while waiting:
        measured = sum(call.child.cost_usd or 0 for call in done if call.child)
        left = None if budget.max_cost_usd is None else budget.max_cost_usd - measured
        if left is not None and measured and left <= 0:
            break
        allowance = min(payload.max_cost_usd_per_child, payload.max_cost_usd_per_child if left is None else left)
        ran = any(call.child and call.child.state == "SUCCEEDED" for call in done)
        size = len(waiting) if left is None or not allowance or (ran and not measured) else int(left // allowance)
        wave, waiting = waiting[:size], waiting[size:]
        limits = {"max_cost_usd": allowance, "timeout_s": payload.child_timeout_seconds}
        started = [
            await run.start(call.flow or call.lens, child_payload(call), label=call.label, **limits) for call in wave
        ]
        for call, child in zip(wave, await run.wait(started), strict=True):
            call.child = child
        done += wave
    for call in waiting:
        call.held_back = COST_CEILING
    spent = cost_of(done)
    crossed = bool(spent and budget.max_cost_usd is not None and spent >= budget.max_cost_usd)
    return budget.model_copy(
        update={
            "measurement": "unavailable" if spent is None else "execution_cost",
            "spent_usd": spent,
            "ceiling_hit": bool(waiting) or crossed,
            "stopped_after": done[-1].project if waiting else None,
        }
    )


def cost_of(calls: Iterable[Planned]) -> float | None:
    """A refused call cost nothing. One child whose cost is unknown makes the sum unknown."""
    costs = [call.child.cost_usd for call in calls if call.child and call.child.execution_id]
    return None if None in costs else round(sum(filter(None, costs), 0.0), 6)
