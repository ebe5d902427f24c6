"""How a command started its daemon, so that the daemon can check its set-up and start itself again."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from protoagent.config.cascade import Config

PROTOAGENT = (sys.executable, "-P", "-m", "protoagent")
"""The words that run the `protoagent` command of this installation, whatever the working folder holds."""


@dataclass(frozen=True)
class Launch:
    """The command that a daemon's process turns into at a restart."""

    words: Sequence[str]
    """The command and its options. `--port` is added, so that the daemon keeps its address."""
    read_config: Callable[[], Config]
    """The config that it would start with now."""
    check: Callable[[], Awaitable[None]] | None = None
    """Raises if the command would refuse to start for a reason of its own."""
