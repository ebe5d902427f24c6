import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from protoagent.config.cascade import load_config
from protoagent.daemon.lifecycle import run_daemon
from protoagent.host.launch import Launch
from protoagent.instance.paths import instance_root


def serve(
    config: Annotated[Path | None, typer.Option(help="A config file, in place of the instance's config.yaml.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on (127.0.0.1).")] = None,
    port: Annotated[int | None, typer.Option(help="The port to listen on (7870); 0 picks a free one.")] = None,
) -> None:
    root = instance_root()
    read_config = partial(load_config, root, config, {"network": {"bind": host, "port": port}})
    options = [f"--{name}={value}" for name, value in {"config": config, "host": host}.items() if value is not None]
    asyncio.run(run_daemon(root, Launch(["serve", *options], read_config)))
