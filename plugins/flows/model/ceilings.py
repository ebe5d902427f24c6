"""What an execution may start. Pure rules, which hold with and without a daemon."""

from collections.abc import Sequence

from pydantic import Field

from protoagent.sdk import Arguments, Seconds, listed, shorten

from .definitions import CallableFlow, Dollars, Flow, find
from .executions import REJECTED, Ending, Execution, measured_usd, with_descendants


class Ceilings(Arguments):
    max_children: int = Field(25, ge=0, description="Direct children of one execution.")
    max_parallel: int = Field(4, ge=1, description="How many of them run at a time.")
    max_depth: int = Field(2, ge=0, description="Levels of children below a triggered execution.")
    max_tree_usd: Dollars = Field(50, description="No child starts once a whole tree has spent this.")
    child_wait_seconds: Seconds = Field(6 * 3600, description="How long a parent waits before its children expire.")
    child_timeout_seconds: Seconds = Field(6 * 3600, description="The most working time that a child may be given.")
    max_tries: int = Field(3, ge=1, description="With Postgres: a child fails once this many workers died running it.")


def refusal(reason: str, detail: str) -> Ending:
    return Ending(state=REJECTED, reason=reason, detail=detail)


def lowest(*ceilings: float | None) -> float | None:
    return min((it for it in ceilings if it is not None), default=None)


def used_up(spent: float, ceiling: float | None) -> bool:
    """Work that costs nothing fits under any ceiling, even zero."""
    return ceiling is not None and spent > 0 and spent >= ceiling


def resolve(caller: Flow, flows: list[Flow], name: str) -> tuple[CallableFlow, Flow] | Ending:
    """An entry that names a variant also answers to its preset's slug, which is the name that code knows."""
    wanted = name.strip().lower()
    entries = [(entry, flow) for entry in caller.callable_flows if (flow := find(flows, entry.flow))]
    exact = [(entry, flow) for entry, flow in entries if wanted in (flow.id, flow.slug)]
    if found := exact or [(entry, flow) for entry, flow in entries if flow.preset == wanted]:
        return found[0]
    if any(entry.flow == wanted for entry in caller.callable_flows):
        return refusal("flow_not_found", f"{wanted} is on the callable list, but no flow has that name.")
    allowed = listed(flow.slug for _, flow in entries)
    return refusal("flow_not_callable", f"{caller.slug} may not start {shorten(name, 80)}; it may start: {allowed}.")


def over_count(
    ceilings: Ceilings, tree: Sequence[Execution], parent: Execution, entry: CallableFlow, flow: Flow
) -> Ending | None:
    started = [it.definition.id for it in tree if it.parent_id == parent.id and it.definition]
    if parent.depth >= ceilings.max_depth:
        return refusal("depth_exceeded", f"Flows nest at most {ceilings.max_depth} deep (flows.max_depth).")
    if len(started) >= ceilings.max_children:
        detail = f"An execution starts at most {ceilings.max_children} children (flows.max_children)."
        return refusal("children_exceeded", detail)
    if entry.max_children is not None and started.count(flow.id) >= entry.max_children:
        detail = f"The callable list of {parent.flow} allows {entry.max_children} children of {flow.slug}."
        return refusal("flow_children_exceeded", detail)
    return None


def over_spend(ceilings: Ceilings, tree: Sequence[Execution], parent_id: str) -> Ending | None:
    """Whether the tree, the parent or any execution between them has used up its money."""
    if used_up(spent := measured_usd(tree, tree[0].id), ceilings.max_tree_usd):
        detail = f"This tree has spent {spent:g} of its {ceilings.max_tree_usd:g} USD (flows.max_tree_usd)."
        return refusal("tree_cost_exceeded", detail)
    for above in tree:
        if above.max_cost_usd is None or all(it.id != parent_id for it in with_descendants(tree, above.id)):
            continue
        if used_up(spent := measured_usd(tree, above.id), above.max_cost_usd):
            detail = f"{above.flow} has spent {spent:g} of its {above.max_cost_usd:g} USD (max_cost_usd)."
            return refusal("cost_exceeded", detail)
    return None
