"""The demo's fleet: `protoagent up` in a process of its own, on a throwaway instance."""

import asyncio
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from protoagent.sdk import (
    DEFAULT_PORT,
    PROTOAGENT,
    Client,
    Conflict,
    PeerError,
    ensure_token,
    environment_without_secrets,
    last_line,
    running_daemon,
)

from . import coder
from .samples import make_samples

START_TIMEOUT_S = 90
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class DemoPm(Client):
    """Its console can restart or stop it. A restart is waited for, and a stop ends the demo as Ctrl-C does."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        super().__init__(_wait_for(process, folder), ensure_token(folder / "pm"))
        self._process = process

    def request(self, method: str, path: str, body: Any = None) -> Any:
        deadline = time.monotonic() + START_TIMEOUT_S
        while self._process.poll() is None:
            try:
                return super().request(method, path, body)
            except PeerError as error:
                if error.code != "peer_unreachable" or time.monotonic() > deadline:
                    raise
            time.sleep(0.1)
        return self.until_stopped()

    def until_stopped(self) -> NoReturn:
        if status := self._process.wait():
            raise Conflict(f"The demo's PM ended with status {status}.")
        raise KeyboardInterrupt


@contextmanager
def demo_fleet(port: int | None) -> Iterator[tuple[DemoPm, Path]]:
    """The PM and the folder of the sample repos. However the block ends, every process and file goes."""
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)
    with tempfile.TemporaryDirectory(prefix="protoagent-demo-") as name:
        folder = Path(name).resolve()
        pm = _launch(folder, _usual_port_if_free() if port is None else port)
        try:
            yield DemoPm(pm, folder), folder
        finally:
            _ignore_stop_signals()
            pm.terminate()  # The PM stops its teams before it exits.
            pm.wait()


def _launch(folder: Path, port: int) -> subprocess.Popen[bytes]:
    repos = asyncio.run(make_samples(folder))
    options = {
        "--coder": shlex.join([sys.executable, "-I", coder.__file__]),
        "--gate": shlex.join([sys.executable, "-m", "unittest", "--quiet"]),
        "--port": str(port),
    }
    argv = [*PROTOAGENT, "up", *map(str, repos), "--auto-merge"]
    argv += [word for option in options.items() for word in option]
    env = environment_without_secrets() | {"PROTOAGENT_BOX_ROOT": str(folder), "PROTOAGENT_HOME": str(folder / "pm")}
    with (folder / "pm.log").open("wb") as log:
        return subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def _wait_for(pm: subprocess.Popen[bytes], folder: Path) -> str:
    deadline = time.monotonic() + START_TIMEOUT_S
    while (address := running_daemon(folder / "pm")) is None:
        if pm.poll() is not None or time.monotonic() > deadline:
            last_words = last_line((folder / "pm.log").read_text(errors="replace"))
            raise Conflict(f"The demo's fleet did not start: {last_words}")
        time.sleep(0.05)
    return address.url


def _usual_port_if_free() -> int:
    try:
        with socket.create_server(("127.0.0.1", DEFAULT_PORT)):
            return DEFAULT_PORT
    except OSError:
        return 0


def _interrupt(*_: object) -> None:
    _ignore_stop_signals()
    raise KeyboardInterrupt


def _ignore_stop_signals() -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
