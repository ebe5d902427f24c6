"""The scheduler's tools, and the routes that do the same."""

from aiohttp import web

from protoagent.basics.models import Arguments, Model, Word, validate
from protoagent.scheduler.records import JobRequest, JobRow, Scheduled
from protoagent.scheduler.scheduler import Scheduler
from protoagent.server.http import read_json, respond, takes
from protoagent.tools.registry import NoArguments, Tool, Tools


class OneJob(Arguments):
    job_id: Word


class JobList(Model):
    jobs: list[JobRow]


class CancelledJob(Model):
    cancelled: str


class SchedulerTools:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def register(self, tools: Tools) -> None:
        tools.add(Tool.of(self.schedule_task))
        tools.add(Tool.of(self.list_schedules, read_only=True, on_demand=True))
        tools.add(Tool.of(self.cancel_schedule, on_demand=True))

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/scheduler/jobs", self._get),
            web.post("/api/scheduler/jobs", self._post),
            web.delete("/api/scheduler/jobs/{id}", self._delete),
        ]

    async def schedule_task(self, args: JobRequest) -> Scheduled:
        """Run a prompt or a tool later, or again and again."""
        return await self._scheduler.add(args)

    async def list_schedules(self, _: NoArguments) -> JobList:
        """List the scheduled jobs."""
        return JobList(jobs=await self._scheduler.jobs())

    async def cancel_schedule(self, args: OneJob) -> CancelledJob:
        """Cancel a scheduled job."""
        await self._scheduler.cancel(args.job_id)
        return CancelledJob(cancelled=args.job_id)

    async def _get(self, _: web.Request) -> web.Response:
        return respond(await self.list_schedules(NoArguments()))

    @takes(JobRequest)
    async def _post(self, request: web.Request) -> web.Response:
        body = await read_json(request)
        if isinstance(body, dict) and "schedule" in body and "when" not in body:
            body["when"] = body.pop("schedule")
        return respond(await self.schedule_task(validate(JobRequest, body, "Bad request body")))

    async def _delete(self, request: web.Request) -> web.Response:
        return respond(await self.cancel_schedule(validate(OneJob, {"job_id": request.match_info["id"]}, "Bad id")))
