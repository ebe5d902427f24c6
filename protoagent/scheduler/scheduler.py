"""`host.scheduler`: keeps the jobs, and starts each one when it is due."""

import asyncio
import secrets

from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import Signal, cancel_all, listen, supervise
from protoagent.basics.errors import BadInput, Conflict, NotFound
from protoagent.basics.text import listed, safe_name, shorten
from protoagent.scheduler.firing import JobRun
from protoagent.scheduler.owner import Owner
from protoagent.scheduler.planning import Planner
from protoagent.scheduler.records import JobDefinition, JobRequest, JobRow, Jobs, Scheduled, ScheduledJob
from protoagent.scheduler.routines import Routine
from protoagent.scheduler.times import fire_after
from protoagent.storage.json_file import JsonFile

MAX_JOBS = 200
LONGEST_SLEEP_S = 30  # A timer does not count the time that the machine sleeps, nor a change to its clock.


class Scheduler:
    def __init__(self, host: Owner) -> None:
        self.routines: dict[str, Routine] = {}
        self.changed = Signal()
        """Sent when a job is added or cancelled, and when it has run."""
        self._host = host
        self._file = JsonFile(host.root / "schedules.json", Jobs)
        self._planner = Planner(host.tools, self.routines)
        self._running: dict[str, asyncio.Task[None]] = {}

    async def jobs(self) -> list[JobRow]:
        return [JobRow.of(job) for job in (await self._file.read()).jobs.values()]

    async def add(self, request: JobRequest, *, retime: bool = False) -> Scheduled:
        """With `retime`, a job that differs only in its time is moved, and keeps the news that it has not read."""
        plan, now = self._planner.plan(request), utc_now()
        if request.job_id and safe_name(request.job_id) != request.job_id:
            raise BadInput("A job_id is up to 100 letters, digits, dashes and underscores.")
        if (first := fire_after(plan.when, plan.timezone, now, now)) is None:
            raise BadInput(f"{plan.when} has passed in {plan.timezone}; give a later time.", code="bad_schedule")
        _, newest = await self._host.activity.span()
        if found := self._planner.routine(plan):
            await found[0].topics(found[1])
            if found[0].only_looks:
                await found[0].run(found[1])
        new = ScheduledJob(
            id=request.job_id or f"job-{secrets.token_hex(4)}", plan=plan, created_at=now, next_fire=first
        )
        new.cursor = newest
        async with self._file.edit() as stored:
            job = _place(stored.jobs, new, any_id=retime or not request.job_id, retime=retime)
        self.changed.notify()
        warnings = self._planner.warnings(plan, has_model=self._host.agent.configured)
        return Scheduled(job=JobRow.of(job), created=job is new, warnings=warnings)

    async def cancel(self, job_id: str) -> None:
        """A tool call or a turn that is under way finishes, and nothing follows it."""
        async with self._file.edit() as stored:
            if stored.jobs.pop(job_id, None) is None:
                detail = f"No job has the id {shorten(job_id, 80)}; the jobs are: {listed(stored.jobs)}."
                raise NotFound(detail, code="unknown_job")
        self.changed.notify()

    async def rename_board(self, old: str, new: str) -> None:
        """Keep the jobs whose `board` or `boards` argument names a board pointed at it."""

        def renamed(name: object) -> object:
            return new if str(name).lower() == old.lower() else name

        if old == new or not (await self._file.read()).jobs:
            return
        async with self._file.edit() as stored:
            for job in stored.jobs.values():
                arguments = dict(job.plan.arguments)
                if "board" in arguments:
                    arguments["board"] = renamed(arguments["board"])
                if isinstance(boards := arguments.get("boards"), list) and list(map(renamed, boards)) != boards:
                    arguments["boards"] = sorted(map(renamed, boards), key=str)  # As a watch lists them.
                job.plan = job.plan.model_copy(update={"arguments": arguments})

    async def run(self) -> None:
        with listen(self.changed) as wakeup:
            try:
                while True:
                    await wakeup.wait(await self._start_due())
            finally:
                await cancel_all(self._running.values())

    async def _start_due(self) -> float | None:
        """Say how long until the next one. A job that is running is not started again, so it never overlaps."""
        jobs, now, waits = (await self._file.read()).jobs, utc_now(), []
        for job in jobs.values():
            if job.id in self._running or job.due is None:
                continue
            if job.due > now:
                waits.append(min((job.due - now).total_seconds(), LONGEST_SLEEP_S))
            elif not self._host.stopping:
                self._running[job.id] = asyncio.create_task(self._fire(job.id), name=f"job {job.id}")
        return min(waits, default=None)

    async def _fire(self, job_id: str) -> None:
        async def attempt() -> None:
            if job := (await self._file.read()).jobs.get(job_id):
                await JobRun(self._host, self._file, self._planner, job).run()

        try:
            await supervise(f"The job {job_id}", attempt)
        finally:
            del self._running[job_id]
            self.changed.notify()


def _place(jobs: dict[str, ScheduledJob], new: ScheduledJob, *, any_id: bool, retime: bool) -> ScheduledJob:
    """The job that stands for `new`: one that is already there, or itself. It replaces one that ended in failure."""
    for job in jobs.values():
        if job.plan == new.plan and (any_id or job.id == new.id):
            return job
    if (taken := jobs.get(new.id)) and taken.due:
        if not (retime and _but_for_time(taken.plan) == _but_for_time(new.plan)):
            raise Conflict(f"Another job has the id {new.id}; cancel it first, or choose another id.")
        taken.plan = new.plan
        taken.next_fire = fire_after(new.plan.when, new.plan.timezone, taken.created_at, new.created_at)
        return taken
    if not taken and len(jobs) >= MAX_JOBS:
        raise Conflict(f"There are already {MAX_JOBS} jobs, which is the limit; cancel one first.", code="too_many")
    jobs[new.id] = new
    return new


def _but_for_time(plan: JobDefinition) -> JobDefinition:
    return plan.model_copy(update={"when": "", "timezone": ""})
