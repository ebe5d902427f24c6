"""What faults are done to: daemons in processes of their own, the team host, and the teams inside that."""

import json
import os
import signal
import subprocess
import threading
from contextlib import suppress

import psutil
import yaml

from protoagent.fleet.host_process import MODULE
from tests.support.daemons import PROTOAGENT, Daemon, is_running

BOARD_FILE = ".beads/issues.jsonl"


class Victim:
    """Each lock is held while a fault of its kind lasts."""

    def __init__(self):
        self.life, self.disk, self.board = threading.Lock(), threading.Lock(), threading.Lock()
        self.orphans = []
        """What it had running each time that it was killed."""

    def process_now(self):
        """The process, while it runs."""
        raise NotImplementedError

    def children(self):
        with suppress(psutil.Error):
            return process.children(recursive=True) if (process := self.process_now()) else []
        return []


class Standalone(Victim, Daemon):
    """It logs through a pipe, which a limit on file size does not touch, and takes a free port at each start."""

    def __init__(self, home, config, env):
        Victim.__init__(self)
        Daemon.__init__(self, home, config, token=f"token-of-{home.name}", env=env)
        (home / "test.log").touch()

    def launch(self):
        (self.home / "daemon.json").unlink(missing_ok=True)
        self.process = subprocess.Popen(
            [*PROTOAGENT, "serve", "--port", "0"],
            env={"LANG": "C.UTF-8", **self.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        threading.Thread(target=self._keep_log, args=(self.process.stdout,), daemon=True).start()
        return self

    def process_now(self):
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid) if self.url and self.process.poll() is None else None
        return None

    def stop(self, number=signal.SIGTERM):
        self.orphans += self.children()
        self.url = None  # Its port may be another program's from now on.
        return super().stop(number)

    def _keep_log(self, pipe):
        with pipe, (self.home / "test.log").open("ab", buffering=0) as log:
            for line in pipe:
                log.write(line)


class TeamHost(Victim):
    """The PM starts it, and starts it again after it is killed."""

    name = "team-host"

    def __init__(self, pm):
        super().__init__()
        self._pm_home = pm.home

    @property
    def log(self):
        file = self._pm_home / "team-host" / "host.log"
        return file.read_text(errors="replace") if file.exists() else ""

    def process_now(self):
        """It is found by its command line, since a PM with a full disk may have failed to write down its pid."""
        for process in psutil.process_iter(["cmdline"]):
            if {MODULE, str(self._pm_home)} <= set(process.info["cmdline"] or ()) and _leads_a_session(process):
                return process
        return None

    def kill(self):
        self.orphans += self.children()
        with suppress(psutil.Error):
            if process := self.process_now():
                process.kill()

    def start(self):
        """That is the PM's job."""


class HostedTeam(Daemon):
    """A local member of the PM. Only its board is injured; its process is the team host."""

    def __init__(self, pm, name, config):
        self.home, self.name, self.env = pm.home / "members" / name, name, pm.env
        self.board = threading.Lock()
        self._pm = pm
        self.home.mkdir(parents=True)
        self.configure(config)

    @property
    def token(self):
        members = json.loads((self._pm.home / "members.json").read_bytes())["members"]
        return next(it["token"] for it in members if it["name"] == self.name)

    @property
    def url(self):
        """None once its host has died, as its port may then be another program's."""
        with suppress(OSError, ValueError):
            address = json.loads((self.home / "daemon.json").read_bytes())
            return address["url"] if is_running(address["pid"]) else None
        return None

    @property
    def log(self):
        return (self.home / "daemon.log").read_text(errors="replace")

    def configure(self, config):
        self.config = {"identity": {"name": self.name}, **config}
        (self.home / "config.yaml").write_text(yaml.safe_dump(self.config))


def rows_of(team):
    """The team's board file, less any line that is broken just now."""
    rows = []
    with suppress(FileNotFoundError):
        for line in (team.repo / BOARD_FILE).read_bytes().splitlines():
            with suppress(ValueError):
                rows.append(json.loads(line))
    return rows


def _leads_a_session(process):
    """A child that the host has forked has the host's command line until it runs its own program."""
    with suppress(OSError):
        return os.getsid(process.pid) == process.pid
    return False
