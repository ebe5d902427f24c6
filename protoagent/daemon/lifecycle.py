"""Starting and stopping one instance. Every instance is wired here, by `open_instance` and then `serving`."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web
from yarl import URL

from protoagent.activity.questions import announce_questions
from protoagent.activity.webhook import Webhook
from protoagent.agent.free_text import free_text_handler
from protoagent.basics.addresses import reachable_host
from protoagent.basics.concurrency import cancel_all, listen, supervise
from protoagent.basics.errors import Conflict, OwnFault, explained
from protoagent.basics.redaction import redact, remember_secret
from protoagent.basics.text import shorten
from protoagent.config.cascade import Config, load_config
from protoagent.daemon.app import add_own_tools, build_app
from protoagent.daemon.process import become, on_stop_signals, prepare_process
from protoagent.fleet.fleet import Fleet
from protoagent.fleet.peers import Peers
from protoagent.host.host import Hook, Host
from protoagent.host.launch import PROTOAGENT, Launch
from protoagent.host.loading import load_plugins
from protoagent.instance.current import Instance, acting_as
from protoagent.instance.lock import announce, hold_instance, note_open_mode
from protoagent.instance.logs import configure_log, open_log
from protoagent.instance.tokens import OPEN_MODE_ALLOWS, sharing_token
from protoagent.instance.variables import GATEWAY_KEY
from protoagent.jobs.processes import end_leftovers
from protoagent.jobs.shared import Shared
from protoagent.server.auth import check_bind
from protoagent.server.errors import refuse_odd_expectations

log = logging.getLogger(__name__)

DRAIN_S = 3
START_TIMEOUT_S = 60


@dataclass(frozen=True)
class TeamSpec:
    """What a daemon with a process of its own would get from that process."""

    environment: Mapping[str, str] = field(repr=False)
    port: int
    log_file: Path


@asynccontextmanager
async def open_team(spec: TeamSpec, root: Path, shared: Shared) -> AsyncIterator[Host]:
    """Serve the instance at `root` on loopback, beside others. What ends it early is its log's last line."""
    instance = Instance(root, spec.environment, open_log(spec.log_file), shares_process=True)
    deadline = asyncio.timeout(START_TIMEOUT_S)
    with closing(instance.log), acting_as(instance):
        try:
            config = load_config(root, None, {"network": {"bind": "127.0.0.1", "port": spec.port}})
            async with deadline, open_instance(instance, config, shared) as host, serving(host):
                deadline.reschedule(None)
                yield host
        except (Exception, SystemExit) as failure:  # noqa: BLE001 - `explained` logs a bug
            late = Conflict(f"It was not listening after {START_TIMEOUT_S} s; a plugin's start may hang.")
            error = late if deadline.expired() else explained(failure, root.name)
            if error is not failure and isinstance(error, OwnFault):  # The log goes if a spin-up is rolled back.
                error = OwnFault(f"It hit a fault of its own: {redact(shorten(repr(failure), 300))}.")
            log.error("%s", error.detail)
            raise error from None
        finally:
            await cancel_all(instance.tasks)


@asynccontextmanager
async def open_host(root: Path, config: Config) -> AsyncIterator[Host]:
    """Take the instance root for this process. SIGTERM, SIGINT and SIGHUP ask the host to stop, with its members."""
    instance = Instance(root, os.environ, open_log())
    prepare_process(instance.log)
    async with open_instance(instance, config, Shared()) as host:
        on_stop_signals(host.stop)
        await host.sessions.take_over()
        yield host
        if host.restarting:
            await host.sessions.hand_over()
    if host.restarting and host.launch:
        become([*PROTOAGENT, *host.launch.words, f"--port={URL(host.url).port}"])


