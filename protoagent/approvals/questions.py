"""A question, and what became of it."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from protoagent.basics.models import FILLED, Arguments, Model, Seconds, Text, omitted_if_empty
from protoagent.basics.parsing import parse_json

State = Literal["open", "answered", "declined", "expired", "withdrawn"]


class Asker(Model):
    """What a question comes from."""

    name: str
    page: str = ""
    """Its address in the console of the daemon that asks."""


class Question(Model):
    """What to ask a person, and how long to wait."""

    title: Annotated[Text, FILLED]
    items: list[dict[str, Any]] = []
    """Rows to show beside the form."""
    input_schema: dict[str, Any] = {"type": "object"}
    timeout_s: Seconds
    for_pm: bool = False
    """Whether the narrow PM token may see and answer it."""
    asker: Asker | None = None


class Approval(Model):
    """A question that has been asked, and how it stands."""

    id: str
    title: str
    items: list[dict[str, Any]]
    input_schema: dict[str, Any]
    expires_at: datetime
    for_pm: bool = False
    asker: Asker | None = omitted_if_empty(default=None)
    state: State = "open"
    answer: dict[str, Any] | None = None
    """None unless the state is `answered`."""
    answered_by: str = ""
    closed_at: datetime | None = None


def _from_text(given: Any) -> Any:
    return parse_json(given.encode(), "The answer") if isinstance(given, str) else given


class Decision(Arguments):
    """A person's answer to a question, or their refusal."""

    answer: Annotated[dict[str, Any] | None, BeforeValidator(_from_text)] = Field(
        None, description="A JSON object that fits the question's input_schema."
    )
    decline: bool = Field(False, description="Refuse the question instead.")

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if self.decline == (self.answer is not None):
            raise ValueError("needs either an answer or decline, and not both")
        return self
