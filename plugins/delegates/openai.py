"""The `openai` delegate: one question to a model behind an OpenAI-compatible gateway. It gets no tools."""

import asyncio
from typing import Annotated

from pydantic import Field

from protoagent.sdk import (
    FILLED,
    GatewayOptions,
    GatewayUrl,
    Message,
    ModelClient,
    ModelSettings,
    PeerError,
    Prices,
    ProtoagentError,
    Secret,
    Text,
    TextStreamed,
    TurnEvent,
    Usage,
    Word,
    digest,
    environment,
    redact,
)

from .jobs import DelegateSettings, Job, Outcome, Reports
from .trouble import Trouble, kind_of_status


class OpenAiSettings(DelegateSettings, GatewayOptions):
    model: Annotated[Word, FILLED] = Field(description="The model to ask for.")
    url: GatewayUrl = Field("", description="The gateway. Default: `model.api_base`.")
    api_key: Secret = Field("", description="Its key. Default: OPENAI_API_KEY, but only for `model.api_base`.")
    system_prompt: Text = Field("", description="Sent before each query.")
    prices: Prices | None = Field(None, description="Used when the gateway reports no cost.")

    @property
    def reports(self) -> Reports:
        return "dollars"


class OpenAiDelegate:
    edits_files = False

    def __init__(self, settings: OpenAiSettings, own: ModelSettings) -> None:
        url = settings.url or own.api_base
        key = settings.api_key or (environment().get("OPENAI_API_KEY", "") if url == own.api_base else "")
        chosen = {"name": settings.model, "prices": settings.prices, "timeout_s": settings.timeout_s}
        self._client = ModelClient(own.for_gateway(url, settings).model_copy(update=chosen), key)
        self.settings, self.login = settings, digest(url, key, settings.model)
        self._system_prompt = settings.system_prompt
        self._timeout_s = settings.timeout_s

    async def run(self, job: Job) -> Outcome:
        async def relay(event: TurnEvent) -> None:
            if job.on_output and isinstance(event, TextStreamed):
                job.on_output(event.text)

        system = [Message(role="system", text=self._system_prompt)] if self._system_prompt else []
        messages = [*system, Message(role="user", text=redact(job.prompt))]
        timeout_s = job.timeout_s or self._timeout_s
        try:
            async with asyncio.timeout(timeout_s):
                reply = await self._client.complete(messages, on_event=relay)
        except TimeoutError:
            return Outcome(f"No whole reply came in {timeout_s:g} s.", failure="timed out")
        except ProtoagentError as error:
            kind = kind_of_status(error.peer_status) if isinstance(error, PeerError) else None
            return Outcome(error.detail, failure="failed", trouble=kind and Trouble(kind))
        usage = reply.usage or Usage()
        return Outcome(reply.text, "was cut short" if reply.failed else "", usage.tokens, usage.cost_usd)

    async def close(self) -> None:
        await self._client.close()
