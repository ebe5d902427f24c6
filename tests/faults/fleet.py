"""A PM with `follow`, its local teams in a team host, and remote teams that it reaches only through proxies."""

import os
import shlex
import shutil
import signal
import subprocess
from contextlib import ExitStack, suppress

import psutil

from protoagent.fleet.host_process import end_team_host
from tests.faults.proxy import Proxy
from tests.faults.victims import BOARD_FILE, HostedTeam, Standalone, TeamHost
from tests.support.boxes import unconfined_box
from tests.support.daemons import is_running
from tests.support.repos import git, make_repo
from tests.support.servers import serve

# Each run adds a line with the tip of every base as it starts, so git history shows what had merged by then.
CODER = """trap '' XFSZ; set -e; mkdir -p built; file="built/$PROTOAGENT_FEATURE_ID"
tips=$(for repo in "$@"; do git -C "$repo" rev-parse main; done)
printf '\\nstarted %s .\\n' "$(echo $tips)" >> "$file"
sleep 600 &
sleep 0.2
echo "finished $$" >> "$file"
"""
GATE = 'sleep 0.1; for file in built/*; do tail -n 1 "$file" | grep -q ^finished || exit 1; done'


class Fleet:
    def __init__(self, folder, boards, local, record, keys):
        self._folder = folder
        self._stack = ExitStack()
        self._env = fleet_environment(folder)
        repos = [_repo(folder / "repos" / name) for name in boards]
        settings = {"follow": True, "read_timeout_s": 2, "dispatch_timeout_s": 2}  # A SIGSTOP can outlast these.
        settings["max_coders"] = 3  # Two teams build two features each, so some must wait for a slot.
        config = {"plugins": {"enabled": ["portfolio"]}, "portfolio": settings}
        self.pm = Standalone(folder / "homes" / "pm", config, self._env)
        self.host = TeamHost(self.pm)
        self.teams = {repo.name: self._team(repo, repos, hosted=repo.name in boards[:local]) for repo in repos}
        self.remotes = [it for it in self.teams.values() if isinstance(it, Standalone)]
        self.proxies = {team.name: Proxy(team, record, keys) for team in self.remotes}
        self.daemons = [self.pm, *self.remotes]
        self.processes = [*self.daemons, *([self.host] if local else [])]

    def start(self):
        for daemon in [daemon.launch() for daemon in self.daemons]:
            daemon.wait()
        for team in self.remotes:
            self.pm.add(team, url=self._stack.enter_context(serve(self.proxies[team.name].answer)).url)
        if local := {name: str(it.repo) for name, it in self.teams.items() if it not in self.remotes}:
            assert self.pm.call("portfolio_up", repos=list(local.values()))["added"] == list(local)

    def strays(self):
        return strays(self._folder, self.processes)

    def close(self):
        started = [daemon for daemon in self.daemons if daemon.process]
        for daemon in started:
            daemon.url = None
            daemon.process.send_signal(signal.SIGCONT)
            daemon.process.terminate()
        for daemon in started:
            with suppress(subprocess.TimeoutExpired):
                daemon.process.wait(timeout=30)
            daemon.process.kill()
        end_team_host(self.pm.home)
        self._stack.close()

    def _team(self, repo, repos, hosted):
        settings = {"repo": str(repo), "local_gate_cmd": GATE, "auto_merge": True, "max_concurrent": 2}
        settings["merge_method"] = "merge" if repos.index(repo) % 2 else "squash"
        coder = {"name": "coder", "type": "command", "command": "sh", "args": ["-c", CODER, "coder", *map(str, repos)]}
        config = {"plugins": {"enabled": ["project_board"]}, "delegates": [coder], "project_board": settings}
        if hosted:
            team = HostedTeam(self.pm, repo.name, config)
        else:
            team = Standalone(self._folder / "homes" / repo.name, config, self._env)
        team.repo = repo
        return team


def fleet_environment(folder):
    env = {"HOME": str(folder), "PATH": f"{_git_that_sees_errors(folder)}:{os.environ['PATH']}"}
    return env | {"GIT_CONFIG_NOSYSTEM": "1", "PROTOAGENT_BOX_ROOT": unconfined_box(folder / "box")}


def strays(folder, victims):
    """Every process that a daemon of this fleet started, now or in an earlier life, and that still runs."""
    found = [it for victim in victims for it in (*victim.orphans, *victim.children()) if it.is_running()]
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get("HOME") == str(folder):
                found.append(process)
    daemons = {process.pid for victim in victims if (process := victim.process_now())}
    return [it for it in set(found) if it.pid not in daemons and is_running(it.pid)]


def _repo(path):
    """Its board is tracked, so that git can roll it back."""
    make_repo(path, {BOARD_FILE: "", ".beads/.gitignore": ".write.lock\n.*.tmp\nredirect\n"})
    git(path, "config", "gc.auto", "0")
    return path


def _git_that_sees_errors(folder):
    """Past a limit on file size a program is killed, unless it ignores SIGXFSZ. On a full disk its write fails."""
    script = folder / "bin" / "git"
    script.parent.mkdir(parents=True)
    script.write_text(f"#!/bin/sh\ntrap '' XFSZ\nexec {shlex.quote(shutil.which('git'))} \"$@\"\n")
    script.chmod(0o755)
    return script.parent
