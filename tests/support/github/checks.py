"""Statuses, and check suites with their runs. A suite of Actions is also a workflow run, and its runs are jobs."""

from dataclasses import dataclass, field

from tests.support.github.routing import REPO, ids, only, refusal, route
from tests.support.servers import Answer

ACTIONS = "github-actions"
PASSING = ("success", "neutral", "skipped")
_WORST_FIRST = ("action_required", "failure", "timed_out", "cancelled", "success", "neutral", "skipped")


@dataclass
class Suite:
    """With no runs it is queued, unless it was given a conclusion. An app that only listens leaves it so for ever."""

    repo: object
    commit: str
    app: str = ACTIONS
    workflow: str = "ci.yml"
    event: str = "pull_request"
    ended_as: str | None = None
    id: int = field(default_factory=lambda: next(ids))
    runs: dict = field(default_factory=dict)
    """The last attempt of each job, which is what GitHub lists unless it is asked for all."""

    def run(self, name, conclusion, summary=None, annotations=(), log=None):
        """A run is in progress while it has no conclusion. Giving a name again is a rerun."""
        output = {"title": None, "summary": summary, "text": None, "annotations_count": len(annotations)}
        run = {"id": next(ids), "name": name, "conclusion": conclusion, "output": output, "html_url": None}
        run |= {"status": "completed" if conclusion else "in_progress", "check_suite": {"id": self.id}}
        self.runs[name] = run | {"app": {"slug": self.app}}
        self.repo.annotations[run["id"]] = list(annotations)
        if log is not None:
            self.repo.site.files[f"/logs/{run['id']}"] = log.encode()
        return self

    @property
    def state(self):
        ends = [it["conclusion"] for it in self.runs.values()]
        conclusion = self.ended_as or (min(ends, key=_WORST_FIRST.index) if ends and all(ends) else None)
        return {"status": "completed" if conclusion else "in_progress" if ends else "queued", "conclusion": conclusion}


def outcomes(repo, commit):
    """Whether each name has passed, as branch protection sees it."""
    statuses = {it["context"]: it["state"] == "success" for it in reversed(repo.statuses.get(commit, []))}
    return statuses | {it["name"]: it["conclusion"] in PASSING for it in _runs(repo, commit)}


def _suites(repo, commit):
    return [it for it in repo.suites if it.commit == commit]


def _runs(repo, commit):
    return sorted((run for it in _suites(repo, commit) for run in it.runs.values()), key=lambda run: run["id"])


@route("GET", REPO + "/commits/{ref}/statuses")
def list_statuses(repo, call, ref):
    return call.page(repo.statuses.get(ref, []))


@route("GET", REPO + "/commits/{ref}/check-runs")
def list_runs(repo, call, ref):
    return call.page(_runs(repo, ref)[::-1], "check_runs")


@route("GET", REPO + "/commits/{ref}/check-suites")
def list_suites(repo, call, ref):
    shown = [
        {"id": it.id, "app": {"slug": it.app}, "latest_check_runs_count": len(it.runs), **it.state}
        for it in _suites(repo, ref)
    ]
    return call.page(shown, "check_suites")


@route("GET", REPO + "/check-runs/{check_run_id}/annotations")
def list_annotations(repo, call, check_run_id):
    return call.page(repo.annotations[check_run_id])


@route("GET", REPO + "/actions/runs")
def list_workflow_runs(repo, call):
    shown = [
        {"id": it.id + 10**6, "check_suite_id": it.id, "path": f".github/workflows/{it.workflow}", "event": it.event}
        | {"html_url": f"{repo.site_url}/{repo.name}/actions/runs/{it.id + 10**6}", **it.state}
        for it in reversed(_suites(repo, call.query["head_sha"]))
        if it.app == ACTIONS
    ]
    return call.page(shown, "workflow_runs")


@route("GET", REPO + "/actions/runs/{run_id}/jobs")
def list_jobs(repo, call, run_id):
    [suite] = [it for it in repo.suites if it.id + 10**6 == run_id]
    return call.page([only(it, "id", "name", "status", "conclusion", "html_url") for it in suite.runs.values()], "jobs")


@route("GET", REPO + "/actions/jobs/{job_id}/logs")
def get_log(repo, call, job_id):
    if (path := f"/logs/{job_id}") not in repo.site.files:
        return refusal(404, "Not Found")
    return Answer(status=302, headers={"Location": repo.site.storage.url + path})


@route("GET", REPO + "/actions/workflows")
def list_workflows(repo, call):
    names = repo.git("ls-tree", "--name-only", "main", ".github/workflows/").split()
    states = ["disabled_manually" if it.rpartition("/")[2] in repo.disabled_workflows else "active" for it in names]
    return call.page([{"path": it, "state": state} for it, state in zip(names, states, strict=True)], "workflows")
