"""Pipelines, jobs and the statuses of an outside CI.

It follows api/pipelines, api/jobs, api/commits, api/merge_requests (pipelines), ci/pipelines/merged_results_pipelines,
ci/pipelines/downstream_pipelines and ci/jobs/job_logs.
"""

from tests.support.gitlab.site import PROJECT_ID, refusal, route
from tests.support.repos import git
from tests.support.servers import Answer

_BASIC = ("id", "project_id", "sha", "ref", "source", "web_url")


class Pipelines:
    def __init__(self):
        self.pipelines, self.jobs = [], []

    def pipeline(self, commit, ref=None, source="push", **fields):
        """Its status follows its jobs, unless one is given. With no `ref`, it is for a branch that has the commit."""
        ref = ref or git(self.bare, "branch", "--contains", commit, "--format=%(refname:short)").split()[-1]
        number = next(self.ids)
        usual = {"id": number, "project_id": PROJECT_ID, "web_url": f"{self.site_url}/{self.name}/-/pipelines/{number}"}
        self.pipelines.append(usual | {"sha": commit, "ref": ref, "source": source, "yaml_errors": None} | fields)
        return self.pipelines[-1]

    def job(self, pipeline, name, status, log="", *, kind="jobs", **fields):
        """Another of the same name is a retry. `kind` is jobs, bridges or statuses."""
        job = {"id": next(self.ids), "name": name, "status": status, "allow_failure": False}
        if kind != "statuses":
            job["web_url"] = f"{self.site_url}/{self.name}/-/jobs/{job['id']}"
            job |= {"failure_reason": "script_failure"} if status == "failed" else {}
        self.jobs.append({"pipeline": pipeline["id"], "kind": kind, "log": log, "shown": job | fields})

    def status(self, commit, state, context="ci", description=""):
        """It joins the commit's newest pipeline, or makes one."""
        with self.lock:
            found = [it for it in self.pipelines if it["sha"] == commit]
            pipeline = found[-1] if found else self.pipeline(commit, source="external")
            fields = {"description": description or None, "target_url": None}
            self.job(pipeline, context, "failed" if state == "failure" else state, kind="statuses", **fields)

    def head_pipeline_status(self, number):
        head = self.merge_requests[number - 1]["sha"]
        for it in self._of_merge_request(number):
            if it["sha"] == head or (it["ref"].endswith("/merge") and head in self._parents(it["sha"])):
                return it["status"]
        return None

    def _latest(self, pipeline_id, *kinds):
        jobs = [it for it in self.jobs if it["pipeline"] == pipeline_id and it["kind"] in (kinds or [it["kind"]])]
        return list({it["shown"]["name"]: it["shown"] for it in jobs}.values())

    def _shown(self, pipeline):
        states = {it["status"] for it in self._latest(pipeline["id"]) if not it["allow_failure"]}
        worst = next((it for it in ("running", "pending", "failed", "canceled", "manual") if it in states), "success")
        return {key: pipeline[key] for key in _BASIC} | {"status": pipeline.get("status", worst)}

    def _of_merge_request(self, number):
        """Those of every commit that it has had, but no child pipelines."""
        branch, refs = self.merge_requests[number - 1]["source_branch"], f"refs/merge-requests/{number}/"
        own = [it for it in self.pipelines if it["ref"] == branch or it["ref"].startswith(refs)]
        return [self._shown(it) for it in reversed(own) if it["source"] != "parent_pipeline"]

    def _parents(self, commit):
        return git(self.bare, "log", "-1", "--format=%P", commit).split()

    def _unless_off(self, answer):
        return refusal(403, "403 Forbidden") if self.project["builds_access_level"] == "disabled" else answer

    @route(r"GET ~/merge_requests/(\d+)/pipelines")
    def _list_merge_requests_pipelines(self, _, number):
        return self._unless_off(self._of_merge_request(number))

    @route("GET ~/pipelines")
    def _list_pipelines(self, query):
        return self._unless_off(
            [self._shown(it) for it in self.pipelines[::-1] if query.get("ref") in (None, it["ref"])]
        )

    @route(r"GET ~/pipelines/(\d+)")
    def _get_pipeline(self, _, number):
        return next(it | self._shown(it) for it in self.pipelines if it["id"] == number)

    @route(r"GET ~/pipelines/(\d+)/(jobs|bridges)")
    def _list_jobs(self, _, number, kind):
        found = self._latest(number, kind)[::-1]
        return [it | {key: self._shown(it[key]) for key in it.keys() & {"downstream_pipeline"}} for it in found]

    @route(r"GET ~/jobs/(\d+)/trace")
    def _get_log(self, _, number):
        script = next(it["log"] for it in self.jobs if it["shown"]["id"] == number)
        log = (
            "\x1b[0KRunning with gitlab-runner 18.0.0\x1b[0;m\n"
            "section_start:1700000000:step_script\r\x1b[0K\x1b[0K\x1b[36;1mExecuting the job's script\x1b[0;m\n"
            f"{script}\nsection_end:1700000001:step_script\r\x1b[0K\x1b[31;1mERROR: Job failed: exit code 1\n\x1b[0;m\n"
        )
        return Answer(log.encode(), headers={"Content-Type": "text/plain"})

    @route(r"GET ~/repository/commits/(\w+)")
    def _get_commit(self, _, commit):
        return {"id": commit, "parent_ids": self._parents(commit)}

    @route(r"GET ~/repository/commits/(\w+)/statuses")
    def _list_statuses(self, _, commit):
        """Jobs are among them, of every pipeline for the commit."""
        keys = ("id", "name", "status", "allow_failure", "description", "target_url")
        return [
            {key: job.get(key) for key in keys} | {"pipeline_id": it["id"], "sha": commit, "ref": it["ref"]}
            for it in self.pipelines
            if it["sha"] == commit
            for job in self._latest(it["id"])
        ]
