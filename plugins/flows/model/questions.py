"""A flow's question to a person, and how it ended."""

from datetime import datetime
from typing import Literal

from protoagent.sdk import Model

from .definitions import Json

Status = Literal["answered", "expired", "declined", "cancelled", "unroutable"]


class Question(Model):
    key: str
    title: str
    items: list[Json]
    input_schema: Json
    expires_at: datetime


class Answer(Model):
    status: Status
    answer: Json = {}
    """Empty unless the status is `answered`."""
    request_id: str | None = None
    expires_at: datetime | None = None
    answered_by: str | None = None
    answered_at: datetime | None = None


def autofilled(schema: Json, given: Answer) -> Answer:
    """Fields marked `x-autofill` hold what was recorded, whatever was typed into them."""
    if given.status != "answered":
        return given.model_copy(update={"answer": {}})
    recorded = {"author": given.answered_by, "date": given.answered_at and given.answered_at.date().isoformat()}
    marks = {name: it.get("x-autofill") for name, it in schema.get("properties", {}).items() if isinstance(it, dict)}
    filled = {name: recorded[mark] for name, mark in marks.items() if mark in ("author", "date")}
    return given.model_copy(update={"answer": given.answer | filled})
