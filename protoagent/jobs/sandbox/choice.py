"""Which kind of sandbox works on this machine, and the mend where none does."""

import asyncio
import os
import shutil
import sys
import tempfile
import time
from asyncio.subprocess import STDOUT, Process
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from protoagent.basics.text import listed, one_line, shorten
from protoagent.instance.current import environment
from protoagent.jobs.processes import CannotStart, Finished, basic_environment, exit_status
from protoagent.jobs.sandbox.access import Command, Policy, Streams
from protoagent.jobs.sandbox.daemons import Daemons
from protoagent.jobs.sandbox.kinds import landlock, wrapper
from protoagent.jobs.sandbox.kinds.bubblewrap import Bubblewrap
from protoagent.jobs.sandbox.prepared import Prepared, Scratch
from protoagent.jobs.sandbox.toolchains import SYSTEM
from protoagent.jobs.sandbox.view import View, real

Start = Callable[[Prepared, Streams], AbstractAsyncContextManager[Process]]

PROBE_TIMEOUT_S = 60
FAILURE_KEPT_S = 60
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")

_INSTALL = "install bubblewrap and slirp4netns, as with `sudo apt install bubblewrap slirp4netns`"
_APPARMOR = (
    "AppArmor restricts user namespaces here, as on Ubuntu 24.04, so put `profile bwrap {bwrap} flags=(unconfined) "
    "{{ userns, }}` after `abi <abi/4.0>,` in /etc/apparmor.d/bwrap, and run `sudo systemctl reload apparmor`"
)
_OTHERWISE = "Or set sandbox.kind to wrapper, with a sandbox of your own, or to off."


@dataclass(frozen=True)
class SandboxStatus:
    """What confines an instance's jobs."""

    kind: str
    """bubblewrap, landlock, wrapper or off; empty if no job can start."""
    detail: str
    """What is in force, or else the cause and the mend."""
    start: Start | None = None


class Probes:
    """Tries each kind once for a whole process. One that failed is tried again later, in case it has been mended."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._problems: dict[object, tuple[str, float]] = {}

    async def choose(self, policy: Policy, daemons: Daemons) -> SandboxStatus:
        if policy.kind == "off":
            return SandboxStatus("off", "off. Jobs run with all of your rights, and can read the fleet's tokens.")
        if policy.kind == "wrapper":
            return _wrapper(policy)
        tried = []
        if policy.kind != "landlock":
            tried.append(await self._bubblewrap())
        if policy.kind != "bubblewrap" and not (tried and tried[0].kind):
            tried.append(await self._landlock(daemons))
        if tried[-1].kind:
            passed_over = f" {tried[0].detail}" if len(tried) > 1 else ""
            return SandboxStatus(tried[-1].kind, tried[-1].detail + passed_over, tried[-1].start)
        causes = " ".join(it.detail for it in tried)
        return SandboxStatus("", f"No job can start without a sandbox. {causes} {_OTHERWISE}")

    async def _bubblewrap(self) -> SandboxStatus:
        if sys.platform != "linux":
            return SandboxStatus("", "bubblewrap needs Linux.")
        bwrap, slirp = _which("bwrap"), _which("slirp4netns")
        if not (bwrap and slirp):
            return SandboxStatus("", f"For bubblewrap, {_INSTALL}.")
        kind = Bubblewrap(bwrap, slirp)
        if problem := await self._problem(kind, kind.start):
            mend = "it needs user namespaces and /dev/net/tun, which a container may withhold"
            with suppress(OSError):
                mend = _APPARMOR.format(bwrap=bwrap) if APPARMOR_SWITCH.read_text().strip() == "1" else mend
            return SandboxStatus("", f"bubblewrap does not work ({problem}); {mend}.")
        detail = "bubblewrap. Jobs see neither your files nor this machine's processes and loopback."
        return SandboxStatus("bubblewrap", detail, kind.start)

    async def _landlock(self, daemons: Daemons) -> SandboxStatus:
        if not landlock.version():
            return SandboxStatus("", "This kernel has no Landlock, which Linux has from 5.13 if it is enabled.")
        if open_one := await asyncio.to_thread(daemons.open_one):
            mend = "set auth.token for it (`protoagent up` does, without --open)"
            return SandboxStatus("", f"Landlock cannot hide loopback, and {open_one} has no token; {mend}.")
        if problem := await self._problem("landlock", landlock.start):
            return SandboxStatus("", f"Landlock does not work ({problem}).")
        old = f" This kernel's Landlock does not stop {listed(landlock.gaps())}." if landlock.gaps() else ""
        detail = f"Landlock. Jobs cannot read your files, but can reach this machine's loopback.{old}"
        return SandboxStatus("landlock", detail, landlock.start)

    async def _problem(self, key: object, start: Start) -> str:
        async with self._lock:
            problem, when = self._problems.get(key, ("untried", -float("inf")))
            if problem and time.monotonic() - when > FAILURE_KEPT_S:
                problem = shorten(one_line(await _try(start)), 200)
                self._problems[key] = problem, time.monotonic()
            return problem


def _wrapper(policy: Policy) -> SandboxStatus:
    name, *arguments = policy.wrapper
    if not (program := _which(name)):
        return SandboxStatus("", f"No job can start: the sandbox {name} is not on PATH; mend sandbox.wrapper.")
    detail = f"the wrapper {name}. It alone decides what jobs can reach."
    return SandboxStatus("wrapper", detail, partial(wrapper.start, [program, *arguments]))


def _which(name: str) -> str | None:
    """The full path, since a job's own PATH and folder may hold a program of the same name."""
    found = shutil.which(name, path=environment().get("PATH", os.defpath))
    return found and str(Path(found).absolute())


async def _try(start: Start) -> str:
    """Run a job that does nothing, and give what went wrong."""
    with tempfile.TemporaryDirectory(prefix="protoagent-probe-") as name, tempfile.TemporaryFile() as output:
        folder, nothing = real(Path(name)), Command(["/bin/sh", "-c", ":"], basic_environment(["LD_LIBRARY_PATH"]))
        view = View.of(found=SYSTEM, hidden=(), read=(), write=[folder])
        job = Prepared(nothing, {}, folder, view, Scratch(folder, folder), folder, folder)
        try:
            async with start(job, Streams(output.fileno(), STDOUT)) as process:
                status = await exit_status(process, PROBE_TIMEOUT_S)
            problem = "" if status == 0 else f"it {Finished(status, '').ending}"
        except (OSError, CannotStart) as error:
            problem = str(error)
        output.seek(0)
        return problem and (output.read().decode(errors="replace").strip() or problem)
