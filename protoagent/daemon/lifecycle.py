"""Starting and stopping one daemon. All wiring is here."""

import asyncio
import gc
import logging
import os
import resource
import signal
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from aiohttp import web
from yarl import URL

from protoagent.activity.questions import announce_questions
from protoagent.activity.webhook import Webhook
from protoagent.agent.free_text import free_text_handler
from protoagent.basics.concurrency import cancel_all, listen, supervise
from protoagent.basics.errors import Conflict, ProtoagentError
from protoagent.basics.redaction import remember_secret
from protoagent.config.cascade import Config
from protoagent.daemon.app import build_app
from protoagent.fleet.fleet import Fleet
from protoagent.fleet.peers import Peers
from protoagent.host.host import Hook, Host
from protoagent.host.loading import load_plugins
from protoagent.instance.lock import announce, hold_instance
from protoagent.instance.logs import configure_logging
from protoagent.jobs.processes import end_leftovers
from protoagent.scheduler.tools import SchedulerTools
from protoagent.server.auth import check_bind
from protoagent.server.errors import refuse_odd_expectations

log = logging.getLogger(__name__)

DRAIN_S = 3


@asynccontextmanager
async def open_host(root: Path, config: Config) -> AsyncIterator[Host]:
    """Take the instance root. SIGTERM, SIGINT and SIGHUP ask the host to stop; its members stop with it."""
    configure_logging(config.settings.log.level, as_json=config.settings.log.format == "json")
    check_bind(config.settings)
    remember_secret(os.environ.get("OPENAI_API_KEY", ""))
    _raise_file_limit()
    _tune_interpreter()
    asyncio.get_running_loop().set_exception_handler(_log_stray)
    async with AsyncExitStack() as stack:
        stack.enter_context(hold_instance(root))
        # aiohttp does not wait for the clean-up of a request that it cancels, so sweep on the way out too.
        stack.push_async_callback(end_leftovers)
        host = Host(root, config, Fleet(root), Peers())
        stack.callback(host.activity.close)
        stack.push_async_callback(host.peers.close)
        stack.push_async_callback(host.agent.close)
        host.skills.fallback = free_text_handler(host.agent, host.skills)
        stack.callback(host.approvals.close)
        stack.push_async_callback(host.fleet.members.stop_all)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup stays in force
                asyncio.get_running_loop().add_signal_handler(number, host.stop)
        await end_leftovers()
        yield host


@asynccontextmanager
async def serving(host: Host, also: Iterable[str] = ()) -> AsyncIterator[None]:
    """Load the plugins, with those in `also`, and listen. On leaving: drain requests, end services, close."""
    webhook = Webhook(host)
    await webhook.open()
    SchedulerTools(host.scheduler).register(host.tools)
    plugins = await load_plugins(host, also)
    async with AsyncExitStack() as stack:
        for plugin in plugins:
            for hook in plugin.start_hooks:
                await hook()
            for hook in plugin.stop_hooks:
                stack.push_async_callback(hook)
        running: list[asyncio.Task[None]] = []
        stack.push_async_callback(cancel_all, running)
        runner = web.AppRunner(build_app(host, plugins), access_log=None, shutdown_timeout=DRAIN_S)
        await runner.setup()
        assert runner.server
        refuse_odd_expectations(runner.server)
        stack.push_async_callback(runner.cleanup)
        stack.callback(host.stop)
        host.url = await _listen(runner, host.settings.network.bind, host.settings.network.port)

        services: dict[str, Hook] = {"The member supervisor": host.fleet.members.keep_running}
        services |= {"The webhook": webhook.run, "The scheduler": host.scheduler.run}
        services["The deadlines of questions"] = host.approvals.keep_deadlines
        services["The news of questions"] = lambda: announce_questions(host.approvals, host.activity)
        for plugin in plugins:
            services |= plugin.services
        running += [asyncio.create_task(supervise(name, service), name=name) for name, service in services.items()]
        announce(host.root, host.url)
        mode = "token required" if host.settings.auth.token else "open mode"
        names = ", ".join(plugin.manifest.id for plugin in plugins) or "none"
        log.info("%s is listening on %s (%s; plugins: %s; data: %s)", host.name, host.url, mode, names, host.root)
        yield
        log.info("%s is stopping", host.name)


async def until_stopped(host: Host) -> None:
    with listen(host.stop_requested) as wakeup:
        while not host.stopping:
            await wakeup.wait()


async def run_daemon(root: Path, config: Config) -> None:
    async with open_host(root, config) as host, serving(host):
        await until_stopped(host)


async def _listen(runner: web.AppRunner, bind: str, port: int) -> str:
    try:
        await web.TCPSite(runner, bind, port, backlog=1024).start()
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "no such host"
        raise Conflict(f"Cannot listen on {bind}:{port} ({cause}); choose another --host or --port.") from None
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bind, bind)
    return str(URL.build(scheme="http", host=reachable, port=runner.addresses[0][1]))


def _log_stray(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A refusal that ends a library's own task, as a full disk does a2a-sdk's, needs one line and no traceback."""
    if isinstance(error := context.get("exception"), ProtoagentError):
        log.error("%s", error.detail)
    else:
        loop.default_exception_handler(context)


def _raise_file_limit() -> None:
    """A PM holds a connection or two per board, and the usual soft limit is as low as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(8192, hard if hard > 0 else sys.maxsize)), hard))


def _tune_interpreter() -> None:
    """A daemon holds whole boards as small objects with no cycles, and parses them in threads beside the event loop."""
    gc.set_threshold(2000, 10, 100)
    sys.setswitchinterval(0.001)
