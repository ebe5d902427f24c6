"""A fleet that 0.1.0 left in the middle of its work, with the repositories and worktrees that go with it.

`python -m tests.upgrades.mid_work PROGRAM` records it, where PROGRAM is that release's `protoagent`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from protoagent.sdk import digest
from tests.support import daemons as harness
from tests.support import spawned
from tests.support.portfolio import hold
from tests.support.repos import PERSON, commit, git, make_repo
from tests.support.teams import COMMIT, RUNS_THE_SPEC
from tests.support.waiting import eventually
from tests.upgrades.states import restore, save

STATE = Path(__file__).parent / "states_mid_work" / "0.1.0"
TEAMS = ("api", "web")
SCRIPTS = {
    "Offered": "echo offered > offered",
    "Edited": "[ -e failed ] || { touch failed; exit 1; }",
    "Conflicting": "[ -e clash ] || echo ours > clash",
    "Cancelled": "touch cancelled; exit 1",
    "Running": f"[ -e early ] || {{ touch early; {COMMIT} early; touch unsaved; sleep 600; }}; touch late",
}


def work(pm, api):
    def send(title, lane):
        feature = pm.call("portfolio_dispatch", board="api", title=title, spec=f"run: {SCRIPTS[title]}")["feature"]
        ids[title] = feature["id"]
        spawned.reaches(pm, "api", feature["id"], lane)
        return eventually(lambda: next(pm.home.glob(f"members/api/boards/*/worktrees/{feature['id']}"), None))

    ids = {}
    send("Offered", "in_review")
    hold(pm, "page", ids["Offered"], board="web", on="api", spec="run: touch page")
    edited = send("Edited", "blocked")
    (edited / "README.md").write_text("Edited by hand.\n")
    (edited / "notes").write_text("Not yet added.\n")
    conflicting = send("Conflicting", "in_review")
    commit(api, {"clash": "theirs\n"})
    spawned.reaches(pm, "api", ids["Conflicting"], "blocked")
    git(conflicting, "merge", "--no-commit", "-X", "ours", "main")
    (conflicting / "clash").write_text("both\n")
    send("Cancelled", "blocked")
    pm.call("portfolio_cancel_feature", board="api", feature_id=ids["Cancelled"])
    pm.call("schedule_task", tool="portfolio_rollup", when="2099-01-01T00:00:00Z", job_id="one-day")
    running = send("Running", "in_progress")
    eventually((running / "unsaved").exists)
    return ids


def describe_worktree(folder):
    changed = git(folder, "ls-files", "--modified", "--others", "--exclude-standard").split()
    merging = (folder / git(folder, "rev-parse", "--git-path", "MERGE_HEAD")).exists()
    return {"files": {name: (folder / name).read_text() for name in changed}, "merging": merging}


def record(program):
    harness.PROTOAGENT[:] = [program]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        os.environ.update(HOME=name, PROTOAGENT_BOX_ROOT=str(folder / "box"))
        repos = [make_repo(folder / "repos" / it) for it in TEAMS]
        command = ("up", *repos, "--coder", RUNS_THE_SPEC, "--gate", "true")
        pm = harness.Daemon(folder / "homes" / "pm", {}, command=command).start()
        try:
            ids = work(pm, repos[0])
        finally:
            pm.stop()
        members = json.loads((pm.home / "members.json").read_text())["members"]
        save(pm.home, STATE / "pm", {"@ROOT@": str(folder), **{f"dummy-{it['name']}": it["token"] for it in members}})
        worktrees = {it.name: describe_worktree(it) for it in pm.home.glob("members/api/boards/*/worktrees/*")}
        (STATE / "work.json").write_text(json.dumps({"ids": ids, "worktrees": worktrees}, indent=1) + "\n")
        for repo in repos:
            (STATE / f"{repo.name}.fast-export").write_text(git(repo, "fast-export", "--all") + "\n")
        for name in ("issues.jsonl", ".gitignore"):
            text = (repos[0] / ".beads" / name).read_text().replace(str(folder), "@ROOT@")
            (STATE / f"api-board{Path(name).suffix or name}").write_text(text)


def lay_out(folder, home):
    """Put it all back under `folder`, and give the features' ids by title."""
    stored = json.loads((STATE / "work.json").read_text())
    restore(STATE / "pm", home, {"@ROOT@": str(folder)})
    for name in TEAMS:
        repo = folder / "repos" / name
        git(folder, "init", "-q", "-b", "main", repo)
        with (STATE / f"{name}.fast-export").open() as history:
            subprocess.run(["git", "-C", repo, *PERSON, "fast-import", "--quiet"], stdin=history, check=True)
        git(repo, "reset", "-q", "--hard")
        # A team's records are filed under its board's path.
        [recorded] = home.glob(f"members/{name}/boards/*")
        recorded.rename(recorded.with_name(digest(str(repo / ".beads"))[:12]))
    api, [data] = folder / "repos" / "api", home.glob("members/api/boards/*")
    (api / ".beads").mkdir()
    (api / ".beads" / "issues.jsonl").write_text((STATE / "api-board.jsonl").read_text().replace("@ROOT@", str(folder)))
    (api / ".beads" / ".gitignore").write_text((STATE / "api-board.gitignore").read_text())
    for feature_id, left in stored["worktrees"].items():
        git(api, "worktree", "add", "-q", worktree := data / "worktrees" / feature_id, f"feat/{feature_id}")
        if left["merging"]:
            git(worktree, "merge", "--no-commit", "-X", "ours", "main")
        for name, text in left["files"].items():
            (worktree / name).write_text(text)
    return stored["ids"]


if __name__ == "__main__":
    record(sys.argv[1])
