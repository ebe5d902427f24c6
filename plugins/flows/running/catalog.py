"""The flows that exist: the presets that plugins register, and their stored variants."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import BadInput, JsonFile, NotFound, Signal, listed, parse_yaml, shorten, validate

from ..model.definitions import Flow, Json, Preset, Variants, find
from ..model.executions import Execution
from ..model.presentation import Presentation
from .run import Code

Check = Callable[[Json, Json], object]


async def _no_warnings(config: Json) -> list[str]:
    return []


@dataclass(frozen=True)
class ConfigRules:
    """What can be said of a variant's config when it is saved, before there is a payload."""

    check: Callable[[Json], object] = lambda _: None
    """Raises BadInput for a config that cannot start."""
    warnings: Callable[[Json], Awaitable[list[str]]] = _no_warnings
    """About one that can start, but may not do what was meant."""


@dataclass(frozen=True)
class Registered:
    flow: Flow
    run: Code
    check: Check | None
    presentation: Presentation
    rules: ConfigRules


class Flows:
    def __init__(self, variants: JsonFile[Variants] | None = None) -> None:
        self.registered: dict[str, Registered] = {}
        self.changed = Signal()
        self._variants = variants

    def register(
        self,
        preset: Path,
        run: Code,
        check: Check | None = None,
        presentation: Presentation | None = None,
        rules: ConfigRules | None = None,
    ) -> None:
        """`check(payload, config)` raises BadInput to refuse a start."""
        read = validate(Preset, parse_yaml(preset.read_bytes(), str(preset)), str(preset))
        if read.slug in self.registered:
            raise ValueError(f"a flow named {read.slug} already exists")
        flow = Flow(id=read.slug, preset=read.slug, **dict(read))
        self.registered[read.slug] = Registered(
            flow, run, check, presentation or Presentation(), rules or ConfigRules()
        )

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

    def presentation_of(self, execution: Execution) -> Presentation:
        known = self.registered.get(execution.definition.preset) if execution.definition else None
        return known.presentation if known else Presentation()

    def fault_of(self, flow: Flow) -> str:
        """Why its config cannot start. Empty if it can, or if its plugin is not loaded to say."""
        try:
            self._rules_of(flow).check(flow.config)
        except BadInput as error:
            return error.detail
        return ""

    async def warnings_about(self, flow: Flow) -> list[str]:
        if fault := self.fault_of(flow):
            return [f"It cannot start. {fault}"]
        return await self._rules_of(flow).warnings(flow.config)

    def _rules_of(self, flow: Flow) -> ConfigRules:
        return self.registered[flow.preset].rules if flow.preset in self.registered else ConfigRules()

    def check(self, flow: Flow, payload: Json) -> None:
        if check := self.registered[flow.preset].check:
            check(payload, flow.config)
