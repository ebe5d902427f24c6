"""What describes a flow, apart from its code."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from protoagent.sdk import Arguments, Document, Seconds, Text, Word, parse_json

Json = dict[str, Any]
Dollars = Annotated[float, Field(ge=0)]
Name = Annotated[Word, AfterValidator(str.lower)]


def _from_text(given: Any) -> Any:
    return parse_json(given.encode(), "The text") if isinstance(given, str) else given


FROM_TEXT = BeforeValidator(_from_text)
JsonObject = Annotated[Json, FROM_TEXT]
"""An object, or its text, as a model or a form may give it."""


def _slug(text: str) -> str:
    if not (text.isascii() and text[:1].isalnum() and text.replace("-", "").replace("_", "").isalnum()):
        raise ValueError("must be letters, digits, - and _, and start with a letter or digit")
    if text == "presets":
        raise ValueError("is the name of a route; choose another")
    return text


Slug = Annotated[Name, AfterValidator(_slug)]


class CallableFlow(Arguments):
    flow: Name
    max_children: int | None = Field(None, ge=0)
    max_usd_per_child: Dollars | None = None


class Preset(Arguments):
    slug: Slug
    name: Word
    description: Text = ""
    timeout_seconds: Seconds = 3600
    """Working time. Waiting for an answer or for children does not count."""
    callable_flows: list[CallableFlow] = []
    config: Json = {}


class Flow(Preset):
    id: str
    preset: str
    """The slug of the registered flow whose code it runs."""


class Variants(Document):
    flows: list[Flow] = []


def find(flows: list[Flow], name: str) -> Flow | None:
    return next((it for it in flows if name.strip().lower() in (it.id, it.slug)), None)
