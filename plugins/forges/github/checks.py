"""A commit's check runs. Each app groups its runs in suites, and a suite of Actions is also a workflow run."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel

from protoagent.sdk import Model, PeerError

from ..github_style.wire import OrEmpty
from ..hosted.rest import Rest
from ..hosted.site_api import Check, Verdict

M = TypeVar("M", bound=BaseModel)

ACTIONS = "github-actions"
MAX_ANNOTATIONS = 20
KEPT_WORKFLOW_RUNS = 500
_VERDICTS: dict[str, Verdict] = {
    "success": "passed",
    "neutral": "passed",
    "skipped": "skipped",
    "action_required": "needs_person",
    "cancelled": "needs_person",
    "stale": "needs_person",
}


class App(Model):
    slug: str = ""


class Numbered(Model):
    id: int | None = None


class Progress(Model):
    id: int
    status: OrEmpty = ""
    conclusion: OrEmpty = ""

    @property
    def verdict(self) -> Verdict:
        if self.status == "completed":
            return _VERDICTS.get(self.conclusion, "failed")
        return "needs_person" if self.status in ("waiting", "action_required") else "pending"

    @property
    def state(self) -> str:
        return self.conclusion or self.status


class Output(Model):
    title: OrEmpty = ""
    summary: OrEmpty = ""
    text: OrEmpty = ""
    annotations_count: int = 0


class Job(Progress):
    name: str
    html_url: OrEmpty = ""


class CheckRun(Job):
    output: Output = Output()
    app: App | None = None
    check_suite: Numbered | None = None

    @property
    def suite_id(self) -> int | None:
        return self.check_suite.id if self.check_suite else None


class Suite(Progress):
    app: App | None = None
    latest_check_runs_count: int


class WorkflowRun(Progress):
    path: str
    event: str
    check_suite_id: int | None = None
    html_url: str


class Workflow(Model):
    path: str
    state: str


class Annotation(Model):
    path: str
    start_line: int
    message: OrEmpty = ""


class CheckReader:
    """A fine-grained token cannot read checks, and an app's may not read Actions. Either is enough."""

    def __init__(self, rest: Rest) -> None:
        self.sees_checks = self.sees_actions = True
        self._rest = rest
        self._by_suite: dict[int | None, WorkflowRun] = {}

    def ask_again(self) -> None:
        """A refusal costs quota, so it is remembered for a while."""
        self.sees_checks = self.sees_actions = True

    async def read(self, repo: str, commit: str) -> list[Check]:
        suites = await self._suites(repo, commit)
        workflows = await self._workflows(repo, commit, suites)
        if suites is None and workflows is None:
            self.ask_again()
            raise PeerError(
                f"The token in {self._rest.site.variables} may read neither checks nor Actions, so CI cannot be seen; "
                "give it read access to Actions.",
                peer_status=403,
            )
        current = _newest_workflows(workflows or [])
        runs = await self._runs(repo, commit, suites, current)
        replaced = {it.check_suite_id for it in workflows or () if it not in current}
        runs = _newest_runs([it for it in runs if it.suite_id not in replaced], current)
        checks = [await self._check(repo, it) for it in runs]
        for workflow in current:
            jobs = [it for it in runs if it.suite_id == workflow.check_suite_id]
            checks.append(_as_a_whole(workflow, workflow.path, jobs, workflow.html_url, workflow.path))
        known = {it.check_suite_id for it in workflows or ()}
        return checks + [_of_suite(it) for it in suites or () if it.id not in known and _adds_to_its_runs(it)]

    async def has_runs_of_other_apps(self, repo: str, commit: str) -> bool:
        return any(it.latest_check_runs_count and _slug(it) != ACTIONS for it in await self._suites(repo, commit) or ())

    async def disabled_workflows(self, repo: str) -> set[str]:
        listed = await self._from_actions(f"{repo}/actions/workflows", Workflow, "workflows")
        return {it.path for it in listed or () if it.state != "active"}

    async def _suites(self, repo: str, commit: str) -> list[Suite] | None:
        path = f"{repo}/commits/{commit}/check-suites"
        found = await self._unless_forbidden(path, Suite, "check_suites") if self.sees_checks else None
        self.sees_checks = found is not None
        return found

    async def _workflows(self, repo: str, commit: str, suites: list[Suite] | None) -> list[WorkflowRun] | None:
        """A suite tells how its workflow run stands, so Actions is asked only which file a new suite is of."""
        ours = [it for it in suites or () if _slug(it) == ACTIONS]
        if suites is not None and all(it.id in self._by_suite for it in ours):
            states = {it.id: it.model_dump(include={"status", "conclusion"}) for it in ours}
            return [self._by_suite[suite].model_copy(update=state) for suite, state in states.items()]
        found = await self._from_actions(f"{repo}/actions/runs", WorkflowRun, "workflow_runs", head_sha=commit)
        kept = list(self._by_suite.items())[-KEPT_WORKFLOW_RUNS:]
        self._by_suite = dict(kept) | {it.check_suite_id: it for it in found or ()}
        return found

    async def _from_actions(self, path: str, shape: type[M], under: str, **query: str) -> list[M] | None:
        found = await self._unless_forbidden(path, shape, under, **query) if self.sees_actions else None
        self.sees_actions = found is not None
        return found

    async def _unless_forbidden(self, path: str, shape: type[M], under: str, **query: str) -> list[M] | None:
        try:
            return await self._rest.pages(path, shape, under=under, **query)
        except PeerError as error:
            if error.peer_status == 403:
                return None
            raise

    async def _runs(
        self, repo: str, commit: str, suites: list[Suite] | None, workflows: Sequence[WorkflowRun]
    ) -> list[CheckRun]:
        if suites is not None:
            path = f"{repo}/commits/{commit}/check-runs"
            return await self._rest.pages(path, CheckRun, under="check_runs") if suites else []
        return [
            CheckRun(**job.model_dump(), app=App(slug=ACTIONS), check_suite=Numbered(id=it.check_suite_id))
            for it in workflows
            for job in await self._rest.pages(f"{repo}/actions/runs/{it.id}/jobs", Job, under="jobs")
        ]

    async def _check(self, repo: str, run: CheckRun) -> Check:
        if run.verdict != "failed":
            return Check(run.name, run.verdict, run.state)
        said = [run.html_url, run.output.title, run.output.summary, run.output.text]
        if run.output.annotations_count:
            notes = await self._rest.pages(f"{repo}/check-runs/{run.id}/annotations", Annotation)
            said[1:1] = [f"{note.path}:{note.start_line}: {note.message}" for note in notes[:MAX_ANNOTATIONS]]
        log_path = f"{repo}/actions/jobs/{run.id}/logs" if _slug(run) == ACTIONS else ""
        return Check(run.name, "failed", run.state, said, log_path)


