"""`protoagent worker`."""

import asyncio
import os
import re
import socket
from pathlib import Path
from typing import Annotated

import typer

from protoagent.sdk import (
    BadInput,
    Catalog,
    ConfigError,
    Conflict,
    cancel_all,
    instance_root,
    load_config,
    load_plugins,
    open_host,
    until_stopped,
)

from ..running.catalog import Flows
from ..settings import FlowSettings
from .worker import work


class _Borrowed(Catalog):
    """The instance's plugins."""

    async def prune(self) -> None:
        """Its daemon may still be running a version that has been replaced."""


def worker(
    name: Annotated[str, typer.Option(help="Its own, and the same after a restart (this machine's name).")] = "",
    config: Annotated[Path | None, typer.Option(help="A config file, in place of the instance's config.yaml.")] = None,
) -> None:
    name = (name.strip() or socket.gethostname()).lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,99}", name):
        raise BadInput("--name must be at most 100 letters, digits, dots, - and _, and start with a letter or digit.")
    try:
        asyncio.run(_run(instance_root(), config, name))
    except Conflict as error:
        if error.code != "instance_held":
            raise
        raise Conflict(f"A worker named {name} is already running here; choose another --name.") from None


async def _run(root: Path, file: Path | None, name: str) -> None:
    config = load_config(root, file, {"network": {"bind": "127.0.0.1"}})  # It listens on nothing.
    settings = config.section("flows", FlowSettings, {})
    if not settings.postgres_url:
        raise ConfigError("A worker needs its daemon's database; set flows.postgres_url or PROTOAGENT_POSTGRES_URL.")
    # An instance ends the stray processes that bear its root's mark, so a worker must not share the daemon's.
    home = root / "workers" / name
    os.environ["PROTOAGENT_HOME"] = str(home)
    async with open_host(home, config) as host:
        host.plugins = _Borrowed(root, config)
        flows = (await load_plugins(host, ["flows"]))[-1].require(Flows)
        tasks = [
            asyncio.create_task(work(flows, settings, name, home / "executions"), name="take children"),
            asyncio.create_task(until_stopped(host), name="wait for a signal"),
        ]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            await cancel_all(tasks)
