"""The flows that exist: the presets that plugins register, and their stored variants."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, Field

from protoagent.sdk import (
    Arguments,
    Document,
    JsonFile,
    NotFound,
    Seconds,
    Text,
    Word,
    listed,
    parse_yaml,
    shorten,
    validate,
)

if TYPE_CHECKING:
    from .run import Run

Json = dict[str, Any]
Code = Callable[["Run"], Awaitable[Json]]
Check = Callable[[Json, Json], object]
Dollars = Annotated[float, Field(ge=0)]
Name = Annotated[Word, AfterValidator(str.lower)]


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


@dataclass(frozen=True)
class Registered:
    flow: Flow
    run: Code
    check: Check | None


class Flows:
    def __init__(self, variants: JsonFile[Variants] | None = None) -> None:
        self.registered: dict[str, Registered] = {}
        self._variants = variants

    def register(self, preset: Path, run: Code, check: Check | None = None) -> None:
        """`check(payload, config)` raises BadInput to refuse a start."""
        read = validate(Preset, parse_yaml(preset.read_bytes(), str(preset)), str(preset))
        if read.slug in self.registered:
            raise ValueError(f"a flow named {read.slug} already exists")
        self.registered[read.slug] = Registered(Flow(id=read.slug, preset=read.slug, **dict(read)), run, check)

    async def all(self) -> list[Flow]:
        """A variant whose plugin is not loaded is kept, and left out."""
        stored = (await self._variants.read()).flows if self._variants else []
        return [it.flow for it in self.registered.values()] + [it for it in stored if it.preset in self.registered]

    async def get(self, name: str) -> Flow:
        flows = await self.all()
        if flow := find(flows, name):
            return flow
        known = listed(it.slug for it in flows)
        raise NotFound(f"No flow is named {shorten(name, 80)}; the flows are: {known}.", code="unknown_flow")

    def check(self, flow: Flow, payload: Json) -> None:
        if check := self.registered[flow.preset].check:
            check(payload, flow.config)


def find(flows: list[Flow], name: str) -> Flow | None:
    return next((it for it in flows if name.strip().lower() in (it.id, it.slug)), None)
