"""The daemon's own page: checking its set-up, restarting it and stopping it."""

from protoagent.host.findings import MOST_ROWS, troubles_among
from protoagent.host.host import Host
from protoagent.host.pages import Concern, Context, Page, Pages, Query, page_url


class DaemonView:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._check = host.setup_check

    def pages(self) -> Pages:
        page = Page("daemon", "console/daemon.html", self.page, "Daemon", 140)
        return Pages([page], [self._check.changed], concerns=self.concerns)

    async def page(self, _: Query) -> Context:
        host, report = self._host, self._check.last
        findings = report.findings if report else []
        passed = [it for it in findings if it.status == "ok"]
        return {
            "address": host.url,
            "folder": host.root,
            "started_at": host.started_at,
            "local_teams": len(await host.fleet.members.all()),
            "can_stop": not host.instance.shares_process,
            "can_restart": bool(host.launch),
            "checking": self._check.running,
            "report": report,
            "troubles": sorted(troubles_among(findings), key=lambda it: it.status != "failed"),
            "passed": passed,
            "lists_passed": len(findings) <= MOST_ROWS,
        }

    async def concerns(self) -> list[Concern]:
        if not (report := self._check.last) or report.ok:
            return []
        detail = f"{report.error} Mend them, and check again."
        return [Concern("set-up", "Check failed", "The set-up", detail, page_url("daemon"), "Open the check")]
