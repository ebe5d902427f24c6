"""The fleet's user, who gives it work, makes small writes, and tries again when a call fails."""

import re
import subprocess
import time
from itertools import count

import httpx
import psutil

from tests.faults.record import Acknowledged
from tests.support.daemons import BOARD
from tests.support.repos import PERSON
from tests.support.waiting import eventually

_http = httpx.Client(timeout=10, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))


def ask(daemon, record, method, path, body=None):
    """The answer, or None if there was no success."""
    if not (url := daemon.url):
        return None
    try:
        response = _http.request(method, url + path, json=body, headers={"Authorization": f"Bearer {daemon.token}"})
    except httpx.TransportError:
        return None
    if response.status_code == 500:
        record.server_errors.append(f"{daemon.name} {path}")
    return response.json() if response.status_code == 200 else None


def try_git(team, *args):
    """Run git in the team's checkout. None if it refuses, as it does while the daemon's git holds the index."""
    command = ["git", "-C", team.repo, *PERSON, *args]
    done = subprocess.run(command, env=team.env, capture_output=True, text=True, check=False)
    return None if done.returncode else done.stdout


def is_merging(team):
    running = (it.info for it in psutil.process_iter(["cmdline", "cwd"]))
    return any("--ff-only" in (it["cmdline"] or ()) and it["cwd"] == str(team.repo) for it in running)


def stash(team, *args):
    """`git stash` writes back an index that it read before it had the lock, and so unstages a merge beside it."""
    head = try_git(team, "rev-parse", "HEAD")
    output = try_git(team, "stash", *args)
    eventually(lambda: not is_merging(team))
    while (now := try_git(team, "rev-parse", "HEAD")) != head:
        eventually(lambda: try_git(team, "reset", "--quiet", "--", ".") is not None)
        eventually(lambda: not is_merging(team))
        head = now
    return output


class Person:
    def __init__(self, fleet, record, ended):
        self._fleet, self._record, self._ended = fleet, record, ended
        self._openers = {}
        self._numbers = count()

    def prepare(self, waves):
        for piece in (wave.opener for wave in waves):
            made = self._fleet.teams[piece.board].call("board_create_feature", title=piece.title, spec="Open a wave.")
            self._openers[piece.title] = made["id"]

    def let_out(self, wave):
        for piece in wave.held:
            link = {"from_board": piece.board, "from_feature": piece.title, "title": piece.title, "spec": "Build."}
            link["blockers"] = [f"{it.board}:{self._openers.get(it.title, it.title)}" for it in piece.blockers]
            self._insist(lambda link=link: self._call("portfolio_link", link))
        team, path = self._fleet.teams[wave.opener.board], f"{BOARD}/features/{self._openers[wave.opener.title]}"

        def readied():
            ask(team, self._record, "POST", f"{path}/ready", {})
            return (ask(team, self._record, "GET", path) or {}).get("board_state", "backlog") != "backlog"

        self._insist(readied)

    def dispatch(self, piece):
        work = {"board": piece.board, "title": piece.title, "spec": "Build.", "key": piece.title}
        if sent := self._insist(lambda: self._call("portfolio_dispatch", work)):
            self._record.acknowledged.add(Acknowledged(piece.board, sent["feature"]["id"], piece.title))

    def jot(self, team):
        """Put a note in the backlog, and then edit it. Neither write is tried twice."""
        title = f"note-{next(self._numbers)}"
        if made := ask(team, self._record, "POST", f"{BOARD}/features", {"title": title}):
            self._record.acknowledged.add(Acknowledged(team.name, made["id"], title))
            if ask(team, self._record, "PATCH", f"{BOARD}/features/{made['id']}", {"design": f"design of {title}"}):
                self._record.acknowledged.add(Acknowledged(team.name, made["id"], f"design of {title}"))

    def unblock(self, team):
        for feature in (ask(team, self._record, "GET", f"{BOARD}/features?state=blocked") or {}).get("features", []):
            if "budget" in feature["reason"]:
                self._raise_budget(team)
            if ask(team, self._record, "POST", f"{BOARD}/features/{feature['id']}/unblock", {}):
                self._record.note(f"unblocked {team.name} {feature['id']}: {feature['reason']}")
                self._record.unblocked[re.split(r"\.| in /| on [0-9a-f]{10}|:", feature["reason"])[0]] += 1

    def clear_the_way(self, team):
        """A full disk can cut git's fast-forward short. The offer then asks for the files it left to be stashed."""
        for feature in (ask(team, self._record, "GET", f"{BOARD}/features?state=in_review") or {}).get("features", []):
            asked = re.search(r"uncommitted edits to (built/.*) in .*; commit or stash them", feature["reason"])
            if asked and team.board.acquire(blocking=False):
                try:
                    if self._stash(team, asked[1].split(", ")):
                        self._record.note(f"stashed {asked[1]} in {team.name}")
                        self._record.stashed += 1
                finally:
                    team.board.release()

    def _stash(self, team, paths):
        """The reason may be older than the checkout's state, so the person looks before acting."""
        edited = not is_merging(team) and try_git(team, "--no-optional-locks", "status", "--porcelain", "--", *paths)
        return edited and stash(team, "push", "--include-untracked", "--", *paths) is not None

    def _raise_budget(self, team):
        settings = team.config["project_board"]
        runs = settings.get("budget", {}).get("runs_per_feature", 12) + 12
        team.configure({**team.config, "project_board": {**settings, "budget": {"runs_per_feature": runs}}})
        if team in self._fleet.remotes:
            with team.life:
                team.restart()
        else:
            self._insist(lambda: self._call("portfolio_up", {}))

    def _call(self, tool, arguments):
        return ask(self._fleet.pm, self._record, "POST", f"/api/tools/{tool}", arguments)

    def _insist(self, attempt):
        while not (answer := attempt()) and not self._ended.is_set():
            time.sleep(0.2)
        return answer
