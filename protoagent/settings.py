"""The host's own config keys. Each plugin declares its section itself."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from protoagent.activity.settings import ActivitySettings
from protoagent.models import FILLED, Arguments, Seconds, Secret, TextList, Word
from protoagent.urls import agent_url

DEFAULT_PORT = 7870
GATEWAY_KEY = "OPENAI_API_KEY"

# For config values that are one of a few words, so that `INFO` and `GitHub` are understood.
ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class IdentitySettings(Arguments):
    name: Annotated[Word, FILLED] = Field(
        "protoagent", description="The agent's name. Held work's keys derive from it."
    )


class AuthSettings(Arguments):
    token: Secret = Field("", description="The bearer token. Empty is open mode, which binds to loopback only.")


class NetworkSettings(Arguments):
    bind: Annotated[Word, FILLED] = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(DEFAULT_PORT, ge=0, le=65535, description="The port to listen on; 0 picks a free one.")


def _gateway_url(typed: str) -> str:
    return typed and agent_url(typed).removesuffix("/chat/completions")


GatewayUrl = Annotated[Word, AfterValidator(_gateway_url)]


class Prices(Arguments):
    input: float = Field(ge=0, description="US dollars for a million tokens read.")
    output: float = Field(ge=0, description="US dollars for a million tokens written.")


class ModelSettings(Arguments):
    api_base: GatewayUrl = Field("", description="The URL of an OpenAI-compatible gateway. Optional.")
    name: Word = Field("", description="The model to ask that gateway for.")
    prices: Prices | None = Field(None, description="Used when the gateway reports no cost.")
    max_steps: int = Field(20, ge=1, le=1000, description="The most model calls in one turn.")
    max_result_bytes: int = Field(16_000, ge=200, description="A tool's result is cut to this for the model.")
    max_history_bytes: int = Field(120_000, ge=1000, description="A conversation is trimmed to this for the model.")
    max_retries: int = Field(4, ge=0, le=20, description="Further tries after a 429, a 5xx or a broken connection.")
    timeout_s: Seconds = Field(300, description="How long the gateway may stay silent.")


class PluginSettings(Arguments):
    enabled: TextList = Field([], description="The plugins to load. A plugin's requirements load with it.")


class LogSettings(Arguments):
    level: Annotated[Literal["debug", "info", "warning", "error"], ANY_CASE] = Field(
        "info", description="The least severe lines to print."
    )


class Settings(Arguments):
    identity: IdentitySettings = Field(default_factory=IdentitySettings)
    auth: AuthSettings = Field(default_factory=AuthSettings)
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    plugins: PluginSettings = Field(default_factory=PluginSettings)
    activity: ActivitySettings = Field(default_factory=ActivitySettings)
    log: LogSettings = Field(default_factory=LogSettings)
