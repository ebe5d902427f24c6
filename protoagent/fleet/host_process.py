"""The team host as a process: starting it, finding it and ending it.

This imports little, so that a command can start the host and load its own server while the host loads.
"""

import fcntl
import json
import re
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

import psutil

from protoagent import __version__
from protoagent.basics.errors import Conflict
from protoagent.basics.text import digest
from protoagent.instance.current import environment
from protoagent.instance.paths import make_private
from protoagent.instance.variables import GATEWAY_KEY, SETTING_VARIABLES
from protoagent.storage.files import replace_file

MODULE = "protoagent.daemon.team_host"
STOP_TIMEOUT_S = 30

# These say which terminal, login or service start a PM came from, and nothing of how a team should work.
_OF_THE_SESSION = re.compile(
    r"_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|COLORTERM|TERM|TERM_\w+|WINDOWID|STY|TMUX|TMUX_PANE|GPG_TTY|(ITERM|KITTY|VTE)_\w+"
    r"|GNOME_TERMINAL_\w+|SSH_(CLIENT|CONNECTION|TTY)|XDG_SESSION_\w+|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID"
)


@dataclass(frozen=True)
class HostAddress:
    """host.json, which only its owner can read."""

    pid: int
    port: int
    secret: str = field(repr=False)
    """Whoever connects to `port` must send this first."""
    set_up: str
    """A digest of the program and the environment that it was started with."""


def host_folder(root: Path) -> Path:
    return root / "team-host"


def host_log(root: Path) -> Path:
    return host_folder(root) / "host.log"


def shared_environment(withheld: Collection[str]) -> dict[str, str]:
    """The PM's environment, less its own settings, its gateway key and the variables in `withheld`."""
    left_out = {*SETTING_VARIABLES, GATEWAY_KEY, *withheld}
    return {name: value for name, value in environment().items() if name not in left_out}


def current_set_up() -> str:
    """The last variable that is ignored is set by `protoagent.a2a`, which may load after the host is started."""
    ignored = {*SETTING_VARIABLES, "PROTOAGENT_URL", "OTEL_INSTRUMENTATION_A2A_SDK_ENABLED"}
    variables = {k: v for k, v in environment().items() if k not in ignored and not _OF_THE_SESSION.fullmatch(k)}
    return digest(__version__, json.dumps([__file__, variables], sort_keys=True))


def launch_team_host(root: Path, withheld: Collection[str] = ()) -> None:
    """Start the team host of the PM at `root` early, without the `withheld` variables, unless it is running.

    One that is given no team soon exits by itself.
    """
    make_private(root)
    try:
        host_folder(root).mkdir(exist_ok=True, mode=0o700)
        with (host_folder(root) / "host.lock").open("ab") as lock:
            if _take(lock):
                _launch(root.resolve(), lock.fileno(), withheld)
    except OSError as error:
        raise Conflict(f"The team host did not start: {error}.", code="not_started") from None


def find_team_host(root: Path) -> HostAddress | None:
    """host.json outlives its host, whose pid and port may be a stranger's by now, so the process is checked."""
    with suppress(OSError, ValueError, TypeError, psutil.Error):
        address = HostAddress(**json.loads((host_folder(root) / "host.json").read_bytes()))
        if {MODULE, str(root.resolve())} <= set(psutil.Process(address.pid).cmdline()):
            return address
    return None


def end_team_host(root: Path) -> bool:
    """Stop the host with all of its teams, and say whether there was one. This blocks until it is gone."""
    if address := find_team_host(root):
        with suppress(psutil.Error):
            end_process(psutil.Process(address.pid))
    return address is not None


def end_process(process: psutil.Process) -> None:
    """Ask a daemon to stop, and kill it if it takes too long. This blocks until it is gone."""
    with suppress(psutil.Error):
        for number in (signal.SIGTERM, signal.SIGKILL):
            process.send_signal(number)
            process.resume()  # One that is suspended would never see the signal.
            deadline = time.monotonic() + STOP_TIMEOUT_S
            while time.monotonic() < deadline:
                if not process.is_running() or process.status() == psutil.STATUS_ZOMBIE:
                    return
                time.sleep(0.01)


def _take(lock: IO[bytes]) -> bool:
    """This is not `filelock`, whose locks cannot pass to a child."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _launch(root: Path, lock: int, withheld: Collection[str]) -> None:
    """The host inherits its lock and its socket, so from its first instant it can be found, called and ended."""
    file, secret = host_folder(root) / "host.json", secrets.token_urlsafe(32)
    file.unlink(missing_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as listener, host_log(root).open("ab") as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", MODULE, str(root), str(listener.fileno())],
            env=shared_environment(withheld),
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=(lock, listener.fileno()),
            start_new_session=True,  # Teams go on building if their PM is killed, and Ctrl-C reaches the PM alone.
        )
        address = HostAddress(child.pid, listener.getsockname()[1], secret, current_set_up())
    threading.Thread(target=child.communicate, args=[secret.encode()], name="reap the team host", daemon=True).start()
    replace_file(file, json.dumps(asdict(address)).encode(), durable=False)
