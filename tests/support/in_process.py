"""An event loop on a background thread, which holds daemons as a team host does."""

import asyncio
import logging
import threading
from concurrent.futures import Future

from protoagent.daemon.lifecycle import open_team, until_stopped
from protoagent.daemon.process import prepare_loop
from protoagent.instance.current import Instance, acting_as
from protoagent.instance.logs import open_log, route_logs


class BackgroundLoop:
    """What the loop logs outside any daemon, such as the failure of a forgotten task, goes to `log_file`."""

    def __init__(self, log_file, environment):
        route_logs(logging.lastResort)
        self._instance = Instance(log_file.parent, environment, open_log(log_file))
        self._loop = Future()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="daemons", daemon=True)
        self._thread.start()

    def submit(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop.result())

    def call(self, function):
        self._loop.result().call_soon_threadsafe(function)

    def close(self):
        self.call(self._closing.set)
        self._thread.join(60)
        self._instance.log.close()

    def _run(self):
        async def wait():
            prepare_loop()
            self._loop.set_result(asyncio.get_running_loop())
            await self._closing.wait()

        with acting_as(self._instance):
            asyncio.run(wait())


class RunningTeam:
    """`host` gets the `Host` once it listens. `ended` is done once it has stopped, or has failed to start."""

    def __init__(self, loop, spec, root, shared):
        self._loop = loop
        self.host = Future()
        self.ended = loop.submit(self._serve(spec, root, shared))

    def stop(self):
        self.host.add_done_callback(lambda host: host.exception() or self._loop.call(host.result().stop))

    async def _serve(self, spec, root, shared):
        try:
            async with open_team(spec, root, shared) as host:
                self.host.set_result(host)
                await until_stopped(host)
        except BaseException as error:
            if not self.host.done():
                self.host.set_exception(error)
            raise
