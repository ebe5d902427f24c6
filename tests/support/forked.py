"""The `protoagent` command in a real process that is forked with its imports done, which saves a second or two.

It has its own id, session, environment, files and exit status, and takes signals. What only a new interpreter shows
needs `subprocess`: imports, memory, start-up time, and the command line and environment that `ps` reports.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import chdir, suppress
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import Connection, wait
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_polling = threading.Lock()  # multiprocessing loses an exit status that two threads read at once.


def can_fork(env):
    """Whether a forked process would heed these variables. Some are read only when an interpreter starts."""
    return not any(name.startswith(("PYTHON", "LANG", "LC_", "SSL_")) for name in env)


@cache
def _start_server():
    _context.set_forkserver_preload(["tests.support.preloaded"])
    with chdir(Path(__file__).parents[2]):  # The server finds `tests` in its working folder.
        forkserver.ensure_running()


class Forked:
    """The part of `subprocess.Popen` that tests use. `stdin`, `stdout` and `stderr` are open files."""

    def __init__(self, args, *, env, stdin, stdout, stderr, cwd=None):
        self.args = ["protoagent", *map(str, args)]
        streams = [Connection(os.dup(it.fileno())) for it in (stdin, stdout, stderr)]
        env = {name: str(value) for name, value in env.items()}
        self._process = _context.Process(target=_run, args=(self.args, env, cwd, streams), daemon=True)
        with _polling:
            _start_server()
            self._process.start()
        for stream in streams:
            stream.close()
        self.pid = self._process.pid

    def poll(self):
        with _polling:
            return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        if self.poll() is None and not wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(argv, env, cwd, streams):
    from protoagent.cli.main import main

    os.setsid()
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    sys.argv = argv
    main()
