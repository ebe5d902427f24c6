"""Executions that 0.1.0 left parked, in SQLite and in Postgres.

`python -m tests.upgrades.parked PROGRAM` records them, where PROGRAM is that release's `protoagent`.
"""

import base64
import json
import os
import pickle
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support import daemons as harness
from tests.support.estates import AS_OF, commit_on
from tests.support.flows import PLUGINS, execution, question, reaches, trigger
from tests.support.postgres import running_postgres, sql
from tests.support.repos import PERSON, git
from tests.support.waiting import eventually
from tests.support.workers import Worker

STATE = Path(__file__).parent / "states_parked" / "0.1.0"
PROJECTS = ("api", "cli", "web")
_FILES = {"package.json": '{"scripts": {"start": "x"}}', "README.md": "```sh\nnpm run gone\n```\n"}
_PICKLE = re.compile(r"'(gA[A-Za-z0-9+/]+=*)'")

# The recording is made in the future, so that no deadline has passed when a test opens it.
_LATE_CLOCK = """
import datetime, protoagent.clock
protoagent.clock.utc_now = lambda: datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=10_000)
"""


def config(url=""):
    shared = {"postgres_url": url, "daemon_takes_children": False} if url else {}
    return {"plugins": {"dir": str(PLUGINS), "enabled": ["sample", "review"]}, "flows": {"max_parallel": 2, **shared}}


def park(daemon, folder):
    """Gives each run's id by what it waits for."""

    def call(number, **payload):
        return {"payload": {"log": str(folder / "log"), "name": f"w{number}", "costs": [1], **payload}}

    def review(**payload):
        return trigger(daemon, "portfolio-review", target_repo_path=str(folder / "estate"), as_of=AS_OF, **payload)

    runs = {"answer": trigger(daemon, ask=600, log=str(folder / "log"), calls=[call(9)])}
    runs |= {"selection": review(), "follow_ups": review(projects=["api"])}
    for run in runs.values():
        question(daemon, run)
    # One has ended, two are at work, and three stand in line.
    calls = [call(0), *(call(n, until=str(folder / f"gate{n}")) for n in range(1, 6))]
    runs["children"] = trigger(daemon, calls=calls)
    reaches(daemon, runs["children"], "WAITING_FOR_CHILDREN")
    eventually(lambda: execution(daemon, runs["children"])["cost_usd"] == 3)
    if "postgres_url" in daemon.config["flows"]:  # The worker is full, so this one's lenses stay on the queue.
        runs["lenses"] = review(projects=list(PROJECTS))
        reaches(daemon, runs["lenses"], "WAITING_FOR_CHILDREN")
    return runs


def record_one(folder, target, postgres=None):
    url, env = postgres.new_database() if postgres else "", {"PYTHONPATH": str(folder / "clock")}
    daemon = harness.Daemon(folder / target.name, config(url), env=env).start()
    workers = [Worker(folder / "a", config(url), env=env).start()] if postgres else []
    try:
        runs = park(daemon, folder)
    finally:
        daemon.stop()
        for worker in workers:
            worker.kill()
    dumps = {f"{it.relative_to(daemon.home)}.sql": _dump(it) for it in daemon.home.rglob("*.sqlite3")}
    if postgres:
        dumps["postgres.sql"] = postgres.dump(url)
    for name, text in {**dumps, "runs.json": json.dumps(runs, indent=1) + "\n"}.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_text(_replaced(text, str(folder), "@ROOT@"))


def record(program):
    harness.PROTOAGENT[:] = [program]
    with tempfile.TemporaryDirectory() as name, running_postgres() as postgres:
        folder = Path(name).resolve()
        os.environ.update(HOME=name, PROTOAGENT_BOX_ROOT=str(folder / "box"), PROTOAGENT_OSV="off")
        (folder / "clock").mkdir()
        (folder / "clock" / "sitecustomize.py").write_text(_LATE_CLOCK)
        files = {f"{project}/{name}": text for project in PROJECTS for name, text in _FILES.items()}
        estate = commit_on(folder / "estate", "2026-06-01", files)
        record_one(folder, STATE / "sqlite")
        record_one(folder, STATE / "postgres", postgres)
        (STATE / "estate.fast-export").write_text(git(estate, "fast-export", "--all") + "\n")


def lay_out(folder, home, url=""):
    """Put it all back under `folder`, and give each run's id by what it waits for."""
    source = STATE / ("postgres" if url else "sqlite")
    for path in source.rglob("*.sql"):
        text = _replaced(path.read_text(), "@ROOT@", str(folder))
        if path.name == "postgres.sql":
            sql(url, text)
            continue
        (target := home / path.relative_to(source).with_suffix("")).parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(target)) as database:
            database.executescript(text)
    git(folder, "init", "-q", "-b", "main", estate := folder / "estate")
    with (STATE / "estate.fast-export").open() as history:
        subprocess.run(["git", "-C", estate, *PERSON, "fast-import", "--quiet"], stdin=history, check=True)
    git(estate, "reset", "-q", "--hard")
    return json.loads((source / "runs.json").read_text())


def _dump(path):
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};\n"])


def _replaced(text, old, new):
    """Also inside the steps' results, which DBOS pickles."""

    def in_pickle(found):
        if old.encode() not in (data := base64.b64decode(found[1])):
            return found[0]
        return f"'{base64.b64encode(pickle.dumps(pickle.loads(data).replace(old, new))).decode()}'"

    return _PICKLE.sub(in_pickle, text).replace(old, new)


if __name__ == "__main__":
    record(sys.argv[1])
