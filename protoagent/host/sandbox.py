"""An instance's sandbox, as its config asks for it."""

import os
from pathlib import Path

from protoagent.config.cascade import Config
from protoagent.jobs.sandbox.access import Policy
from protoagent.jobs.sandbox.daemons import Daemons
from protoagent.jobs.sandbox.sandbox import Sandbox
from protoagent.jobs.shared import Shared


def open_sandbox(root: Path, config: Config, shared: Shared) -> Sandbox:
    """The sandbox of the instance at `root`, which need not be running. Those with the same `shared` probe once."""
    settings = config.settings.sandbox
    read, write = _paths(config, "read", settings.read), _paths(config, "write", settings.write)
    wrapper = [str(config.path(("sandbox", "wrapper"), it)) if "/" in it else it for it in settings.wrapper[:1]]
    policy = Policy(settings.kind, read, write, settings.ports, [*wrapper, *settings.wrapper[1:]])
    files = [layer.folder / Path(layer.source).name for layer in config.layers if layer.folder]
    return Sandbox(policy, Daemons(root, bool(config.settings.auth.token)), shared.probes, files)


def _paths(config: Config, key: str, typed: list[str]) -> list[Path]:
    """Each path where it really is, and also as it was typed, since a file such as ~/.gitconfig is often a link."""
    real = [config.path(("sandbox", key), it) for it in typed if it]
    return [*real, *(Path(os.path.normpath(Path(it).expanduser())) for it in typed if it.startswith(("/", "~")))]
