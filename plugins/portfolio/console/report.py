"""`portfolio_report` as a page."""

from itertools import groupby
from typing import cast

from protoagent.sdk import Context, Host, Page, Query

from ..reports.morning import DEFAULT_SINCE, Report

SHOWN_ROWS = 200


def report_page(host: Host) -> Page:
    async def view(query: Query) -> Context:
        asked = query.get("since") or DEFAULT_SINCE
        report = cast(Report, await host.tools.get("portfolio_report").call({"since": asked}))
        causes = [(cause, list(rows)) for cause, rows in groupby(report.blocked, key=lambda it: it.cause)]
        return {"asked": asked, "report": report, "causes": causes, "shown": SHOWN_ROWS}

    return Page("report", "portfolio/report.html", view, "Overview")
