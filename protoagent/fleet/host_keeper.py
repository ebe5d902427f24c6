"""A PM's hold on its team host: it adopts or starts one, and knows where each of its teams listens."""

import asyncio
import logging
import time
from dataclasses import asdict
from pathlib import Path

from protoagent.basics.concurrency import Signal
from protoagent.basics.errors import Conflict
from protoagent.basics.redaction import redact
from protoagent.fleet.host_link import HostLink, HostLost
from protoagent.fleet.host_process import (
    HostAddress,
    current_set_up,
    end_team_host,
    find_team_host,
    host_log,
    launch_team_host,
)
from protoagent.instance.lock import Address
from protoagent.jobs.limits import FleetLimits

log = logging.getLogger(__name__)

FIND_TIMEOUT_S = 30


class HostKeeper:
    def __init__(self, root: Path, changed: Signal) -> None:
        self.addresses: dict[str, Address] = {}
        """The teams that are up."""
        self.link: HostLink | None = None
        self._root = root
        self._changed = changed
        self._limits: FleetLimits | None = None
        self._connecting = asyncio.Lock()
        self._adopted = False
        """The host at the end of `link` has this PM's environment and limits."""

    async def running(self) -> HostLink:
        """A host that is fit to start teams in: the one that runs, or a new one."""
        async with self._connecting:
            if not (self.link and self._adopted):
                try:
                    await self._adopt()
                except HostLost:  # The one that was found may have been on its way out.
                    await asyncio.to_thread(end_team_host, self._root)
                    try:
                        await self._adopt()
                    except HostLost:
                        raise Conflict(
                            f"The team host did not start: {self._last_line()}", code="not_started"
                        ) from None
            assert self.link
            return self.link

    async def existing(self) -> HostLink | None:
        """The host that runs now, whoever started it. None is started or replaced."""
        async with self._connecting:
            if not self.link and (address := find_team_host(self._root)):
                try:
                    await self._connect(address)
                except HostLost:
                    return None
            return self.link

    async def set_limits(self, limits: FleetLimits) -> None:
        async with self._connecting:
            self._limits = limits
            link = self.link
        if link:
            try:
                await link.ask("limit", limits=asdict(limits))
            except HostLost:
                log.debug("The next team host gets the limits as it is adopted.")

    async def disconnect(self) -> None:
        if self.link:
            await self.link.close()
        self._forget()

    async def end(self) -> bool:
        await self.disconnect()
        return await asyncio.to_thread(end_team_host, self._root)

    async def _adopt(self) -> None:
        await self.disconnect()
        address = await self._find_or_launch()
        if address.set_up != current_set_up():
            log.info("The team host (pid %d) has another environment or version, so it is replaced.", address.pid)
            await asyncio.to_thread(end_team_host, self._root)
            if (address := await self._find_or_launch()).set_up != current_set_up():
                raise Conflict(f"The old team host (pid {address.pid}) cannot be stopped from here; stop it yourself.")
        link = await self._connect(address)
        if self._limits:
            await link.ask("limit", limits=asdict(self._limits))
        self._adopted = True

    async def _find_or_launch(self) -> HostAddress:
        """This waits only while the lock is held by a host that is on its way out."""
        deadline = time.monotonic() + FIND_TIMEOUT_S
        while time.monotonic() < deadline:
            launch_team_host(self._root)
            if address := find_team_host(self._root):
                return address
            await asyncio.sleep(0.05)
        raise Conflict(f"An unknown process holds {host_log(self._root).with_name('host.lock')}; stop it.")

    async def _connect(self, address: HostAddress) -> HostLink:
        def on_team(name: str, url: str) -> None:
            if url:
                self.addresses[name] = Address(pid=address.pid, url=url)
                log.info("%s is up at %s (pid %d)", name, url, address.pid)
            else:
                self.addresses.pop(name, None)
            self._changed.notify()

        def on_lost() -> None:
            if self._adopted:
                log.warning("The team host (pid %d) stopped unexpectedly; see %s", address.pid, host_log(self._root))
            self._forget()

        link = self.link = await HostLink.open(address, on_team, on_lost)
        await link.ask("names")  # By the time that it answers, the host has said which teams are up.
        return link

    def _forget(self) -> None:
        self.link, self._adopted = None, False
        self.addresses.clear()
        self._changed.notify()

    def _last_line(self) -> str:
        lines = host_log(self._root).read_text(errors="replace").strip().splitlines()
        return redact(lines[-1]) if lines else "it printed nothing."
