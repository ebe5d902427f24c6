"""Running the PM in this process, for `up`."""

import asyncio
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from protoagent.sdk import Config, Conflict, Host, Launch, cancel_all, open_host, say, serving, until_stopped, validate

from ...settings import PortfolioSettings
from ...teams.limits import Limits
from ...teams.standing import StandingTeams, UpArguments
from .introduction import introduce


async def run_fleet(root: Path, config: Config, arguments: dict[str, Any], launch: Launch) -> None:
    args = validate(UpArguments, arguments, "Bad options")
    settings = config.section("portfolio", PortfolioSettings, {})
    async with open_host(root, config) as host, AsyncExitStack() as stack:
        # The teams come first, so that a PM which answers at all can dispatch. If it cannot listen, they are put back.
        async with AsyncExitStack() as starting:
            teams = StandingTeams(host, Limits(host, settings))
            await _unless_stopped(host, starting.enter_async_context(teams.applying(args)))
            await stack.enter_async_context(serving(host, also=["portfolio", "review"]))
        host.launch = replace(launch, check=teams.check_resumable)
        introduce(
            (await host.tools.get("portfolio_status").call({})).model_dump(), root, host.url + host.console_path()
        )
        say("Ctrl-C stops the fleet, and `protoagent up` resumes it.")
        await until_stopped(host)


async def _unless_stopped(host: Host, start: Coroutine[Any, Any, object]) -> None:
    """A team may wait long for a remote that does not answer, and Ctrl-C must not wait with it."""
    starting, stopping = asyncio.create_task(start), asyncio.create_task(until_stopped(host))
    await asyncio.wait([starting, stopping], return_when=asyncio.FIRST_COMPLETED)
    await cancel_all([starting, stopping])
    if starting.cancelled():
        raise Conflict("The fleet was stopped before it was ready, so its teams are as they were.")
    starting.result()
