"""What a campaign under faults left behind, and the promises that it must show. No team is asked."""

from dataclasses import dataclass, field
from datetime import datetime

from tests.support.repos import git

STEP_NAMES = ["one", "two", "three"]


@dataclass
class Repo:
    commits: list[str]
    """The subject of each commit that the base has gained."""
    started: dict[str, list[float]]
    """For each step, when each run of its command that is on the base began."""
    merged: dict[str, float]
    """For each step, a time at which it had not merged yet."""
    branches: list[str]
    pulls: list[str] | None = None


@dataclass
class Evidence:
    state: str
    repos: dict[str, Repo]
    waves: dict[str, int]
    left: list[str] = field(default_factory=list)
    crashed: list[str] = field(default_factory=list)


def gather(status, plain, hosted, pm, host, processes):
    repos = {it.stem: _plain(it) for it in plain} | {it.name.partition("/")[2]: _hosted(it) for it in hosted}
    waves = {it["name"]: it["wave"] for it in status["items"] if it["step"] == "one"}
    left = [f"process {it.pid}" for it in processes]
    left += [
        str(it) for it in (*pm.home.glob("members/*"), *pm.home.glob("portfolio_archive/*/*/boards/*/workspaces/*"))
    ]
    plan = pm.call("portfolio_plan")
    left += [f"link {it['id']}" for it in plan["links"]] + [f"held {it['label']}" for it in plan["held"]]
    logs = {"pm": pm.log, "team-host": host.log}
    logs |= {str(it): it.read_text(errors="replace") for it in pm.home.glob("*/**/daemon.log")}
    return Evidence(status["state"], repos, waves, left, [name for name, text in logs.items() if "Traceback" in text])


def violations(evidence):
    checks = (finished, one_commit_each, none_early, one_pull_request_each, nothing_left, no_crash)
    return {check.__name__: found for check in checks if (found := list(check(evidence)))}


def finished(evidence):
    if evidence.state != "done":
        yield f"it is {evidence.state}"


def one_commit_each(evidence):
    for name, repo in evidence.repos.items():
        runs = [len(repo.started.get(it, ())) for it in STEP_NAMES]
        if repo.commits != STEP_NAMES or runs != [1, 1, 1]:
            yield f"{name} has the commits {repo.commits}, with the edits of {runs} runs"


def none_early(evidence):
    repos, waves = evidence.repos, evidence.waves
    for name, repo in repos.items():
        blockers = {
            "one": [(it, "one") for it in repos if waves[it] < waves[name]],
            "two": [(it, "one") for it in repos],
            "three": [(name, "two")],
        }
        for step, times in repo.started.items():
            if early := [it for it, other in blockers[step] if min(times) < repos[it].merged.get(other, float("inf"))]:
                yield f"{step} of {name} started before {early[0]} had merged"


def one_pull_request_each(evidence):
    for name, repo in evidence.repos.items():
        if repo.pulls not in (None, STEP_NAMES):
            yield f"{name} has the pull requests {repo.pulls}"


def nothing_left(evidence):
    yield from evidence.left
    yield from (f"{name}: {it}" for name, repo in evidence.repos.items() for it in repo.branches if it != "main")


def no_crash(evidence):
    yield from (f"{name} logged a traceback" for name in evidence.crashed)


def _step_in(subject):
    return subject.removeprefix("feat: ").partition(" ")[0]


def _read(look, base):
    """Each commit of the base by its id, and the times in each step's file."""
    lines = look("log", "--first-parent", "--reverse", "--format=%H %s", base).splitlines()[1:]
    present = set(STEP_NAMES) & set(look("ls-tree", "--name-only", base).split())
    started = {it: list(map(float, look("show", f"{base}:{it}").split())) for it in present}
    return {commit: _step_in(subject) for commit, _, subject in (it.partition(" ") for it in lines)}, started


def _plain(remote):
    commits, started = _read(lambda *args: git(remote, *args), "main")
    lines = (remote / "pushes").read_text().splitlines() if commits else []
    pushed = {words[0]: float(words[1]) for words in map(str.split, lines) if len(words) == 2}
    merged = {step: pushed.get(commit, 0) for commit, step in commits.items()}
    return Repo(list(commits.values()), started, merged, git(remote, "branch", "--format=%(refname:short)").split())


def _hosted(site):
    commits, started = _read(lambda *args: site.look("main", *args), "HEAD")
    made = {it: site.look("main", "show", "-s", "--format=%cI", it) for it in commits}
    merged = {step: datetime.fromisoformat(made[commit]).timestamp() for commit, step in commits.items()}
    pulls = [_step_in(it["title"]) for it in site.pulls()]
    return Repo(list(commits.values()), started, merged, list(site.branches()), pulls)
