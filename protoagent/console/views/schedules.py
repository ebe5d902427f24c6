"""The schedules page. It calls a job by what it does, and not by its tool's name."""

from protoagent.basics.text import shorten
from protoagent.host.host import Host
from protoagent.host.pages import Concern, Context, Query, page_url
from protoagent.scheduler.records import JobRow
from protoagent.tools.registry import Tool

REFRESH_S = 5


class SchedulesView:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._scheduler = host.scheduler

    async def page(self, _: Query) -> Context:
        routines = self._scheduler.routines
        usable = [it for it in self._host.tools if not it.for_people and it.name != "schedule_task"]
        offered = [it for it in usable if it.name not in routines or routines[it.name].tool == it.name]
        offered.sort(key=lambda it: (it.name not in routines, self._title(it)))
        return {
            "jobs": [(it, self._what(it)) for it in await self._scheduler.jobs()],
            "tools": [(it.name, self._title(it) + _needs(it)) for it in offered],
            "writers": [(it.name, _first_sentence(it)) for it in offered if not it.read_only],
            "has_model": self._host.agent.configured,
            "refresh_s": REFRESH_S,
        }

    async def concerns(self) -> list[Concern]:
        return [
            Concern(f"job {it.id}", "Failing", self._what(it), it.error, page_url("schedules"), "Open schedules")
            for it in await self._scheduler.jobs()
            if it.error
        ]

    def _what(self, job: JobRow) -> str:
        if job.tool in self._host.tools:
            return self._title(self._host.tools.get(job.tool))
        return job.tool or shorten(job.prompt, 160)

    def _title(self, tool: Tool) -> str:
        routine = self._scheduler.routines.get(tool.name)
        return (routine and routine.title) or _first_sentence(tool)


def _first_sentence(tool: Tool) -> str:
    return tool.description.partition(". ")[0].rstrip(".") or tool.name


def _needs(tool: Tool) -> str:
    required = [name for name, field in tool.arguments.model_fields.items() if field.is_required()]
    return f" (needs {', '.join(required)})" if required else ""
