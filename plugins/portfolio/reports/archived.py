"""What teams merged and spent before they were disposed of."""

import asyncio
import sqlite3
from datetime import datetime

from protoagent.sdk import StorageError

from ...project_board.api import TeamReport, report_on_disk
from ..teams.on_demand.archives import Archives


def disposed_since(archives: Archives, since: datetime) -> list[str]:
    return [team_id for team_id, it in archives.by_id.items() if it.disposed and it.disposed >= since]


async def archived_report(archives: Archives, team_id: str, since: datetime) -> TeamReport:
    folder = archives.folder(team_id)
    try:
        return await asyncio.to_thread(report_on_disk, folder / "issues.jsonl", folder / "workspace", since)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"The archive of {archives.by_id[team_id].team} cannot be read: {error}.") from None
