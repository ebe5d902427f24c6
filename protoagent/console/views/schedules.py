"""The schedules page. It calls a job by what it does, and not by its tool's name."""

from protoagent.basics.text import shorten
from protoagent.host.host import Host
from protoagent.host.pages import Concern, Context, Page, Pages, Query, page_url
from protoagent.scheduler.records import JobRow
from protoagent.tools.registry import Tool


class SchedulesView:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._scheduler = host.scheduler

    def pages(self) -> Pages:
        page = Page("schedules", "console/schedules.html", self.page, "Schedules", 110)
        return Pages([page], [self._scheduler.changed], concerns=self.concerns)

    async def page(self, _: Query) -> Context:
        routines = self._scheduler.routines
        usable = [it for it in self._host.tools if not it.for_people and it.name != "schedule_task"]
        offered = [it for it in usable if it.name not in routines or routines[it.name].tool == it.name]
        offered.sort(key=lambda it: (it.name not in routines, self._title(it.name)))
        return {
            "jobs": [(it, self._what(it), list(map(self._title, it.allow))) for it in await self._scheduler.jobs()],
            "tools": [(it.name, self._title(it.name) + _needs(it)) for it in offered],
            "writers": [(it.name, self._title(it.name)) for it in offered if not it.read_only],
            "has_model": self._host.agent.configured,
        }

    async def concerns(self) -> list[Concern]:
        return [
            Concern(f"job {it.id}", "Job failed", self._what(it), it.error, page_url("schedules"), "Open schedules")
            for it in await self._scheduler.jobs()
            if it.error
        ]

    def _what(self, job: JobRow) -> str:
        return self._title(job.tool) if job.tool else shorten(job.prompt, 160)

    def _title(self, tool: str) -> str:
        """A tool whose plugin is no longer loaded has only its name."""
        if (routine := self._scheduler.routines.get(tool)) and routine.title:
            return routine.title
        description = self._host.tools.get(tool).description if tool in self._host.tools else ""
        return description.partition(". ")[0].rstrip(".") or tool


def _needs(tool: Tool) -> str:
    required = [name for name, field in tool.arguments.model_fields.items() if field.is_required()]
    return f" (needs {', '.join(required)})" if required else ""
