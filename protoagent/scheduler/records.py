"""A job as it is asked for, stored and shown."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator, Field

from protoagent.activity.feed import Event
from protoagent.basics.models import FILLED, Arguments, Model, Text, TextList, Word, max_bytes, omitted_if_empty
from protoagent.basics.parsing import parse_json
from protoagent.storage.json_file import Document


def _object(given: Any) -> Any:
    return parse_json(given.encode() or b"{}", "arguments") if isinstance(given, str) else given


class JobRequest(Arguments):
    """What to schedule, and when."""

    prompt: Annotated[Text, max_bytes(10 * 1024, "10 KB")] = ""
    when: Annotated[Word, FILLED] = Field(description="Crontab, ISO time, or `every 90m`.")
    job_id: Word = ""
    timezone: Word = ""
    tool: Word = Field("", description="Runs with no model; only news opens a turn.")
    arguments: Annotated[dict[str, Any], BeforeValidator(_object)] = {}
    allow: TextList = Field([], description="Writing tools that the turn may use.")


class JobDefinition(Model):
    """What a job does and when. Two jobs with equal definitions are the same job."""

    prompt: str
    when: str
    timezone: str
    tool: str
    arguments: dict[str, Any]
    allow: list[str]


class OwedTurn(Model):
    """It is stored before it starts and until it succeeds, so that each try has the same id and text."""

    id: str
    news: list[Event] = []
    omitted: dict[str, int] = {}
    due: AwareDatetime
    failures: int = 0
    error: str = ""


class ScheduledJob(Model):
    id: str
    plan: JobDefinition
    created_at: AwareDatetime
    """An interval counts from here."""
    next_fire: AwareDatetime | None
    last_fire: AwareDatetime | None = None
    fires: int = 0
    error: str = ""
    cursor: int = 0
    """The last event in the feed that its turns have been given."""
    last_result: str = ""
    """A digest."""
    writing: bool = False
    """A call has begun that is not safe to repeat."""
    turn: OwedTurn | None = None

    @property
    def due(self) -> datetime | None:
        return min(filter(None, (self.next_fire, self.turn.due if self.turn else None)), default=None)


class Jobs(Document):
    jobs: dict[str, ScheduledJob] = {}


class JobRow(JobDefinition):
    """A scheduled job as it is listed."""

    id: str
    schedule: str
    """The same as `when`: the route has always used this name, and the tool that one."""
    created_at: datetime
    next_fire: datetime | None
    last_fire: datetime | None
    fires: int
    error: str = omitted_if_empty(default="")

    @classmethod
    def of(cls, job: ScheduledJob) -> "JobRow":
        error = job.error or (job.turn.error if job.turn else "")
        return cls(**dict(job.plan) | dict(job) | {"schedule": job.plan.when, "error": error})


class Scheduled(Model):
    job: JobRow
    created: bool
    warnings: list[str] = omitted_if_empty(default_factory=list)
