"""Flows and executions as callers see them."""

from datetime import datetime, timedelta

from protoagent.sdk import Model, omitted_if_empty, utc_now

from ..model.definitions import Flow, Json, find
from ..model.executions import STATE_WORDS, Child, Execution, State, as_child, cost_usd
from ..model.presentation import Presentation, Trouble
from ..running.engine import Engine


class Summary(Model):
    id: str
    flow: str
    label: str
    state: State
    reason: str
    detail: str
    created_at: datetime
    ended_at: datetime | None


class Listed(Summary):
    flow_id: str
    preset: str
    title: str
    url: str
    """Its page in the console."""
    trouble: Trouble | None
    """What went wrong, which even one that succeeded may have to tell."""
    dismissed: bool

    @property
    def state_words(self) -> str:
        return self.trouble.state if self.trouble else STATE_WORDS[self.state]


class ChildRow(Child):
    id: str | None
    result: Json | None = omitted_if_empty(default=None)

    @property
    def state_words(self) -> str:
        return STATE_WORDS[self.state]


class Detail(Summary):
    parent_id: str | None
    cost_usd: float | None
    max_cost_usd: float | None
    questions: list[str]
    """The ids of its approvals, in the order asked."""
    children: list[ChildRow]
    progress: list[str]
    payload: Json
    result: Json | None
    trouble: Trouble | None = omitted_if_empty(default=None)
    """What went wrong, which even one that succeeded may have to tell."""


def listed_as(execution: Execution, presentation: Presentation) -> Listed:
    definition = execution.definition
    return Listed(
        **execution.model_dump(include={*Summary.model_fields, "dismissed"}),
        flow_id=definition.id if definition else "",
        preset=definition.preset if definition else "",
        title=presentation.title(execution),
        url=presentation.url_of(execution),
        trouble=presentation.trouble_of(execution),
    )


async def detail(engine: Engine, execution_id: str, wait_s: float = 0) -> Detail:
    """It waits up to `wait_s` for the execution to end, or to need an answer."""
    first = await engine.ledger.get(execution_id)

    def itself(tree: list[Execution]) -> Execution:
        return next(it for it in tree if it.id == first.id)

    def at_rest(tree: list[Execution]) -> bool:
        return itself(tree).ended_at is not None or itself(tree).state == "WAITING_FOR_ANSWER"

    tree = await engine.until(first, at_rest, utc_now() + timedelta(seconds=wait_s))
    children = [as_child(tree, it) for it in tree if it.parent_id == first.id]
    return Detail(
        **itself(tree).model_dump(include=set(Detail.model_fields)),
        trouble=engine.flows.presentation_of(first).trouble_of(itself(tree)),
        cost_usd=cost_usd(tree, first.id),
        children=[ChildRow(id=it.execution_id, **it.model_dump(exclude={"result"})) for it in children],
        progress=await engine.ledger.progress(first.id),
    )


def flow_view(flow: Flow, flows: list[Flow]) -> Json:
    entries = [
        {**entry.model_dump(), "resolves_to": found.slug if (found := find(flows, entry.flow)) else None}
        for entry in flow.callable_flows
    ]
    view = {"id": flow.id, **flow.model_dump(), "is_preset": flow.id == flow.preset, "callable_flows": entries}
    return view | {key: flow.config[key] for key in flow.config.keys() & {"git_clone_config"}}
