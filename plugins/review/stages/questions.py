"""The two questions. Each is asked once, and anything but an answer selects nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...flows.api import Run
from ..inventory import DiscoveredProject, Inventory
from ..payload import Payload
from ..result import Budget, FollowUp, QuestionRow, Selection

WINDOW_S = 3 * 24 * 3600
MAX_ROWS = 150

_SIGNED = {
    "author": {"type": "string", "title": "Recorded by", "x-autofill": "author"},
    "date": {"type": "string", "format": "date", "x-autofill": "date"},
}


class Asked(QuestionRow):
    """A question in full, for the evidence."""

    title: str = ""
    rows: list[dict[str, Any]] = []
    input_schema: dict[str, Any] = {}
    answer: dict[str, Any] = {}


@dataclass(frozen=True)
class Choice:
    selection: Selection
    budget: Budget
    question: Asked


@dataclass(frozen=True)
class Effect:
    """What approving a follow-up does."""

    verb: str
    fate: str
    """It follows "should be"."""
    words: str


async def choose_projects(run: Run, payload: Payload, inventory: Inventory, estate: str) -> Choice:
    paths = [project.path for project in inventory.projects]
    source: Literal["human", "auto_below_threshold", "payload", "expired_default"]
    if payload.projects is not None:
        source, wanted, asked = "payload", payload.projects, _not_asked("selection", "The payload names the projects.")
    elif len(paths) < max(payload.auto_select_threshold, 1):
        source, wanted, asked = (
            "auto_below_threshold",
            paths,
            _not_asked("selection", "There are too few to choose from."),
        )
    else:
        rows = [_project_row(project) for project in inventory.projects[:MAX_ROWS]]
        schema = _selection_schema(paths, payload)
        asked = await _ask(
            run,
            "selection",
            f"Which of these {len(paths)} projects in {estate} should be reviewed?",
            rows,
            paths,
            schema,
        )
        source, wanted = "human" if asked.status == "answered" else "expired_default", asked.answer.get("selected", [])
    chosen, answer = set(wanted), asked.answer
    selected = [path for path in paths if path in chosen]
    selection = Selection(
        source=source,
        auto_select_threshold=payload.auto_select_threshold,
        project_cap=payload.max_projects,
        selected=selected,
        over_project_cap=selected[payload.max_projects :],
        depth=answer.get("depth", payload.depth),
        depth_source="human" if "depth" in answer else "payload" if "depth" in payload.model_fields_set else "default",
    )
    budget = Budget(
        max_cost_usd=answer.get("max_cost_usd", payload.max_cost_usd),
        ceiling_source="human" if "max_cost_usd" in answer else None if payload.max_cost_usd is None else "payload",
    )
    return Choice(selection, budget, asked)


def choose_all(payload: Payload, inventory: Inventory, costs: Sequence[float | None], measured: float) -> Choice:
    """What a full review has in place of the first question.

    `costs` are those of the model's readings. `measured` also counts the known part of one whose cost is unknown.
    """
    selection = Selection(
        source="all",
        auto_select_threshold=None,
        project_cap=None,
        selected=[project.path for project in inventory.projects],
        over_project_cap=[],
        depth=payload.depth,
        depth_source="payload" if "depth" in payload.model_fields_set else "default",
    )
    ceiling = payload.max_cost_usd
    budget = Budget(
        max_cost_usd=ceiling,
        ceiling_source="payload" if "max_cost_usd" in payload.model_fields_set and ceiling is not None else None,
        measurement="unavailable" if None in costs else "execution_cost",
        spent_usd=None if None in costs else measured,
        ceiling_hit=bool(measured) and ceiling is not None and measured >= ceiling,
    )
    return Choice(selection, budget, _not_asked("selection", "A full review takes every project."))


async def approve_follow_ups(
    run: Run, candidates: Sequence[FollowUp], estate: str, effect: Effect
) -> tuple[list[FollowUp], Asked]:
    """Who approved, and when, is what the engine recorded. The form's own author and date are never believed."""
    if not candidates:
        return [], _not_asked("follow_ups", "There are no candidates.")
    ids = [it.id for it in candidates]
    rows = [
        {
            "id": it.id,
            "title": it.full_title,
            "description": it.evidence + f" ({it.why})" * bool(it.why),
            "severity": it.severity,
            "badges": [it.lens],
        }
        for it in candidates
    ]
    notes = {it: {"type": "string", "maxLength": 1000} for it in ids}
    properties = {
        "approved": _multi_select(
            f"Follow-ups to {effect.verb}", f"{effect.words} Leave empty to {effect.verb} nothing.", ids
        ),
        "notes": {"type": "object", "title": "Notes", "properties": notes, "additionalProperties": False},
    }
    title = f"Which follow-ups for {estate} should be {effect.fate}?"
    asked = await _ask(run, "follow_ups", title, rows, ids, _form(properties))
    signed = {"status": "approved", "approved_by": asked.answered_by, "approved_at": asked.answered_at}
    return [
        it.model_copy(update=signed | {"note": asked.answer.get("notes", {}).get(it.id) or None})
        if it.id in asked.answer.get("approved", [])
        else it
        for it in candidates
    ], asked


async def _ask(
    run: Run,
    phase: Literal["selection", "follow_ups"],
    title: str,
    rows: list[dict[str, Any]],
    ids: list[str],
    schema: dict[str, Any],
) -> Asked:
    answer = await run.ask(phase, title, rows, schema, WINDOW_S)
    reasons = {
        "expired": f"Nobody answered by {answer.expires_at:%Y-%m-%d %H:%M} UTC."
        if answer.expires_at
        else "Nobody answered.",
        "declined": "It was declined.",
        "cancelled": "It was cancelled.",
        "unroutable": "There was nobody to ask.",
    }
    return Asked(
        phase=phase,
        asked=True,
        status=answer.status,
        reason=reasons.get(answer.status),
        request_id=answer.request_id,
        expires_at=answer.expires_at,
        answered_by=answer.answered_by,
        answered_at=answer.answered_at,
        items=[row["id"] for row in rows],
        selectable_ids=ids,
        title=title,
        rows=rows,
        input_schema=schema,
        answer=answer.answer if answer.status == "answered" else {},
    )


def _not_asked(phase: Literal["selection", "follow_ups"], reason: str) -> Asked:
    return Asked(phase=phase, asked=False, status="not_asked", reason=reason)


def _project_row(project: DiscoveredProject) -> dict[str, Any]:
    changed = f"last changed {project.last_commit_date}" if project.last_commit_date else "last change unknown"
    return {
        "id": project.path,
        "title": "The root (.)" if project.path == "." else project.path,
        "description": f"Neglect {project.triage.score}; {changed}; {project.file_count} files",
        "severity": project.triage.band,
        "badges": [*project.stacks, *project.triage.reasons],
    }


def _selection_schema(paths: list[str], payload: Payload) -> dict[str, Any]:
    limit = f"Leave empty to review nothing. The {payload.max_projects} highest ranked of your choice are reviewed."
    return _form(
        {
            "selected": _multi_select("Projects to review", limit, paths),
            "depth": {"type": "string", "title": "Depth", "enum": ["quick", "standard", "deep"]},
            "max_cost_usd": {"type": "number", "title": "Most to spend, in USD", "minimum": 0},
        }
    )


def _multi_select(title: str, description: str, ids: list[str]) -> dict[str, Any]:
    return {"type": "array", "title": title, "description": description, "items": {"enum": ids}}


def _form(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties | _SIGNED, "required": [], "additionalProperties": False}
