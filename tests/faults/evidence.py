"""What a run left behind: board files, git history, the PM's feed and the process table. No team is asked."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.faults.victims import BOARD_FILE
from tests.support.repos import git


@dataclass
class Commit:
    id: str
    message: str
    files: list[str]


@dataclass
class Repo:
    rows: list[dict]
    mainline: list[Commit]
    """The first parents of the base, oldest first."""
    starts: dict[str, list[list[str]]]
    """For each feature and each coder run, the tip of every team's base as that run began."""
    leftovers: list[str]


@dataclass
class Evidence:
    repos: dict[str, Repo]
    feed: list[tuple[str, str]]
    """The board and the feature of each `merged` event."""
    processes: list[str]
    tracebacks: list[str]


def gather(fleet):
    repos = {name: _repo(team) for name, team in fleet.teams.items()}
    processes = []
    for process in fleet.strays():
        with suppress(psutil.Error):
            processes.append(f"{process.pid} {' '.join(process.cmdline())[:80]}")
    crashed = [it.name for it in {*fleet.processes, *fleet.teams.values()} if "Traceback" in it.log]
    return Evidence(repos, merges_in_feed(fleet.pm), processes, crashed)


def merges_in_feed(pm):
    feed = pm.ok("GET", "/api/activity?after=0&limit=10000&kinds=merged")
    return [(event["board"], event["data"]["id"]) for event in feed["events"]]


def leftovers(team):
    """Workspaces, gate checkouts, branches, and anything but the board that differs in the base's checkout."""
    listed = re.findall(r"^worktree (.*)", git(team.repo, "worktree", "list", "--porcelain"), re.MULTILINE)[1:]
    folders = [str(it) for kind in ("workspaces", "gates", "kept") for it in team.home.glob(f"boards/*/{kind}/*")]
    branches = git(team.repo, "for-each-ref", "--format=%(refname)", "refs/heads/feat").split()
    for clone in team.home.glob("boards/*/clone.git"):
        branches += [
            f"{it} in the clone" for it in git(clone, "for-each-ref", "--format=%(refname)").split() if "bd-" in it
        ]
    edits = git(team.repo, "--no-optional-locks", "status", "--porcelain", "--", ".", ":!.beads").splitlines()
    return sorted({*listed, *folders, *branches, *edits})


def _repo(team):
    board = team.repo / BOARD_FILE
    rows = [json.loads(line) for line in board.read_bytes().splitlines()] if board.exists() else []
    log = git(team.repo, "log", "--first-parent", "--reverse", "--name-only", "--format=%x00%H%x01%B%x01", "main")
    parts = (entry.split("\x01") for entry in log.split("\0")[1:])
    mainline = [Commit(commit, message.strip(), files.split()) for commit, message, files in parts]
    starts = {}
    for path in git(team.repo, "ls-tree", "--name-only", "main", "built/").split():
        runs = re.findall(r"^started (.*) \.$", git(team.repo, "show", f"main:{path}"), re.MULTILINE)
        starts[path.removeprefix("built/")] = [tips.split() for tips in runs]
    return Repo(rows, mainline, starts, leftovers(team))
