"""The pages that every daemon has."""

from protoagent.console.views.approvals import ApprovalsView, Asking
from protoagent.console.views.chat import ChatView
from protoagent.console.views.plugins import PluginsView
from protoagent.console.views.schedules import SchedulesView
from protoagent.host.discovery import discover
from protoagent.host.host import Host
from protoagent.host.pages import Context, Page, Pages, Query

SHOWN_EVENTS = 300


def host_pages(host: Host, asking: Asking) -> list[Pages]:
    async def activity(query: Query) -> Context:
        kinds = [kind] if (kind := query.get("kind", "").lower()) else []
        return {"events": (await host.activity.latest(SHOWN_EVENTS, kinds))[::-1], "limit": SHOWN_EVENTS}

    async def fleet(_: Query) -> Context:
        down = await host.fleet.members.why_down()
        return {"agents": await host.fleet.agents(), "down": down} | ({"refresh_s": 2} if down else {})

    async def discovered(_: Query) -> Context:
        return {"found": await discover(host)}

    approvals = Page("approvals", "console/approvals.html", ApprovalsView(host, asking).page, "Approvals", 40)
    fleet_pages = [
        Page("fleet", "console/fleet.html", fleet, "Fleet", 100),
        Page("fleet/discover", "console/discovered.html", discovered, "Fleet"),
    ]
    chat, schedules, plugins = ChatView(host), SchedulesView(host), PluginsView(host.plugins)
    return [
        Pages([approvals], [host.approvals.changed]),
        Pages([Page("chat", "console/chat.html", chat.page, "Chat", 60)], [host.agent.changed], concerns=chat.concerns),
        Pages([Page("activity", "console/activity.html", activity, "Activity", 70)], [host.activity.changed]),
        Pages(fleet_pages, [host.fleet.changed]),
        Pages(
            [Page("schedules", "console/schedules.html", schedules.page, "Schedules", 110)], concerns=schedules.concerns
        ),
        Pages([Page("plugins", "console/plugins.html", plugins.page, "Plugins", 120)], concerns=plugins.concerns),
    ]
