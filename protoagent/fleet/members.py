"""Local members: daemons that this one starts, each in a workspace of its own, and keeps running."""

import asyncio
import logging
import secrets
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
import yaml

from protoagent.basics.concurrency import Signal, listen
from protoagent.basics.errors import Conflict, NotFound, ProtoagentError
from protoagent.basics.redaction import redact
from protoagent.basics.text import listed
from protoagent.config.cascade import ENVIRONMENT, merge, read_layer
from protoagent.config.settings import GATEWAY_KEY
from protoagent.fleet.roster import Member, MemberList, NewMember, new_agent_id
from protoagent.instance.current import environment
from protoagent.instance.lock import Address, is_held, running_daemon
from protoagent.jobs.limits import FleetLimits
from protoagent.storage.files import replace_file
from protoagent.storage.json_file import JsonFile

log = logging.getLogger(__name__)

START_TIMEOUT_S = 60
STOP_TIMEOUT_S = 20
CHECK_INTERVAL_S = 1
LONGEST_BACKOFF_S = 60
MAX_LOG_BYTES = 10 * 1024 * 1024


@dataclass
class _Life:
    """What this daemon knows of one member's process."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    child: subprocess.Popen[bytes] | None = None
    address: Address | None = None
    wanted: bool = True
    failures: int = 0
    last_start: float = -LONGEST_BACKOFF_S * 2


class Members:
    def __init__(self, root: Path, changed: Signal) -> None:
        self._folder = root / "members"
        self._file = JsonFile(root / "members.json", MemberList)
        self._changed = changed
        self.limits = FleetLimits()
        self._lives: defaultdict[str, _Life] = defaultdict(_Life)

    async def all(self) -> list[Member]:
        return list((await self._file.read()).members)

    async def get(self, name: str) -> Member:
        members = await self.all()
        for member in members:
            if name in (member.name, member.id):
                return member
        raise NotFound(f"No local member is named {name}; the members are: {listed(it.name for it in members)}.")

    def workspace(self, name: str) -> Path:
        """The member's instance root."""
        return self._folder / name

    def address(self, name: str) -> Address | None:
        """Where the member listened when last checked; None while it is down."""
        return self._lives[name].address

    def read_config(self, name: str) -> Mapping[str, Any]:
        return read_layer(self.workspace(name) / "config.yaml").values

    def write_config(self, name: str, values: Mapping[str, Any]) -> bool:
        """Lay `values` over the member's config file, and say whether that changed it."""
        before = self.read_config(name)
        if (after := merge(before, values)) == before:
            return False
        self.workspace(name).mkdir(parents=True, exist_ok=True, mode=0o700)
        replace_file(self.workspace(name) / "config.yaml", yaml.safe_dump(after, sort_keys=False).encode())
        return True

    async def add(self, new: Sequence[NewMember]) -> list[Member]:
        """Record members, which stay down until `start`. Go through `Fleet.add_members`, which checks the names."""
        members = [
            Member(
                # One name may be spawned many times.
                id=new_agent_id(it.name) + (secrets.token_hex(4) if it.spawned else ""),
                name=it.name,
                token=secrets.token_urlsafe(32),
                port=it.port,
                spawned=it.spawned,
                key_variable=it.key_variable,
            )
            for it in new
        ]
        for it in new:
            self._lives[it.name] = _Life(wanted=False)
        configs = {it.name: merge(it.config, {"identity": {"name": it.name}}) for it in new}
        await asyncio.gather(*(asyncio.to_thread(self.write_config, *it) for it in configs.items()))
        async with self._file.edit() as stored:
            stored.members += members
        self._changed.notify()
        return members

    async def set_limits(self, limits: FleetLimits) -> None:
        """Bound what the members use, all together."""
        self.limits = limits

    async def restart(self, name: str) -> Address:
        """Stop the member and start it again, so that it reads its config anew."""
        await self.stop((await self.get(name)).name)
        return await self.start(name)

    async def remove(self, name: str, *, spawned: bool = False) -> None:
        """Stop and forget a member. Its workspace stays."""
        member = await self.get(name)
        if member.spawned and not spawned:
            raise Conflict(f"{member.name} was spun up on demand; use `protoagent teams teardown {member.name}`.")
        await self.stop(member.name)
        async with self._file.edit() as stored:
            stored.members = [other for other in stored.members if other.id != member.id]
        self._changed.notify()

    async def start(self, name: str) -> Address:
        """Start the member, or adopt it if it outlived an earlier PM. Returns once it listens."""
        member = await self.get(name)
        self._lives[member.name].wanted = True
        address = await self._ensure_running(member)
        if address is None:
            raise Conflict(f"{member.name} was stopped while it was starting.")
        return address

    async def stop(self, name: str) -> None:
        """Stop the member. It stays down until `start`, or until this daemon next starts."""
        life = self._lives[name]
        life.wanted = False
        async with life.lock:
            seen: set[psutil.Process] = set()  # A daemon gives up its lock a little before it exits.
            for number in (signal.SIGTERM, signal.SIGKILL):
                deadline, told = time.monotonic() + STOP_TIMEOUT_S, set[psutil.Process]()
                while (self.is_alive(name) or any(map(_runs, seen))) and time.monotonic() < deadline:
                    # Asked again each time: one that an earlier PM launched may not have said where it is yet.
                    seen.update(self._processes(name))
                    for process in seen - told:
                        with suppress(psutil.Error):
                            process.send_signal(number)
                    told |= seen
                    await asyncio.sleep(0.02)
            self._set_address(name, None)

    async def stop_all(self) -> None:
        await asyncio.gather(*(self.stop(name) for name in list(self._lives)))

    async def keep_running(self) -> None:
        """Start each member that should be up and is not, waiting longer after each failure."""
        with listen(self._changed) as wakeup:
            while True:
                members = await self.all()
                await asyncio.gather(*map(self._revive, members))
                await wakeup.wait(CHECK_INTERVAL_S if members else None)

    async def _revive(self, member: Member) -> None:
        life = self._lives[member.name]
        if life.lock.locked():
            return
        was_up = life.address is not None
        self._set_address(member.name, running_daemon(self.workspace(member.name)))
        since_start = time.monotonic() - life.last_start
        if life.address:
            if since_start > LONGEST_BACKOFF_S:
                life.failures = 0
            return
        if was_up:
            log.warning("%s stopped unexpectedly; see %s", member.name, self._log_file(member.name))
        if life.wanted and since_start >= min(2**life.failures, LONGEST_BACKOFF_S):
            life.failures += 1
            try:
                await self._ensure_running(member)
            except ProtoagentError as error:
                log.error("%s", error.detail)

    async def _ensure_running(self, member: Member) -> Address | None:
        life, workspace = self._lives[member.name], self.workspace(member.name)
        async with life.lock:
            if not life.wanted:
                return None
            if not self.is_alive(member.name):
                life.last_start = time.monotonic()
                life.child = self._launch(member)
            deadline = time.monotonic() + START_TIMEOUT_S
            while (address := running_daemon(workspace)) is None:
                if not self.is_alive(member.name) or time.monotonic() > deadline:
                    raise Conflict(f"{member.name} did not start: {self._last_words(member.name)}", code="not_started")
                await asyncio.sleep(0.01)
            self._set_address(member.name, address)
            return address

    def is_alive(self, name: str) -> bool:
        child = self._lives[name].child
        return (child is not None and child.poll() is None) or is_held(self.workspace(name))

    def _processes(self, name: str) -> list[psutil.Process]:
        """The pid in daemon.json may be a dead daemon's while another holds the lock, so it is checked."""
        child, workspace, found = self._lives[name].child, self.workspace(name), []
        with suppress(psutil.Error):
            if child and child.poll() is None:
                found.append(psutil.Process(child.pid))
            if address := running_daemon(workspace):
                process = psutil.Process(address.pid)
                home = process.environ().get("PROTOAGENT_HOME")
                found += [process] if home and Path(home).resolve() == workspace.resolve() else []
        return found

    def _set_address(self, name: str, address: Address | None) -> None:
        if self._lives[name].address != address:
            self._lives[name].address = address
            if address:
                log.info("%s is up at %s (pid %d)", name, address.url, address.pid)
            self._changed.notify()

    def _launch(self, member: Member) -> subprocess.Popen[bytes]:
        workspace, log_file = self.workspace(member.name), self._log_file(member.name)
        env = {name: value for name, value in environment().items() if name not in (*ENVIRONMENT, GATEWAY_KEY)}
        if key := environment().get(member.key_variable):
            env[GATEWAY_KEY] = key
        env |= {"PROTOAGENT_HOME": str(workspace), "A2A_AUTH_TOKEN": member.token}
        argv = [sys.executable, "-P", "-m", "protoagent", "serve", "--host", "127.0.0.1", "--port", str(member.port)]
        try:
            if log_file.exists() and log_file.stat().st_size > MAX_LOG_BYTES:
                log_file.replace(log_file.with_suffix(".log.1"))
            with log_file.open("ab") as output:
                # Its own session: a member goes on building if its PM is killed, and Ctrl-C reaches the PM alone.
                return subprocess.Popen(
                    argv, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
                )
        except OSError as error:
            raise Conflict(f"{member.name} did not start: {error}.", code="not_started") from None

    def _log_file(self, name: str) -> Path:
        return self.workspace(name) / "daemon.log"

    def _last_words(self, name: str) -> str:
        lines = self._log_file(name).read_text(errors="replace").strip().splitlines()
        return redact(lines[-1]) if lines else "it printed nothing."


def _runs(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
