"""The token that `up` makes for an instance, and how the owner's commands get the token of a running daemon."""

import fcntl
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from protoagent.basics.addresses import ip_address, is_loopback, reachable_host
from protoagent.basics.errors import ConfigError
from protoagent.instance.paths import make_private
from protoagent.storage.files import replace_file

STORED_TOKEN = "token"
_RUNNING_TOKEN = "daemon.token"

OPEN_MODE_ALLOWS = (
    "every user and program on this machine, a coder too, can read the boards, dispatch and merge work, "
    "and run commands as you"
)
"""What a daemon with no token allows, for the end of a warning."""


def stored_token(root: Path) -> str:
    """The token that `up` made for the instance, or an empty string. A damaged file never means open mode."""
    file = root / STORED_TOKEN
    try:
        token = file.read_text(encoding="utf-8-sig", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}.") from None
    if not token:
        raise ConfigError(f"{file} is empty; delete it, and `protoagent up` makes a new token.")
    return token


def ensure_token(root: Path) -> str:
    """The instance's stored token, which is made if there is none. Callers that race all get the same one."""
    make_private(root)
    folder = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if not (token := stored_token(root)):
            token = secrets.token_hex(32)
            replace_file(root / STORED_TOKEN, f"{token}\n".encode())
        return token
    finally:
        os.close(folder)


@dataclass(frozen=True)
class RunningToken:
    """A running daemon's token, and the only places that it may be sent to."""

    token: str = field(repr=False)
    bind: str
    """The host as the daemon was given it, which may be a name."""
    sockets: list[tuple[str, int]]

    def address_for(self, host: str, port: int) -> str | None:
        """The daemon's numeric address, if `host` and `port` mean one of its sockets."""
        typed = reachable_host(str(ip_address(host) or host.lower().rstrip(".")))
        for address, its_port in self.sockets:
            named = typed == "localhost" and is_loopback(address)
            if port == its_port and (typed == address or named or (typed == self.bind and not ip_address(typed))):
                return address
        return None


@contextmanager
def sharing_token(root: Path, token: str, bind: str, sockets: Iterable[Any]) -> Iterator[None]:
    """Let the owner's commands use `token`. The block must end before the daemon's `sockets` are closed.

    The file counts only while it is locked, and the lock dies with the process. So a file that a crash left behind
    sends no command to whoever has the port next.
    """
    file = root / _RUNNING_TOKEN
    shared = RunningToken(token, bind.lower(), [(reachable_host(host), port) for host, port, *_ in sockets])
    replace_file(file, json.dumps(asdict(shared)).encode(), durable=False)
    with file.open("r+b") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        try:
            yield
        finally:
            file.unlink(missing_ok=True)


def running_token(root: Path) -> RunningToken | None:
    """What the daemon at `root` shares, if it is listening at this moment."""
    with suppress(OSError, ValueError, TypeError), (root / _RUNNING_TOKEN).open("rb") as file:
        if is_locked(file):
            return RunningToken(**json.load(file))
    return None


def is_locked(file: IO[bytes]) -> bool:
    """It looks with a shared lock, so that two who look at once do not take each other for the holder."""
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False
