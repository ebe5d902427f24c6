from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from protoagent.sdk import (
    FILLED,
    Arguments,
    BadInput,
    Host,
    Model,
    PeerError,
    Registry,
    Text,
    Word,
    listed,
    omitted_if_empty,
    shorten,
    validate,
)

from .a2a import A2aDelegate, A2aSettings
from .acp.delegate import AcpDelegate
from .acp.settings import AcpSettings
from .command import CommandDelegate, CommandSettings
from .jobs import Delegate, Delegates, DelegateSettings, Job
from .openai import OpenAiDelegate, OpenAiSettings
from .presets import PRESETS

TYPES: dict[str, type[DelegateSettings]] = {
    "command": CommandSettings,
    "a2a": A2aSettings,
    "acp": AcpSettings,
    "openai": OpenAiSettings,
}


class DelegateArguments(Arguments):
    target: Word = Field(description="The delegate's name.")
    query: Annotated[Text, FILLED] = Field(description="What to ask of it.")


class Delegated(Model):
    target: str
    reply: str
    tokens: int | None = omitted_if_empty(default=None)
    cost_usd: float | None = omitted_if_empty(default=None)


class _PresetDelegates(Mapping[str, Delegate]):
    """Builds a preset's delegate only for a team that asks for it."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def __getitem__(self, name: str) -> Delegate:
        if name not in PRESETS:
            raise KeyError(name)
        host = self._host
        return AcpDelegate(AcpSettings(name=name, type="acp", preset=name), host.root, host.approvals, host.sandbox)

    def __iter__(self) -> Iterator[str]:
        return iter(PRESETS)

    def __len__(self) -> int:
        return len(PRESETS)


def register(registry: Registry) -> None:
    by_name: dict[str, Delegate] = {}
    for index, settings in enumerate(registry.config(SECTION, default=[])):
        if settings.name in by_name:
            raise registry.config_error(f"repeats {settings.name}; each delegate needs its own", index, "name")
        by_name[settings.name] = _build(registry, index, settings)
    delegates = Delegates(by_name, _PresetDelegates(registry.host), partial(_build_coder, registry.host))

    async def delegate_to(args: DelegateArguments) -> Delegated:
        """Ask one of the configured delegates to do something, and wait for its reply."""
        outcome = await delegates.get(args.target).run(Job(args.query))
        if outcome.failure:
            said = outcome.text.strip()[-600:] or "it printed nothing."
            detail = f"{shorten(args.target, 80)} {outcome.failure}: {said} {outcome.hint}"
            raise PeerError(detail.strip(), code="delegate_failed")
        return Delegated(target=args.target, reply=outcome.text, tokens=outcome.tokens, cost_usd=outcome.cost_usd)

    registry.provide(Delegates, delegates)
    registry.register_tool(delegate_to)


def _by_type(given: Any) -> DelegateSettings:
    kind = str(given.get("type", "")).strip().lower() if isinstance(given, dict) else ""
    if kind not in TYPES:
        raise ValueError(f"needs a type, one of: {listed(TYPES)}")
    return TYPES[kind].model_validate(given)


SECTION: Any = list[Annotated[DelegateSettings, PlainValidator(_by_type)]]


def read_settings(entry: Mapping[str, Any]) -> DelegateSettings:
    """One entry of `delegates`, for a check that starts nothing."""
    return validate(TYPES.get(str(entry.get("type")).strip().lower(), DelegateSettings), entry, "Bad delegate")


def _build_coder(host: Host, entry: Mapping[str, Any]) -> Delegate:
    kind = str(entry.get("type", "")).strip().lower()
    if kind == "acp":
        return AcpDelegate(validate(AcpSettings, entry, "Bad coder"), host.root, host.approvals, host.sandbox)
    if kind == "command":
        return CommandDelegate(validate(CommandSettings, entry, "Bad coder"), host.root, host.sandbox)
    raise BadInput("A coder must be a command or acp delegate, since it works in a workspace.")


def _build(registry: Registry, index: int, settings: DelegateSettings) -> Delegate:
    if isinstance(settings, A2aSettings):
        return A2aDelegate(settings, registry.host.peers)
    if isinstance(settings, AcpSettings):
        workdir = registry.config_path(settings.workdir, index, "workdir")
        return AcpDelegate(settings, workdir, registry.host.approvals, registry.host.sandbox)
    if isinstance(settings, OpenAiSettings):
        if not (settings.url or registry.host.settings.model.api_base):
            raise registry.config_error("is required, since model.api_base is not set", index, "url")
        delegate = OpenAiDelegate(settings, registry.host.settings.model)
        registry.on_stop(delegate.close)
        return delegate
    assert isinstance(settings, CommandSettings)
    return CommandDelegate(settings, registry.config_path(settings.workdir, index, "workdir"), registry.host.sandbox)
