"""Waiting for a daemon that restarts itself."""

from contextlib import contextmanager, suppress

import httpx

from tests.support.waiting import eventually


@contextmanager
def restarting(daemon):
    """The block asks for the restart, and ends once the next run answers at the same address."""

    def run():
        assert daemon.process.poll() is None, daemon.log
        with suppress(httpx.TransportError):
            return daemon.ok("GET", "/healthz")["run"]
        return None

    before = run()
    yield
    eventually(lambda: run() not in (None, before), timeout=120, explain=lambda: daemon.log)
    daemon.wait()
