"""Where a review can deliver to: in a daemon, and with none."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from protoagent.sdk import Host, instance_root, load_config, make_private

from ...forges.api import Forges, ForgeSettings

PM_TIMEOUT_S = 120


@dataclass(frozen=True)
class DeliveryChannels:
    root: Path
    """The instance root."""
    forges: Forges
    call_pm: Callable[[str, dict[str, Any]], Awaitable[Any]]
    """Calls a tool of the PM."""

    @property
    def ledgers(self) -> Path:
        return self.root / "review" / "delivered"


def in_daemon(host: Host, forges: Forges) -> DeliveryChannels:
    async def call(tool: str, arguments: dict[str, Any]) -> Any:
        return (await host.tools.get(tool).call(arguments)).model_dump()

    return DeliveryChannels(host.root, forges, call)


@asynccontextmanager
async def without_daemon(url: str | None = None, token: str | None = None) -> AsyncIterator[DeliveryChannels]:
    """This instance's forges and ledger, and the boards of the PM at `url`."""

    def call(tool: str, arguments: dict[str, Any]) -> Any:
        from protoagent.sdk import Client  # A daemon does not pay for the command line's libraries.

        client = Client(url, token)
        with client.http as http:
            http.timeout = PM_TIMEOUT_S
            return client.call(tool, **arguments)

    root = instance_root()
    make_private(root)
    forges = Forges(load_config(root).section("forges", ForgeSettings, {}), root / "forges")
    try:
        yield DeliveryChannels(root, forges, lambda tool, arguments: asyncio.to_thread(call, tool, arguments))
    finally:
        await forges.close()
