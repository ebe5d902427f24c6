"""The pages that every daemon has."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from pydantic.fields import FieldInfo

from protoagent.approvals.relay import AgentApproval, read_approvals
from protoagent.basics.errors import NotFound
from protoagent.console.forms import form_of
from protoagent.fleet.fleet import Agent
from protoagent.host.discovery import discover
from protoagent.host.host import Host
from protoagent.host.pages import Context, Page, Pages, Query

SHOWN_EVENTS = 300


class HostPages:
    def __init__(self, host: Host, asking: Callable[[], Awaitable[Mapping[Agent, int]]]) -> None:
        self._host = host
        self._asking = asking

    def pages(self) -> Pages:
        host = self._host
        pages = [
            Page("approvals", "console/approvals.html", self.approvals, "Approvals", 40),
            Page("chat", "console/chat.html", self.chat, "Chat", 60),
            Page("activity", "console/activity.html", self.activity, "Activity", 70),
            Page("fleet", "console/fleet.html", self.fleet, "Fleet", 100),
            Page("fleet/discover", "console/discovered.html", self.discover, "Fleet"),
            Page("schedules", "console/schedules.html", self.schedules, "Schedules", 110),
            Page("plugins", "console/plugins.html", self.plugins, "Plugins", 120),
        ]
        return Pages(pages, changes=[host.activity.changed, host.approvals.changed, host.fleet.changed])

    async def approvals(self, _: Query) -> Context:
        ours = [AgentApproval(**dict(it)) for it in await self._host.approvals.pending()]
        theirs = await read_approvals(self._host.peers, list(await self._asking()))
        questions = [(it, form_of(it.input_schema, it.items)) for it in ours + theirs.approvals]
        return {"questions": questions, "errors": theirs.errors}

    async def chat(self, query: Query) -> Context:
        agent = self._host.agent
        if not agent.configured:
            return {"model": ""}
        turns = []
        if context_id := query.get("id", ""):
            with suppress(NotFound):  # Its first turn is stored an instant after the page learns its id.
                turns = (await agent.conversations.read(context_id)).turns
        recent = await agent.conversations.recent(30)
        return {"model": self._host.settings.model.name, "context_id": context_id, "turns": turns, "recent": recent}

    async def activity(self, query: Query) -> Context:
        kinds = [kind] if (kind := query.get("kind", "").lower()) else []
        return {"events": (await self._host.activity.latest(SHOWN_EVENTS, kinds))[::-1], "limit": SHOWN_EVENTS}

    async def fleet(self, _: Query) -> Context:
        return {"agents": await self._host.fleet.agents()}

    async def discover(self, _: Query) -> Context:
        return {"found": await discover(self._host)}

    async def schedules(self, _: Query) -> Context:
        tools = sorted(tool.name for tool in self._host.tools if not _needs_arguments(tool.arguments.model_fields))
        return {"jobs": await self._host.scheduler.jobs(), "tools": tools, "refresh_s": 5}

    async def plugins(self, _: Query) -> Context:
        return {"plugins": await self._host.plugins.rows()}


def _needs_arguments(fields: Mapping[str, FieldInfo]) -> bool:
    return any(field.is_required() for field in fields.values())
