"""The pages that every daemon has."""

import re
import sys

from protoagent.console.views.approvals import ApprovalsView, Asking
from protoagent.console.views.chat import ChatView
from protoagent.console.views.daemon import DaemonView
from protoagent.console.views.plugins import PluginsView
from protoagent.console.views.schedules import SchedulesView
from protoagent.console.views.tools import ToolsView
from protoagent.host.discovery import discover
from protoagent.host.host import Host
from protoagent.host.pages import Context, Page, Pages, Query

SHOWN_EVENTS = 300


def host_pages(host: Host, asking: Asking) -> list[Pages]:
    async def activity(query: Query) -> Context:
        kind, before = query.get("kind", "").lower(), query.get("before", "")
        bound = int(before) if re.fullmatch(r"[0-9]{1,18}", before) else sys.maxsize
        events = (await host.activity.latest(SHOWN_EVENTS + 1, [kind] if kind else [], bound))[::-1]
        return {"kind": kind, "events": events[:SHOWN_EVENTS], "has_older": len(events) > SHOWN_EVENTS}

    async def fleet(_: Query) -> Context:
        down = await host.fleet.members.why_down()
        return {"agents": await host.fleet.agents(), "down": down} | ({"refresh_s": 2} if down else {})

    async def discovered(_: Query) -> Context:
        return {"found": await discover(host)}

    fleet_pages = [
        Page("fleet", "console/fleet.html", fleet, "Fleet", 100),
        Page("fleet/discover", "console/discovered.html", discovered, "Fleet"),
    ]
    return [
        ApprovalsView(host, asking).pages(),
        ChatView(host).pages(),
        Pages([Page("activity", "console/activity.html", activity, "Activity", 70)], [host.activity.changed]),
        Pages(fleet_pages, [host.fleet.changed]),
        SchedulesView(host).pages(),
        PluginsView(host.plugins).pages(),
        ToolsView(host.tools).pages(),
        DaemonView(host).pages(),
    ]
