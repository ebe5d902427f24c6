"""Starting an execution's children and collecting them. Both can be repeated after a crash."""

from datetime import datetime

from protoagent.sdk import BadInput, Model, utc_now

from ..model.ceilings import lowest, over_count, over_spend, refusal, resolve
from ..model.definitions import CallableFlow, Flow, Json
from ..model.executions import Child, Ending, Execution, as_child
from .runtime import Runtime


class Call(Model):
    id: str
    flow: str
    payload: Json
    label: str
    max_cost_usd: float | None
    timeout_s: float | None


async def start_child(engine: Runtime, parent: Execution, call: Call) -> Child:
    """A call whose id is already in the ledger gives that child, whatever the ceilings say by now."""
    tree = await engine.ledger.tree(parent.root_id)
    for sibling in tree:  # After a restart, the earlier calls get their places in line back first.
        if sibling.parent_id == parent.id and not sibling.ended_at:
            await engine.launch(sibling)
    fields = call.model_dump(include={"id", "flow", "label", "payload"})
    fields |= {"root_id": parent.root_id, "parent_id": parent.id, "depth": parent.depth + 1, "created_at": utc_now()}
    admitted = await _admit(engine, tree, parent, call)
    if isinstance(admitted, Ending):
        new = Execution(**fields, **dict(admitted), ended_at=utc_now())
    else:
        entry, flow = admitted
        new = Execution(
            **fields,
            state="PENDING",
            definition=flow,
            max_tree_usd=engine.ceilings.max_tree_usd,
            max_tries=engine.ceilings.max_tries,
            max_cost_usd=lowest(call.max_cost_usd, entry.max_usd_per_child),
            seconds_left=lowest(call.timeout_s, flow.timeout_seconds, engine.ceilings.child_timeout_seconds) or 0,
        )
    return as_child(tree, await engine.begin(new))


async def _admit(
    engine: Runtime, tree: list[Execution], parent: Execution, call: Call
) -> tuple[CallableFlow, Flow] | Ending:
    assert parent.definition
    found = resolve(parent.definition, await engine.flows.all(), call.flow)
    if isinstance(found, Ending):
        return found
    try:
        engine.flows.check(found[1], call.payload)
    except BadInput as error:
        return refusal("bad_payload", error.detail)
    return over_count(engine.ceilings, tree, parent, *found) or over_spend(engine.ceilings, tree, parent.id) or found


async def collect(engine: Runtime, parent: Execution, children: list[Child], deadline: datetime) -> list[Child]:
    wanted = {child.execution_id for child in children}

    def unfinished(tree: list[Execution]) -> list[Execution]:
        return [it for it in tree if it.id in wanted and not it.ended_at]

    detail = "It had not finished when its parent's wait ran out (flows.child_wait_seconds)."
    late = unfinished(await engine.until(parent, lambda tree: not unfinished(tree), deadline))
    for execution in reversed(late):  # Those still in line go first, or each would start as a slot came free.
        await engine.end(execution.id, Ending(state="EXPIRED", reason="wait_expired", detail=detail))
    tree = await engine.ledger.tree(parent.root_id)
    by_id = {it.id: it for it in tree}
    return [as_child(tree, by_id[child.execution_id]) if child.execution_id else child for child in children]
