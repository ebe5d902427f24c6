"""Giving a command a PM to talk to: the one that runs, or else one of its own in this process."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from protoagent.sdk import Client, Conflict, ensure_token, instance_root, load_config

from ..fleet.running_pm import settled_pm

if TYPE_CHECKING:
    from protoagent.sdk import Host


class Caller(Protocol):
    def __call__(self, tool: str, /, **arguments: Any) -> Any: ...


Work = Callable[[Caller, bool], None]
"""It is told whether the PM is its own, which ends with it."""


def with_pm(work: Work, url: str | None, token: str | None, *, only_looks: bool = False) -> None:
    """For a command that only looks, a PM of its own starts no team and no service."""
    root = instance_root()
    if url or os.environ.get("PROTOAGENT_URL") or settled_pm(root):
        return work(Client(url, token).call, False)
    return asyncio.run(_in_this_process(root, work, only_looks=only_looks))


async def _in_this_process(root: Path, work: Work, *, only_looks: bool) -> None:
    from protoagent.sdk import load_plugins, open_host, serving

    from ...campaigns.running.first_command import FIRST_COMMAND

    FIRST_COMMAND.set(answered := asyncio.Event())
    flags: dict[str, Any] = {"network": {"port": 0}, "portfolio": {"follow": True}, "log": {"level": "error"}}
    if not only_looks:
        ensure_token(root)
    config = load_config(root, None, flags if not only_looks else flags | {"auth": {"token": os.urandom(16).hex()}})
    async with open_host(root, config) as host, AsyncExitStack() as stack:
        if only_looks:
            for plugin in await load_plugins(host, also=["portfolio"]):
                for hook in plugin.stop_hooks:
                    stack.push_async_callback(hook)
        else:
            await stack.enter_async_context(serving(host, also=["portfolio"]))
        await asyncio.to_thread(work, _caller(host, asyncio.get_running_loop(), answered), True)


def _caller(host: "Host", loop: asyncio.AbstractEventLoop, answered: asyncio.Event) -> Caller:
    from protoagent.sdk import cancel_all, until_stopped

    async def unless_stopped(tool: str, arguments: dict[str, Any]) -> Any:
        calling, stopping = (
            asyncio.create_task(host.tools.get(tool).call(arguments)),
            asyncio.create_task(until_stopped(host)),
        )
        await asyncio.wait([calling, stopping], return_when=asyncio.FIRST_COMPLETED)
        await cancel_all([calling, stopping])
        if host.stopping:
            raise Conflict("It was stopped. Nothing is lost, and the same command goes on from here.")
        result = calling.result()
        answered.set()
        return result.model_dump(mode="json")

    def call(tool: str, /, **arguments: Any) -> Any:
        return asyncio.run_coroutine_threadsafe(unless_stopped(tool, arguments), loop).result()

    return call
