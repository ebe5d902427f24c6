"""This instance's PM, as another process sees it."""

import os
import time
from pathlib import Path

import psutil

from protoagent.sdk import Address, Client, Conflict, environment_without_secrets, is_held, running_daemon

SETTLE_TIMEOUT_S = 600


def settled_pm(root: Path) -> Address | None:
    """The running PM, or None. One that is starting holds the root before it has an address, and is waited for."""
    deadline = time.monotonic() + SETTLE_TIMEOUT_S
    while (address := running_daemon(root)) is None and is_held(root):
        if time.monotonic() > deadline:
            raise Conflict(f"A daemon holds {root}, but does not come up; read its log, and end its process.")
        time.sleep(0.05)
    return address


def client_for(root: Path, token: str | None = None) -> Client:
    if (address := settled_pm(root)) is None:
        raise Conflict(f"The PM of {root} has just stopped; run the command again.")
    return Client(address.url, token)


def variables_it_lacks(pid: int) -> list[str]:
    """The names of this shell's tokens and keys that the PM was not started with, or has other values of."""
    try:
        theirs = psutil.Process(pid).environ()
    except psutil.Error:
        return []
    secrets = os.environ.keys() - environment_without_secrets().keys() - {"A2A_AUTH_TOKEN"}
    wanted = (name for name in secrets if os.environ[name] and not name.startswith("PROTOAGENT_"))
    return sorted(name for name in wanted if theirs.get(name) != os.environ[name])
