"""An instance's sandbox, as its config asks for it."""

from pathlib import Path

from protoagent.config.cascade import Config
from protoagent.jobs.sandbox.access import Policy
from protoagent.jobs.sandbox.daemons import Daemons
from protoagent.jobs.sandbox.sandbox import Sandbox
from protoagent.jobs.shared import Shared


def open_sandbox(root: Path, config: Config, shared: Shared) -> Sandbox:
    """The sandbox of the instance at `root`, which need not be running. Those with the same `shared` probe once."""
    settings = config.settings.sandbox
    read, write = ([config.path(("sandbox", key), it) for it in getattr(settings, key)] for key in ("read", "write"))
    wrapper = [str(config.path(("sandbox", "wrapper"), it)) if "/" in it else it for it in settings.wrapper[:1]]
    policy = Policy(settings.kind, read, write, settings.ports, [*wrapper, *settings.wrapper[1:]])
    files = [layer.folder / Path(layer.source).name for layer in config.layers if layer.folder]
    return Sandbox(policy, Daemons(root, bool(config.settings.auth.token)), shared.probes, files)