def _slug(made: Suite | CheckRun) -> str:
    return made.app.slug if made.app else ""


def _rank(run: Progress) -> tuple[bool, int]:
    """The newest counts, but a run that was skipped says nothing about one that ran."""
    return run.verdict != "skipped", run.id


def _newest_workflows(runs: Sequence[WorkflowRun]) -> list[WorkflowRun]:
    """A push and its pull request test different commits, so both count, unless one cancelled the other."""
    newest = {(it.path, it.event): it for it in sorted(runs, key=_rank)}.values()
    ran = {it.path for it in newest if it.conclusion not in ("cancelled", "skipped")}
    return [it for it in newest if not (it.conclusion == "cancelled" and it.path in ran)]


def _newest_runs(runs: Sequence[CheckRun], workflows: Sequence[WorkflowRun]) -> list[CheckRun]:
    """Two workflows may each have a job of one name, and neither replaces the other."""
    apart = {it.check_suite_id for it in workflows}
    ordered = sorted(runs, key=_rank)
    return list({(it.id if it.suite_id in apart else _slug(it), it.name): it for it in ordered}.values())


def _adds_to_its_runs(suite: Suite) -> bool:
    """GitHub makes a suite for every app that could check, and it stays queued if the app does not."""
    if suite.status == "completed":
        return not suite.latest_check_runs_count and suite.verdict in ("failed", "needs_person")
    return _slug(suite) == ACTIONS or (suite.status != "queued" and suite.latest_check_runs_count > 0)


def _of_suite(suite: Suite) -> Check:
    return _as_a_whole(suite, f"The suite of {_slug(suite)}", (), "", "")


def _as_a_whole(group: Progress, name: str, jobs: Sequence[CheckRun], url: str, workflow: str) -> Check:
    """A workflow can fail or wait with no job to show for it. Where its jobs tell all, it only says that it ran."""
    if group.verdict == "passed" or any(it.verdict == group.verdict for it in jobs):
        return Check(name, "skipped", group.state, workflow=workflow)
    why = "" if jobs else "It ran no job. Its file may be invalid."
    return Check(name, group.verdict, group.state, (why, url), workflow=workflow)
