from protoagent.sdk import Context, Page, Pages, Query

from ..service.daily_status import DailyStatusReader
from ..service.service import BoardService
from .display import columns, file_diffs, log_parts


def board_pages(service: BoardService, pulse: DailyStatusReader) -> Pages:
    async def board(query: Query) -> Context:
        view = await service.board.read()
        return {
            "columns": columns(map(view.brief, view.features()), query),
            "pulse": await pulse.read(),
            "warnings": service.board.warnings,
        }

    async def feature(query: Query) -> Context:
        found = await service.feature(query.get("id", ""))
        diff = await service.diff(found.id)
        return {
            "feature": found,
            "progress": await service.progress(found.id),
            "logs": log_parts((await service.log(found.id, None)).text),
            "diff": diff,
            "files": file_diffs(diff.text),
            "refresh_s": 1 if found.state in ("in_progress", "in_review") else 30,
        }

    pages = [
        Page("board", "project_board/board.html", board, "Board", 20),
        Page("board/feature", "project_board/feature.html", feature, "Board"),
    ]
    return Pages(pages, changes=pulse.changes)
