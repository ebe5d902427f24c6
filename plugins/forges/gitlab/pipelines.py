"""A merge request's pipelines, as checks."""

from collections.abc import Collection, Sequence
from urllib.parse import quote

from pydantic import RootModel

from protoagent.sdk import PeerError

from ..hosted.site_api import Check, Verdict
from .project import Project
from .wire import Wire

DEEPEST_DOWNSTREAM = 3

_VERDICTS: dict[str, Verdict] = {"success": "passed", "manual": "needs_person", "canceled": "needs_person"}
# A job that ends for one of these reasons says nothing about the change, so no coder can mend it.
_NOT_THE_CHANGES_FAULT = {
    "api_failure",
    "builds_disabled",
    "ci_quota_exceeded",
    "data_integrity_failure",
    "deployment_rejected",
    "insufficient_bridge_permissions",
    "no_matching_runner",
    "protected_environment_failure",
    "runner_system_failure",
    "runner_unsupported",
    "scheduler_failure",
    "stuck_or_timeout_failure",
    "user_blocked",
}


class Pipeline(Wire):
    id: int
    project_id: int | None = None
    sha: str
    ref: str = ""
    status: str
    source: str = ""
    web_url: str = ""
    yaml_errors: str = ""
    """Only when one pipeline is asked for."""


class _Latest(RootModel[list[Pipeline]]):
    """The first page of a list of them."""


class _Job(Wire):
    """A job, a job that starts another pipeline, or a status that an outside CI has set."""

    id: int
    name: str
    status: str
    allow_failure: bool = False
    failure_reason: str = ""
    web_url: str = ""
    description: str = ""
    target_url: str = ""
    pipeline_id: int | None = None
    downstream_pipeline: Pipeline | None = None

    @property
    def failed(self) -> bool:
        return self.status == "failed" and not self.allow_failure

    def as_check(self, prefix: str, log_path: str = "") -> Check:
        verdict: Verdict = "needs_person" if self.failure_reason in _NOT_THE_CHANGES_FAULT else "failed"
        said = (self.description, self.target_url or self.web_url)
        return Check(prefix + self.name, verdict, self.failure_reason or self.status, said, log_path)


class _Commit(Wire):
    parent_ids: list[str]


class Pipelines:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._rest = project.rest
        self._parents: dict[str, list[str]] = {}

    async def checks(self, number: int, head: str) -> list[Check]:
        try:
            listed = await self._rest.pages(f"{await self._project.path()}/merge_requests/{number}/pipelines", Pipeline)
        except PeerError as error:
            if error.peer_status == 403 and not (await self._project.read_settings()).has_ci:
                return []
            raise
        return [check for it in await self._newest(listed, number, head) for check in await self._checks_of(it)]

    async def ran_on(self, branch: str, commits: Collection[str]) -> set[str]:
        """What started the latest pipelines of those commits of a branch, such as `push` or `external`."""
        latest = await self._rest.get(f"{await self._project.path()}/pipelines?ref={quote(branch, safe='')}", _Latest)
        return {it.source for it in latest.root if it.sha in commits}

    async def _newest(self, listed: Sequence[Pipeline], number: int, head: str) -> list[Pipeline]:
        """A commit may have one pipeline for its branch, one for its merge request and one of an outside CI."""
        newest: dict[tuple[bool, bool], Pipeline] = {}
        latest_first, refs = sorted(listed, key=lambda it: -it.id), f"refs/merge-requests/{number}/"
        merged_result = next((it for it in latest_first if it.ref == f"{refs}merge"), None)
        for it in latest_first:
            if it.sha == head or (it is merged_result and head in await self._parents_of(it.sha)):
                newest.setdefault((it.ref.startswith(refs), it.source == "external"), it)
        found = list(newest.values())
        # A train's commit need not descend from the head. Its pipeline counts only if it failed with this head.
        train = next((it for it in latest_first if it.ref == f"{refs}train"), None)
        if train and found and train.id > max(it.id for it in found) and train.status == "failed":
            found.append(train)
        return found

    async def _parents_of(self, commit: str) -> list[str]:
        if commit not in self._parents:
            found = await self._rest.find(f"{await self._project.path()}/repository/commits/{commit}", _Commit)
            self._parents[commit] = found.parent_ids if found else []
        return self._parents[commit]

    async def _checks_of(self, pipeline: Pipeline) -> list[Check]:
        """GitLab's own verdict on the whole stands, as it knows which jobs may fail, are retried or are optional."""
        if pipeline.status == "failed":
            return await self._failures(pipeline)
        verdict, settings = _VERDICTS.get(pipeline.status, "pending"), await self._project.settings()
        if pipeline.status == "skipped":  # A `[skip ci]` in a commit's message is enough for that.
            verdict = "passed" if settings.allow_merge_on_skipped_pipeline else "needs_person"
        workflow = "" if pipeline.source == "external" else settings.ci_file
        return [Check(f"pipeline {pipeline.id}", verdict, pipeline.status, (pipeline.web_url,), workflow=workflow)]

    async def _failures(self, pipeline: Pipeline, prefix: str = "", depth: int = 0) -> list[Check]:
        project = f"/projects/{pipeline.project_id}" if pipeline.project_id else await self._project.path()
        path = f"{project}/pipelines/{pipeline.id}"
        jobs = await self._rest.pages(f"{path}/jobs", _Job)
        triggers = await self._rest.pages(f"{path}/bridges", _Job)
        statuses = await self._rest.pages(f"{project}/repository/commits/{pipeline.sha}/statuses", _Job)
        own = {it.id for it in (*jobs, *triggers)}
        outside = [it for it in statuses if it.id not in own and it.pipeline_id in (None, pipeline.id)]
        found = [it.as_check(prefix, f"{project}/jobs/{it.id}/trace") for it in jobs if it.failed]
        found += [it.as_check(prefix) for it in outside if it.failed]
        for trigger in (it for it in triggers if it.failed):
            found += await self._downstream(trigger, prefix, depth) or [trigger.as_check(prefix)]
        if found:
            return found
        said = ((await self._rest.get(path, Pipeline)).yaml_errors, pipeline.web_url)
        return [Check(f"{prefix}pipeline {pipeline.id}", "failed", "failed with no failed job", said)]

    async def _downstream(self, trigger: _Job, prefix: str, depth: int) -> list[Check]:
        """It may be in another project, which the token cannot read."""
        started = trigger.downstream_pipeline
        if started is None or started.status != "failed" or depth == DEEPEST_DOWNSTREAM:
            return []
        try:
            return await self._failures(started, f"{prefix}{trigger.name} > ", depth + 1)
        except PeerError as error:
            if error.peer_status in (403, 404):
                return []
            raise
