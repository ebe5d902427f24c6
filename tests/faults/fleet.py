"""A PM with `follow`, and teams that it reaches only through proxies."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import threading
from contextlib import ExitStack, suppress

import psutil

from tests.faults.proxy import Proxy
from tests.support.daemons import PROTOAGENT, Daemon, is_running
from tests.support.repos import git, make_repo
from tests.support.servers import serve

BOARD_FILE = ".beads/issues.jsonl"

# Each run adds a line with the tip of every base as it starts, so git history shows what had merged by then.
CODER = """trap '' XFSZ; set -e; mkdir -p built; file="built/$PROTOAGENT_FEATURE_ID"
tips=$(for repo in "$@"; do git -C "$repo" rev-parse main; done)
printf '\\nstarted %s .\\n' "$(echo $tips)" >> "$file"
sleep 600 &
sleep 0.2
echo "finished $$" >> "$file"
"""
GATE = 'sleep 0.1; for file in built/*; do tail -n 1 "$file" | grep -q ^finished || exit 1; done'


class Victim(Daemon):
    """It logs through a pipe, which a limit on file size does not touch, and takes a free port at each start."""

    def __init__(self, home, config, env):
        super().__init__(home, config, token=f"token-of-{home.name}", env=env)
        self.orphans = []
        """What it had running each time that it was killed."""
        self.life, self.disk, self.board = threading.Lock(), threading.Lock(), threading.Lock()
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

    def stop(self, number=signal.SIGTERM):
        self.url = None  # Its port may be another program's from now on.
        self.orphans += self.children()
        return super().stop(number)

    def children(self):
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).children(recursive=True)
        return []

    def rows(self):
        """The board's file, less any line that is broken just now."""
        rows = []
        with suppress(FileNotFoundError):
            for line in (self.repo / BOARD_FILE).read_bytes().splitlines():
                with suppress(ValueError):
                    rows.append(json.loads(line))
        return rows

    def _keep_log(self, pipe):
        with pipe, (self.home / "test.log").open("ab", buffering=0) as log:
            for line in pipe:
                log.write(line)


class Fleet:
    def __init__(self, folder, boards, record, keys):
        self._folder = folder
        self._stack = ExitStack()
        self._env = {"HOME": str(folder), "PATH": f"{_git_that_sees_errors(folder)}:{os.environ['PATH']}"}
        self._env |= {"GIT_CONFIG_NOSYSTEM": "1", "PROTOAGENT_BOX_ROOT": str(folder / "box")}
        repos = [_repo(folder / "repos" / name) for name in boards]
        self.teams = {repo.name: self._team(repo, repos) for repo in repos}
        self.proxies = {name: Proxy(team, record, keys) for name, team in self.teams.items()}
        settings = {"follow": True, "read_timeout_s": 2, "dispatch_timeout_s": 2}  # A SIGSTOP can outlast these.
        config = {"plugins": {"enabled": ["portfolio"]}, "portfolio": settings}
        self.pm = Victim(folder / "homes" / "pm", config, self._env)
        self.daemons = [self.pm, *self.teams.values()]

    def start(self):
        for daemon in [daemon.launch() for daemon in self.daemons]:
            daemon.wait()
        for name, team in self.teams.items():
            self.pm.add(team, url=self._stack.enter_context(serve(self.proxies[name].answer)).url)

    def strays(self):
        """Every process that a daemon of this fleet started, now or in an earlier life, and that still runs."""
        found = [it for daemon in self.daemons for it in (*daemon.orphans, *daemon.children()) if it.is_running()]
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get("HOME") == str(self._folder):
                    found.append(process)
        daemons = {daemon.process.pid for daemon in self.daemons}
        return [it for it in set(found) if it.pid not in daemons and is_running(it.pid)]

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
        self._stack.close()

    def _team(self, repo, repos):
        settings = {"repo": str(repo), "local_gate_cmd": GATE, "auto_merge": True, "max_concurrent": 2}
        settings["merge_method"] = "merge" if repos.index(repo) % 2 else "squash"
        coder = {"name": "coder", "type": "command", "command": "sh", "args": ["-c", CODER, "coder", *map(str, repos)]}
        config = {"plugins": {"enabled": ["project_board"]}, "delegates": [coder], "project_board": settings}
        team = Victim(self._folder / "homes" / repo.name, config, self._env)
        team.repo = repo
        return team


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
