"""The scheduler's tools."""

from protoagent.basics.models import Arguments, Model, Word
from protoagent.scheduler.records import JobRequest, JobRow, Scheduled
from protoagent.scheduler.scheduler import Scheduler
from protoagent.tools.registry import NoArguments, Tool


class OneJob(Arguments):
    job_id: Word


class JobList(Model):
    jobs: list[JobRow]


class CancelledJob(Model):
    cancelled: str


class SchedulerTools:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def all(self) -> list[Tool]:
        return [
            Tool.of(self.schedule_task),
            Tool.of(self.list_schedules, read_only=True, on_demand=True),
            Tool.of(self.cancel_schedule, on_demand=True),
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