@asynccontextmanager
async def open_instance(instance: Instance, config: Config, shared: Shared) -> AsyncIterator[Host]:
    """Take the instance's root and build its parts. Nothing process-wide is touched."""
    configure_log(instance.log, config.settings.log.level, as_json=config.settings.log.format == "json")
    check_bind(config.settings)
    remember_secret(instance.environment.get(GATEWAY_KEY, ""))
    async with AsyncExitStack() as stack:
        stack.enter_context(acting_as(instance))
        await stack.enter_async_context(hold_instance(instance.root))
        note_open_mode(instance.root, not config.settings.auth.token)
        # aiohttp does not wait for the clean-up of a request that it cancels, so sweep on the way out too.
        stack.push_async_callback(end_leftovers)
        host = Host(instance, config, shared, Fleet(instance.root), Peers())
        stack.enter_context(host.plugins_in_use)
        stack.callback(host.activity.close)
        stack.push_async_callback(host.peers.close)
        stack.push_async_callback(host.agent.close)
        host.skills.fallback = free_text_handler(host.agent, host.skills)
        stack.callback(host.approvals.close)
        stack.push_async_callback(host.fleet.members.stop_all)
        await end_leftovers()
        yield host


@asynccontextmanager
async def serving(host: Host, also: Iterable[str] = ()) -> AsyncIterator[None]:
    """Load the plugins, with those in `also`, and listen. On leaving: drain requests, end services, close."""
    async with AsyncExitStack() as stack:
        stack.enter_context(acting_as(host.instance))
        webhook = Webhook(host.activity, host.settings)
        await webhook.open()
        add_own_tools(host)
        plugins = await load_plugins(host, also)
        for plugin in plugins:
            for hook in plugin.start_hooks:
                await hook()
            for hook in plugin.stop_hooks:
                stack.push_async_callback(hook)
        running: list[asyncio.Task[None]] = []
        stack.push_async_callback(cancel_all, running)
        stack.push_async_callback(host.chat.close)
        runner = web.AppRunner(build_app(host, plugins), access_log=None, shutdown_timeout=DRAIN_S)
        await runner.setup()
        assert runner.server
        refuse_odd_expectations(runner.server)
        stack.push_async_callback(runner.cleanup)
        stack.callback(lambda: host.stop(restart=host.restarting))
        bind, token = host.settings.network.bind, host.settings.auth.token
        host.url = await _listen(runner, bind, host.settings.network.port)
        # A token that comes from the environment is never written to the disk.
        if token and not host.instance.environment.get("A2A_AUTH_TOKEN", "").strip():
            stack.enter_context(sharing_token(host.root, token, bind, runner.addresses))

        services: dict[str, Hook] = {"The member supervisor": host.fleet.members.keep_running}
        services |= {"The webhook": webhook.run, "The scheduler": host.scheduler.run}
        services["The deadlines of questions"] = host.approvals.keep_deadlines
        services["The news of questions"] = lambda: announce_questions(host.approvals, host.activity)
        for plugin in plugins:
            services |= plugin.services
        running += [asyncio.create_task(supervise(name, service), name=name) for name, service in services.items()]
        announce(host.root, host.url, host.config.file_digests())
        mode = "token required" if token else "open mode"
        names = ", ".join(plugin.manifest.id for plugin in plugins) or "none"
        log.info("%s is listening on %s (%s; plugins: %s; data: %s)", host.name, host.url, mode, names, host.root)
        yield
        log.info("%s is stopping", host.name)


async def until_stopped(host: Host) -> None:
    """Return once the host has been asked to stop."""
    with listen(host.stop_requested) as wakeup:
        while not host.stopping:
            await wakeup.wait()


async def run_daemon(root: Path, launch: Launch) -> None:
    async with open_host(root, launch.read_config()) as host, serving(host):
        host.launch = launch
        if not host.settings.auth.token and (root / "members.json").exists():
            log.warning("This fleet has no token, so %s; set auth.token, or use `protoagent up`.", OPEN_MODE_ALLOWS)
        await until_stopped(host)


async def _listen(runner: web.AppRunner, bind: str, port: int) -> str:
    try:
        await web.TCPSite(runner, bind, port, backlog=1024).start()
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "no such host"
        raise Conflict(f"Cannot listen on {bind}:{port} ({cause}); choose another --host or --port.") from None
    return str(URL.build(scheme="http", host=reachable_host(bind), port=runner.addresses[0][1]))
