"""One fire of one job: run its tool, then give the model the news, if there is any.

The feed is the hand-over between the two. A job reads it from its own cursor, and moves the cursor in the write
that stores the turn it owes, so a crash or a failed turn loses nothing.
"""

from contextlib import suppress
from datetime import timedelta

from protoagent.activity.feed import KEPT_EVENTS, Event
from protoagent.basics.callers import unattended
from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import backoff
from protoagent.basics.errors import Conflict, ProtoagentError, explained
from protoagent.basics.redaction import redact
from protoagent.basics.text import digest
from protoagent.scheduler.news import turn_text, what_fits
from protoagent.scheduler.owner import Owner
from protoagent.scheduler.planning import Planner
from protoagent.scheduler.records import Jobs, OwedTurn, ScheduledJob
from protoagent.scheduler.routines import news_of_turn
from protoagent.scheduler.times import fire_after
from protoagent.storage.json_file import JsonFile

LONGEST_RETRY_S = 3600


class Cancelled(Exception):
    """The job was cancelled while it ran."""


class JobRun:
    def __init__(self, host: Owner, file: JsonFile[Jobs], planner: Planner, job: ScheduledJob) -> None:
        self._host = host
        self._file = file
        self._planner = planner
        self._job = job.model_copy(deep=True)
        self._plan = job.plan

    async def run(self) -> None:
        job = self._job
        with suppress(Cancelled):
            await self._take_turn()
            if job.next_fire and job.next_fire <= utc_now():
                await self._fire()
                await self._take_turn()

    async def _fire(self) -> None:
        job, plan, started = self._job, self._plan, utc_now()
        # Counted from now, so that any number of missed fires make one.
        next_fire = fire_after(plan.when, plan.timezone, job.created_at, started)
        error = ""
        try:
            await self._look()
        except Cancelled:
            raise
        except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
            error = redact(explained(failure, f"The job {job.id}").detail)
        if error and error != job.error:
            await self._publish("job_failed", f"The job {job.id} failed: {error}", self._key)
        await self._gather_news()
        job.next_fire, job.last_fire, job.fires = next_fire, started, job.fires + 1
        job.error, job.writing = error, False
        await self._save()

    async def _look(self) -> None:
        if found := self._planner.routine(self._plan):
            await found[0].run(found[1])
        elif self._plan.tool:
            await self._call_tool()
        elif not self._host.agent.configured:
            await self._publish("reminder", self._plan.prompt, self._key)

    async def _call_tool(self) -> None:
        """With no routine to say otherwise, a result is news when it differs from the last one."""
        job, tool, arguments = self._job, self._host.tools.get(self._plan.tool), self._plan.arguments
        if tool.keyed:
            arguments = {"key": self._key, **arguments}
        elif job.writing:
            raise Conflict(f"The daemon stopped while {tool.name} ran; it may have finished, so it was not repeated.")
        elif not tool.read_only:
            job.writing = True
            await self._save()
        with unattended():
            result = (await tool.call(arguments)).model_dump_json()
        if digest(result) != job.last_result:
            await self._publish("job_result", f"{tool.name} gave {result}", digest(self._key, result))
            job.last_result = digest(result)

    async def _gather_news(self) -> None:
        job = self._job
        if job.turn:
            return  # Later news waits in the feed until that turn has been taken.
        _, newest = await self._host.activity.span()
        if self._host.agent.configured:
            news = await self._news(newest) if newest > job.cursor else []
            if news or not self._plan.tool:
                kept, omitted = what_fits(news)
                job.turn = OwedTurn(id=self._key, news=kept, omitted=omitted, due=utc_now())
        job.cursor = newest

    async def _news(self, newest: int) -> list[Event]:
        topics = None
        with suppress(ProtoagentError):  # `_look` met the same error, and has reported it.
            if found := self._planner.routine(self._plan):
                topics = await found[0].topics(found[1])
        kinds = topics.kinds if topics else ("job_result",)

        def concerns(event: Event) -> bool:
            if topics is None:
                return event.data.get("job") == self._job.id
            return not topics.boards or event.board in topics.boards

        events = await self._host.activity.after(self._job.cursor, KEPT_EVENTS, kinds)
        return [event for event in events if event.id <= newest and concerns(event)]

    async def _take_turn(self) -> None:
        job, turn = self._job, self._job.turn
        if turn is None or turn.due > utc_now():
            return
        try:
            report = await self._ask(turn)
        except ProtoagentError as failure:
            turn.error = redact(failure.detail)
            if not turn.failures:
                text = f"The turn of the job {job.id} failed, and will be retried: {turn.error}"
                await self._publish("job_failed", text, digest(turn.id, "turn"))
            turn.failures += 1
            turn.due = utc_now() + timedelta(seconds=backoff(turn.failures, 2, LONGEST_RETRY_S))
        else:
            if report.strip():
                await self._publish("report", report, turn.id)
            job.turn = None
        await self._save()

    async def _ask(self, turn: OwedTurn) -> str:
        found = self._planner.routine(self._plan)
        text = turn_text(self._plan, turn, found[0].tool if found else self._plan.tool)
        reset = news_of_turn.set(turn.news)
        try:
            # A conversation of its own, so that the model is sent no earlier news.
            result = await self._host.agent.run_turn(
                text,
                context_id=f"job-{turn.id}",
                turn_id=turn.id,
                allowed=self._planner.allowed(self._plan),
                scheduled=True,
            )
        finally:
            news_of_turn.reset(reset)
        return result.text

    @property
    def _key(self) -> str:
        """The same for every try of this fire, and for no other fire."""
        return digest(self._job.id, self._job.created_at.isoformat(), str(self._job.fires))

    async def _publish(self, kind: str, text: str, key: str) -> None:
        await self._host.activity.publish(kind, text, key=f"{kind}:{key}", data={"job": self._job.id})

    async def _save(self) -> None:
        job = self._job
        async with self._file.edit() as stored:
            now = stored.jobs.get(job.id)
            if now is None or now.created_at != job.created_at:
                raise Cancelled
            if (now.plan.when, now.plan.timezone) != (job.plan.when, job.plan.timezone):
                job.next_fire = now.next_fire  # It was given another time meanwhile.
            job.plan = now.plan
            if job.due or job.error:  # A last fire that failed stays in sight until a person cancels the job.
                stored.jobs[job.id] = job.model_copy(deep=True)
            else:
                del stored.jobs[job.id]
