"""The tools that act on the daemon itself."""

from protoagent.basics.errors import Conflict, ProtoagentError
from protoagent.basics.models import Model
from protoagent.host.host import Host
from protoagent.host.launch import Launch
from protoagent.host.loading import plugins_to_load
from protoagent.host.setup_check import SetupReport
from protoagent.plugins.catalog import Catalog
from protoagent.server.auth import check_bind
from protoagent.tools.registry import NoArguments, Tool


class Stopping(Model):
    name: str
    restarts: bool


def daemon_tools(host: Host) -> list[Tool]:
    async def check_setup(_: NoArguments) -> SetupReport:
        """Check the set-up of this daemon and its local teams. Each coding agent's login is asked one question."""
        return await host.setup_check.run(host.url)

    async def restart_daemon(_: NoArguments) -> Stopping:
        """Stop this daemon and its local teams, and start them again with the plugins and config as they are now."""
        _check_own_process(host)
        if not host.launch:
            raise Conflict(f"{host.name} ends with the command that runs it, so it cannot restart itself.")
        await _check_next_start(host, host.launch)
        host.stop(restart=True)
        return Stopping(name=host.name, restarts=host.restarting)

    async def stop_daemon(_: NoArguments) -> Stopping:
        """Stop this daemon and its local teams. Only a command on its machine starts it again."""
        _check_own_process(host)
        host.stop()
        return Stopping(name=host.name, restarts=False)

    return [Tool.of(it, for_people=True) for it in (check_setup, restart_daemon, stop_daemon)]


def _check_own_process(host: Host) -> None:
    if host.instance.shares_process:
        raise Conflict(f"{host.name} is a local team; stop and start it from its PM's fleet.")


async def _check_next_start(host: Host, launch: Launch) -> None:
    """A daemon that fails to start has no console from which to mend it."""
    try:
        config = launch.read_config()
        check_bind(config.settings)
        catalog = Catalog(host.root, config, host.plugins.also)
        await plugins_to_load(catalog, await catalog.manifests())
        config.check_as_read_from(host.config)
        if launch.check:
            await launch.check()
    except ProtoagentError as error:
        raise Conflict(f"It was left running, since it would not start again. {error.detail}") from None
