"""The `stop` command."""

import asyncio
from contextlib import suppress
from pathlib import Path

import psutil

from protoagent.sdk import Conflict, Fleet, end_process, instance_root, say

from .running_pm import settled_pm


def stop() -> None:
    """It returns once they are gone, and is safe to repeat. An interrupted build goes on at the next `up`."""
    root = instance_root()
    stopped = ["the PM and its teams"] if _stop_pm(root) else []
    # A PM that stops in order takes its team host along, so one is left only by a PM that was killed.
    if asyncio.run(Fleet(root).members.stop_all()):
        stopped.append("the team host")
    say(f"Stopped {' and '.join(stopped)}; `protoagent up` resumes." if stopped else f"Nothing is running for {root}.")


def _stop_pm(root: Path) -> bool:
    if (address := settled_pm(root)) is None:
        return False
    with suppress(psutil.Error):
        pm, lock = psutil.Process(address.pid), (root / "daemon.lock").resolve()
        # A root on a shared volume may be held from another container, where the pid means another process.
        if any(Path(it.path) == lock for it in pm.open_files()):
            end_process(pm)
    if settled_pm(root) == address:
        raise Conflict(f"The PM (pid {address.pid}) cannot be stopped from here; stop it as the user who started it.")
    return True
