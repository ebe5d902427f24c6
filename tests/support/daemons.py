"""Real daemons on free loopback ports: in the test's own process, or each a process of its own."""

import json
import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import httpx
import psutil
import yaml

from protoagent.daemon.lifecycle import TeamSpec
from protoagent.fleet.host_process import end_team_host
from protoagent.instance.tokens import running_token
from protoagent.jobs.shared import Shared
from tests.support.cli import PROTOAGENT as PROTOAGENT
from tests.support.cli import run_cli as run_cli
from tests.support.forked import Forked, can_fork
from tests.support.in_process import BackgroundLoop, RunningTeam
from tests.support.ports import reserved_port
from tests.support.repos import make_repo
from tests.support.waiting import eventually

BOARD = "/api/plugins/project_board"
BUNDLED = [path.parent.name for path in (Path(__file__).parents[2] / "plugins").glob("*/protoagent.plugin.yaml")]

_http = httpx.Client(timeout=60, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Daemon:
    """A process of its own. Started again, it keeps its port, so that the agents which know it find it."""

    def __init__(self, home, config, token="", env=None, command=("serve",), forked=False):
        self.home, self.token, self.command, self.forked = home, token, command, forked
        self.env = {"PROTOAGENT_HOME": str(home), "A2A_AUTH_TOKEN": token, **(env or {})}
        # pytest changes this as a test goes on, and a PM replaces a team host whose environment is not its own.
        self.env["PYTEST_CURRENT_TEST"] = ""
        self.name = home.name
        self.process = self.url = self.repo = None
        self.port = None
        self.reservation = ExitStack()
        home.mkdir(parents=True, exist_ok=True)
        self.configure({"identity": {"name": self.name}, **config})

    def configure(self, config):
        self.config = config
        (self.home / "config.yaml").write_text(yaml.safe_dump(config))

    def launch(self):
        self._prepare()
        return self._start_process(*self.command, "--port", self.port)

    def _start_process(self, *args):
        with (self.home / "test.log").open("ab") as log, Path(os.devnull).open() as nothing:
            options = {"env": {**os.environ, **self.env}, "stdin": nothing, "stdout": log, "stderr": log}
            if self.forked and can_fork(self.env):
                self.process = Forked(args, **options)
            else:
                self.process = subprocess.Popen([*PROTOAGENT, *map(str, args)], start_new_session=True, **options)
        return self

    def _prepare(self):
        if self.port is None:
            self.port = self.reservation.enter_context(reserved_port())
        (self.home / "daemon.json").unlink(missing_ok=True)

    def wait(self):
        def listening():
            assert self.process.poll() is None, self.log
            return (self.home / "daemon.json").exists()

        eventually(listening, timeout=60, interval=0.01, explain=lambda: self.log)
        self.url = json.loads((self.home / "daemon.json").read_text())["url"]
        self.port = httpx.URL(self.url).port
        if shared := running_token(self.home):  # `up` makes one.
            self.token = shared.token
        return self

    def start(self):
        return self.launch().wait()

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(timeout=60)

    def kill(self):
        return self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        return self.start()

    @property
    def log(self):
        return (self.home / "test.log").read_text(errors="replace")

    def request(self, method, path, headers=None, **options):
        auth = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return _http.request(method, self.url + path, headers={**auth, **(headers or {})}, **options)

    def ok(self, method, path, body=None, **options):
        response = self.request(method, path, json=body, **options)
        assert response.status_code == 200, response.text
        return response.json()

    def call(self, tool, /, **arguments):
        return self.ok("POST", f"/api/tools/{tool}", arguments)

    def refusal(self, tool, /, **arguments):
        """Call a tool that must refuse, and give its {detail, code}."""
        response = self.request("POST", f"/api/tools/{tool}", json=arguments)
        assert response.status_code >= 400 and response.status_code != 500, response.text
        return response.json()

    def rpc(self, method, params, version="1.0"):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.ok("POST", "/a2a", body, headers={"A2A-Version": version} if version else {})

    def cli(self, *args, **options):
        return run_cli(*args, env={"PROTOAGENT_URL": self.url, "A2A_AUTH_TOKEN": self.token}, **options)

    def add(self, team, name=None, url=None):
        """Register `team` as one of this PM's boards."""
        body = {"name": name or team.name, "url": url or team.url, "token": team.token}
        return self.ok("POST", "/api/fleet/remotes", body)

    def features(self):
        return self.ok("GET", f"{BOARD}/features")["features"]

    def feature(self, feature_id):
        return self.ok("GET", f"{BOARD}/features/{feature_id}")

    def ready(self, title, spec="Do it.", **fields):
        """Put a ready feature on this team's board, and give its id."""
        return self.call("board_create_feature", title=title, spec=spec, ready=True, **fields)["id"]

    def reaches(self, feature_id, lane, timeout=40):
        def arrived():
            feature = self.feature(feature_id)
            return feature if feature["board_state"] == lane else None

        return eventually(arrived, timeout, explain=lambda: f"{self.feature(feature_id)}\n{self.log}")


class InProcessDaemon(Daemon):
    """It runs on a background thread of the test's process, so it starts at once, but it cannot be killed."""

    def __init__(self, loop, home, config, token="", env=None, shared=None):
        super().__init__(home, config, token, env)
        self._loop, self._shared = loop, shared or Shared()
        self.running = self.host = None

    def launch(self):
        self._prepare()
        (self.home / "test.log").touch()
        spec = TeamSpec({**os.environ, **self.env}, self.port, self.home / "test.log")
        self.running = RunningTeam(self._loop, spec, self.home, self._shared)
        return self

    def wait(self):
        assert not self.running.host.exception(timeout=60), self.log
        self.host = self.running.host.result()
        self.url = self.host.url
        return self

    def stop(self, number=signal.SIGTERM):
        assert number == signal.SIGTERM, "Only a process can be signalled: pass process=True, or mark the test."
        self.running.stop()
        return 1 if self.running.ended.exception(timeout=60) else 0


class Daemons:
    """Starts daemons for one test or module, and ends them all, with whatever they started.

    They run in the test's process. `process=True`, here or for one daemon, gives each a process of its own, as the
    mark `pytest.mark.processes` does for the `daemons` fixture. With `forked`, the processes that run `serve` start as
    `forked.py` describes; `forked=False` for one daemon gives it a new interpreter.
    """

    def __init__(self, folder, process=False, forked=False):
        self.folder = folder
        self.process, self.forked = process, forked
        self.all = []

    @cached_property
    def loop(self):
        """Where the in-process daemons run. `loop.submit(coroutine).result()` runs a test's own code there."""
        return BackgroundLoop(self.folder / "homes" / "loop.log", os.environ)

    def new(self, name, config=None, *, process=None, **options):
        """A daemon that is not started yet. In-process ones may be given the same `shared`."""
        home, config = self.folder / "homes" / name, config or {}
        if process is None:
            process = self.process or "command" in options or _needs_a_process(config)
        if process:
            options.setdefault("forked", self.forked and "command" not in options)
        daemon = Daemon(home, config, **options) if process else InProcessDaemon(self.loop, home, config, **options)
        self.all.append(daemon)
        return daemon

    def start(self, name, config=None, **options):
        return self.new(name, config, **options).start()

    def team(self, name="team", *, repo=None, coder=None, config=None, start=True, **settings):
        """A team on `repo`, or on a new one. `coder` is a shell script or a delegate; `settings` are the board's."""
        options = _take_options(settings)
        repo = repo or make_repo(self.folder / "repos" / name)
        if isinstance(coder, str):
            coder = {"type": "command", "command": "sh", "args": ["-c", coder]}
        full = {
            "plugins": {"enabled": ["project_board"]},
            "delegates": [{"name": "coder", **coder}] if coder else [],
            "project_board": {"repo": str(repo), **settings},
        }
        team = self.new(name, {**full, **(config or {})}, **options)
        team.repo = repo
        return team.start() if start else team

    def pm(self, *teams, name="pm", config=None, **settings):
        """A PM with `teams` registered. `settings` are the portfolio's."""
        options = _take_options(settings)
        full = {"plugins": {"enabled": ["portfolio"]}, "portfolio": settings, **(config or {})}
        pm = self.start(name, full, **options)
        for team in teams:
            pm.add(team)
        return pm

    def close(self):
        running = [it.process for it in self.all if it.process and it.process.poll() is None]
        for process in running:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        teams = [it.running for it in self.all if isinstance(it, InProcessDaemon) and it.running]
        for team in teams:
            team.stop()
        for team in teams:
            team.ended.exception(timeout=60)
        if "loop" in vars(self):
            self.loop.close()
        for process in running:
            with suppress(subprocess.TimeoutExpired):
                process.wait(timeout=30)
            process.kill()
        for folder in self.folder.glob("homes/*/team-host"):  # That of a PM that was killed.
            end_team_host(folder.parent)
        for daemon in self.all:
            daemon.reservation.close()
        logs = [*(it.home / "test.log" for it in self.all), self.folder / "homes" / "loop.log"]
        logs += self.folder.glob("homes/*/team-host/host.log")
        faults = [text for it in logs if it.exists() and "Traceback" in (text := it.read_text(errors="replace"))]
        assert not faults, "\n".join(faults)


def _take_options(settings):
    """Take out those that are for `Daemons.new`, and not for a plugin's config section."""
    return {key: settings.pop(key) for key in ("token", "env", "process", "forked", "shared") if key in settings}


def _needs_a_process(config):
    """Flows run on DBOS, of which a process has one, and other people's plugins may do anything to theirs."""
    plugins = config.get("plugins") or {}
    return bool({"flows", "review"} & set(plugins.get("enabled") or ()) or plugins.get("dir"))
