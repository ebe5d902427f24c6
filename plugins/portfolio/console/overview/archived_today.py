"""What the teams that were archived today add to the overview's figures."""

from collections.abc import Sequence
from datetime import UTC, datetime, time

from protoagent.sdk import StorageError, utc_now

from ....project_board.api import DailyStatus, Spend, TeamReport
from ...boards.client import BoardClient
from ...reports.archived import archived_report, disposed_since
from ...teams.on_demand.archives import Archives


class ArchivedToday:
    def __init__(self, archives: Archives) -> None:
        self._archives = archives
        self._reports: dict[tuple[str, datetime], TeamReport] = {}

    async def read(self, boards: Sequence[BoardClient]) -> tuple[DailyStatus, list[str]]:
        """Their total, and why any is missing from it. An archive is read once, when its team has left the fleet."""
        midnight, in_fleet = datetime.combine(utc_now().date(), time(), UTC), {it.agent.id for it in boards}
        reports, problems = {}, []
        for team_id in (it for it in disposed_since(self._archives, midnight) if it not in in_fleet):
            try:
                known = self._reports.get(key := (team_id, midnight))
                reports[key] = known or await archived_report(self._archives, team_id, midnight)
            except StorageError as error:
                problems.append(error.detail)
        self._reports = reports
        # Teams that share a board each have its merges.
        merges = {(it.id, it.at) for report in reports.values() for it in report.merged}
        counted = [it.features for it in boards if it.today and not it.error]
        merged = sum(not any(feature in it for it in counted) for feature, _ in merges)
        return DailyStatus(merged=merged, **dict(sum((it.spend for it in reports.values()), Spend()))), problems
