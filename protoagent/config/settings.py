"""The host's own config keys. Each plugin declares its section itself."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from yarl import URL

from protoagent import __version__
from protoagent.basics.models import FILLED, Arguments, Seconds, Secret, Text, TextList, Word
from protoagent.basics.text import digest
from protoagent.basics.urls import agent_url, host_names, networks
from protoagent.config.activity import ActivitySettings
from protoagent.config.gateway import GatewayOptions, GatewayUrl

VERSION = __version__
"""The version of protoagent."""
DEFAULT_PORT = 7870
"""The port that a daemon listens on unless it is given another."""
MAX_PROBES = 4096

ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
"""An annotation for a value that is one of a few words, so that `INFO` and `GitHub` are understood."""


class IdentitySettings(Arguments):
    name: Annotated[Word, FILLED] = Field(
        "protoagent", description="The agent's name. Held work's keys derive from it."
    )


class AuthSettings(Arguments):
    token: Secret = Field(
        "", description="The bearer token. Default: the one that `up` made, else open mode on loopback."
    )
    pm_token: Secret = Field("", description="A narrower token for a PM: /a2a, the board and its questions only.")

    @model_validator(mode="after")
    def _check_pm_token(self) -> Self:
        if self.pm_token and self.token in ("", self.pm_token):
            raise ValueError("needs a token of its own beside pm_token, or the narrower one restricts nobody")
        return self


class NetworkSettings(Arguments):
    bind: Annotated[Word, FILLED] = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(DEFAULT_PORT, ge=0, le=65535, description="The port to listen on; 0 picks a free one.")


class Prices(Arguments):
    """What a model costs for a million tokens."""

    input: float = Field(ge=0, description="US dollars for a million tokens read.")
    output: float = Field(ge=0, description="US dollars for a million tokens written.")


class ModelSettings(GatewayOptions):
    """The config's `model` section."""

    api_base: GatewayUrl = Field("", description="The URL of an OpenAI-compatible gateway. Optional.")
    name: Word = Field("", description="The model to ask that gateway for.")
    prices: Prices | None = Field(None, description="Used when the gateway reports no cost.")
    max_steps: int = Field(20, ge=1, le=1000, description="The most model calls in one turn.")
    max_result_bytes: int = Field(16_000, ge=200, description="A tool's result is cut to this for the model.")
    max_history_bytes: int = Field(120_000, ge=1000, description="A conversation is trimmed to this for the model.")
    max_retries: int = Field(4, ge=0, le=20, description="Further tries after a 429, a 5xx or a broken connection.")
    timeout_s: Seconds = Field(300, description="How long the gateway may stay silent.")

    @property
    def fingerprint(self) -> str:
        """Tells this gateway and model from any other."""
        return digest(self.api_base, self.name)

    def for_gateway(self, api_base: str, options: GatewayOptions) -> Self:
        """These settings with `options` in place of their own. At another gateway, none of their own apply."""
        cleared = {} if api_base == self.api_base else dict(GatewayOptions())
        return self.model_copy(update={"api_base": api_base, **cleared, **options.gateway_options()})


def _probe_host(host: str) -> str:
    agent_url(str(URL.build(scheme="http", host=host)))
    return host


Port = Annotated[int, Field(ge=1, le=65535)]


class DiscoverySettings(Arguments):
    hosts: list[Annotated[Word, AfterValidator(_probe_host)]] = Field(
        [], description="Hosts to probe. Default: 127.0.0.1 if ports are given, else none."
    )
    ports: list[Port] = Field([], description="Ports to probe. Default: 7860 to 7910 if hosts are given, else none.")
    port_min: Port | None = Field(None, description="With port_max, a range of ports to probe as well.")
    port_max: Port | None = Field(None, description="The last port of that range.")

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if (self.port_min is None) != (self.port_max is None) or (self.port_min or 0) > (self.port_max or 0):
            raise ValueError("needs both port_min and port_max, in that order")
        if max(len(self.hosts), 1) * len(self._ports()) > MAX_PROBES:
            raise ValueError(f"names more than the limit of {MAX_PROBES:,} places to probe")
        return self

    def targets(self) -> list[tuple[str, int]]:
        return [(host, port) for host in self.hosts or ["127.0.0.1"] for port in self._ports()]

    def _ports(self) -> list[int]:
        given = [*self.ports, *(range(self.port_min, self.port_max + 1) if self.port_min and self.port_max else ())]
        return given or list(range(7860, 7911) if self.hosts else ())


class FleetSettings(Arguments):
    discovery: DiscoverySettings = Field(default_factory=DiscoverySettings)


class PluginSettings(Arguments):
    dir: Word = Field("", description="A folder of plugins of your own, each in a folder with its manifest.")
    enabled: TextList = Field([], description="The plugins to load. A plugin's requirements load with it.")


class LogSettings(Arguments):
    level: Annotated[Literal["debug", "info", "warning", "error"], ANY_CASE] = Field(
        "info", description="The least severe lines to print."
    )
    format: Annotated[Literal["text", "json"], ANY_CASE] = Field(
        "text", description="Readable lines, or one JSON object a line."
    )


class A2aSettings(Arguments):
    public_url: Annotated[Word, AfterValidator(lambda typed: typed and agent_url(typed))] = Field(
        "", description="The URL that the agent card gives, behind a proxy. Default: the one that the caller used."
    )
    trusted_proxies: Annotated[TextList, AfterValidator(networks)] = Field(
        [], description="The addresses or networks of proxies whose forwarded headers the card may use."
    )
    push_allowed_hosts: Annotated[TextList, AfterValidator(host_names)] = Field(
        [], description="Hosts that may get push notifications although their address is not public."
    )
    keep_alive_s: Seconds = Field(15, description="How long an A2A or chat stream may be silent before a keep-alive.")


def _sandbox_kind(typed: object) -> object:
    """YAML reads a bare `off` as false."""
    return "off" if typed is False else typed.strip().lower() if isinstance(typed, str) else typed


class SandboxSettings(Arguments):
    kind: Annotated[Literal["auto", "bubblewrap", "landlock", "wrapper", "off"], BeforeValidator(_sandbox_kind)] = (
        Field("auto", description="What confines jobs. `auto` is bubblewrap, or else Landlock.")
    )
    read: TextList = Field([], description="More files and folders that jobs may read.")
    write: TextList = Field([], description="More files and folders that jobs may write.")
    ports: list[Port] = Field([], description="TCP ports on this machine's loopback that jobs may reach.")
    wrapper: list[Text] = Field([], description="For the kind `wrapper`: a program and its first arguments.")

    @model_validator(mode="after")
    def _check_wrapper(self) -> Self:
        if self.kind == "wrapper" and not self.wrapper:
            raise ValueError("needs a wrapper, such as [srt], for the kind wrapper")
        return self


class Settings(Arguments):
    identity: IdentitySettings = Field(default_factory=IdentitySettings)
    auth: AuthSettings = Field(default_factory=AuthSettings)
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    a2a: A2aSettings = Field(default_factory=A2aSettings)
    plugins: PluginSettings = Field(default_factory=PluginSettings)
    activity: ActivitySettings = Field(default_factory=ActivitySettings)
    fleet: FleetSettings = Field(default_factory=FleetSettings)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    log: LogSettings = Field(default_factory=LogSettings)
