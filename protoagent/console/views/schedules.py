"""The schedules page. It calls a job by what it does, and not by its tool's name."""

from protoagent.basics.text import shorten
from protoagent.host.host import Host
from protoagent.host.pages import Concern, Context, Page, Pages, Query, page_url
from protoagent.scheduler.records import JobRow
from protoagent.tools.wording import fields_of, label_of, title_of


class SchedulesView:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._scheduler = host.scheduler

    def pages(self) -> Pages:
        page = Page("schedules", "console/schedules.html", self.page, "Schedules", 110)
        fields = Page("schedules/fields", "console/job_fields.html", self.fields, "Schedules")
        return Pages([page, fields], [self._scheduler.changed], concerns=self.concerns)

    async def page(self, _: Query) -> Context:
        routines = self._scheduler.routines
        usable = [it for it in self._host.tools if not it.for_people and it.name != "schedule_task"]
        offered = [it for it in usable if it.name not in routines or routines[it.name].tool == it.name]
        offered.sort(key=lambda it: self._title(it.name))
        groups: dict[str, list[tuple[str, str]]] = {"Routines": [], "Only reads": [], "Changes something": []}
        for tool in offered:
            group = "Routines" if tool.name in routines else "Only reads" if tool.read_only else "Changes something"
            groups[group].append((tool.name, self._title(tool.name)))
        return {
            "jobs": [(it, self._what(it), list(map(self._title, it.allow))) for it in await self._scheduler.jobs()],
            "groups": groups,
            "label_of": label_of,
            "writers": [(it.name, self._title(it.name)) for it in offered if not it.read_only],
            "has_model": self._host.agent.configured,
        }

    async def fields(self, query: Query) -> Context:
        return {"fields": fields_of(self._host.tools.get(query.get("tool", "")))}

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
        return (title_of(self._host.tools.get(tool)) if tool in self._host.tools else "") or tool
