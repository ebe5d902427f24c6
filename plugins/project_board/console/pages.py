"""A team's own pages: its board, a feature, and a feature's log."""

from functools import partial

from protoagent.sdk import Context, Page, Pages, Query, page_url

from ..service.daily_status import DailyStatusReader
from ..service.service import BoardService
from .columns import columns
from .diffs import DiffReader
from .following import REFRESH_S, offset_in
from .relatives import on_board


def board_pages(service: BoardService, today: DailyStatusReader) -> Pages:
    diffs = DiffReader()

    async def board(query: Query) -> Context:
        view = await service.board.read()
        return {
            "columns": columns([view.brief(it) for it in view.features()], query),
            "today": await today.read(),
            "warnings": service.board.warnings,
        }

    async def feature(query: Query) -> Context:
        found, view = await service.feature(query.get("id", "")), await service.board.read()
        near = (view.rows.get(it) for it in (*found.depends_on, *view.waiting))
        briefs = {row.id: view.brief(row) for row in near if row}
        blockers, dependents = on_board(found.id, found.depends_on, briefs, lambda it: page_url("board/feature", id=it))
        return {
            "feature": found,
            "progress": await service.progress(found.id),
            "output": await service.output(found.id),
            "diff": await diffs.read(partial(service.diff, found.id)),
            "is_held": bool(view.feature(found.id).holds),
            "blockers": blockers,
            "dependents": dependents,
            "today": await today.read(),
            "warnings": service.board.warnings,
            "refresh_s": REFRESH_S.get(found.state, 30),
        }

    async def log(query: Query) -> Context:
        feature_id = query.get("id", "")
        return {"feature": await service.feature(feature_id), "log": await service.log(feature_id, offset_in(query))}

    pages = [
        Page("board", "project_board/board.html", board, "Board", 20),
        Page("board/feature", "project_board/feature.html", feature, "Board"),
        Page("board/log", "project_board/log.html", log, "Board"),
    ]
    return Pages(pages, changes=today.changes)
