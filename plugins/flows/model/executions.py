"""The record of one execution. It holds all that is needed to run it, and all that came of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Final, Literal

from protoagent.sdk import Model

from .definitions import Flow, Json

_Unfinished = Literal["PENDING", "RUNNING", "WAITING_FOR_ANSWER", "WAITING_FOR_CHILDREN"]
State = Literal[_Unfinished, "SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED", "TASK_STATE_REJECTED"]
REJECTED: Final = "TASK_STATE_REJECTED"
STATE_WORDS: dict[State, str] = {
    "PENDING": "Pending",
    "RUNNING": "Running",
    "WAITING_FOR_ANSWER": "Question",
    "WAITING_FOR_CHILDREN": "Running",
    "SUCCEEDED": "Finished",
    "FAILED": "Failed",
    "CANCELLED": "Cancelled",
    "EXPIRED": "Timed out",
    REJECTED: "Refused",
}


class Ending(Model):
    state: State
    reason: str = ""
    """A stable word for why it did not succeed."""
    detail: str = ""
    result: Json | None = None


class Execution(Ending):
    id: str
    root_id: str
    parent_id: str | None = None
    depth: int = 0
    flow: str
    definition: Flow | None = None
    """The flow as it was at the start. A refused call has none."""
    label: str = ""
    payload: Json = {}
    max_cost_usd: float | None = None
    seconds_left: float = 0
    """Working time, as of the last time that it parked."""
    max_tries: int = 3
    """How many workers may die running it."""
    max_tree_usd: float | None = None
    """The daemon's setting when it was called, for a worker to go by."""
    costs: dict[str, float | None] = {}
    questions: list[str] = []
    created_at: datetime
    ended_at: datetime | None = None
    dismissed: bool = False
    """A person has seen what went wrong in it, and needs no more reminding."""


class Child(Model):
    execution_id: str | None
    flow: str
    label: str = ""
    state: State
    reason: str = ""
    detail: str = ""
    cost_usd: float | None = None
    """Its own and its children's. None when any of that is unknown, or the call was refused."""
    result: Json | None = None


def with_descendants(tree: Sequence[Execution], execution_id: str) -> list[Execution]:
    """`tree` is in the order of creation, so a parent comes before its children."""
    found: dict[str | None, Execution] = {}
    for execution in tree:
        if execution.id == execution_id or execution.parent_id in found:
            found[execution.id] = execution
    return list(found.values())


def _costs(tree: Sequence[Execution], execution_id: str) -> list[float | None]:
    return [usd for it in with_descendants(tree, execution_id) for usd in it.costs.values()]


def measured_usd(tree: Sequence[Execution], execution_id: str) -> float:
    return round(sum((usd or 0 for usd in _costs(tree, execution_id)), 0.0), 9)


def cost_usd(tree: Sequence[Execution], execution_id: str) -> float | None:
    return None if None in _costs(tree, execution_id) else measured_usd(tree, execution_id)


def as_child(tree: Sequence[Execution], execution: Execution) -> Child:
    refused = execution.state == REJECTED
    return Child(
        execution_id=None if refused else execution.id,
        cost_usd=None if refused else cost_usd(tree, execution.id),
        **execution.model_dump(include={"flow", "label", *Ending.model_fields}),
    )
