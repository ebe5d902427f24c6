"""Scripts and readings for tests of a team's loop."""

import shlex
from pathlib import Path

from tests.support.daemons import BOARD, is_running
from tests.support.repos import git
from tests.support.waiting import eventually

WRITES_A_FILE = 'echo "$PROTOAGENT_FEATURE_TITLE" > "$PROTOAGENT_FEATURE_ID.txt"'
RUNS_THE_SPEC = """BRIEF=$(cat); eval "$(printf '%s\\n' "$BRIEF" | sed -n 's/^run: //p')" """
"""A coder that runs the lines of its brief which start with `run: `, so that one team can serve many tests."""
COMMIT = "git add -A && git -c user.name=Coder -c user.email=coder@example.org commit -qm"


class Latch:
    """A place where a script waits until the test lets it go on."""

    def __init__(self, folder):
        self._pids, self._open = folder / "latch.pids", folder / "latch.open"
        pids, opened = shlex.quote(str(self._pids)), shlex.quote(str(self._open))
        self.script = f"{{ echo $$ >> {pids}; until [ -e {opened} ]; do sleep 0.05; done; }}"

    @property
    def pids(self):
        return [int(it) for it in self._pids.read_text().split()] if self._pids.exists() else []

    def reached(self, times=1):
        eventually(lambda: len(self.pids) >= times)

    def open(self):
        self._open.touch()


def all_end(pids):
    assert pids
    eventually(lambda: not any(is_running(int(pid)) for pid in pids))


def progress(team, feature_id):
    return team.ok("GET", f"{BOARD}/features/{feature_id}/progress")


def events(team, feature_id):
    return [event["kind"] for event in progress(team, feature_id)["timeline"]]


def runs(team, feature_id):
    return progress(team, feature_id)["spend"]["runs"]


def warnings(team):
    return " ".join(team.ok("GET", f"{BOARD}/summary").get("warnings", []))


def lane(team, feature_id):
    return team.feature(feature_id)["board_state"]


def branches(repo):
    return git(repo, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()


def workspace(team, feature_id):
    return next(Path(team.home).glob(f"boards/*/workspaces/{feature_id}"), None)


def cleared_up(team, feature_id):
    eventually(lambda: not workspace(team, feature_id) and f"feat/{feature_id}" not in branches(team.repo))


def offered(team, title, script=WRITES_A_FILE, **fields):
    """The id of a feature that `script` has built, once it is in review."""
    return team.reaches(team.ready(title, f"run: {script}", **fields), "in_review")["id"]


def blocked(team, title, script):
    return team.reaches(team.ready(title, f"run: {script}"), "blocked")


def shipped(team, title, script=WRITES_A_FILE):
    """The feature that `script` has built, once it has merged."""
    return team.call("board_merge", feature_id=offered(team, title, script))


def reconfigure(team, **settings):
    team.configure({**team.config, "project_board": {**team.config["project_board"], **settings}})
    team.restart()
