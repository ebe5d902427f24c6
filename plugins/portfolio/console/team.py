"""One team's board and its features, as a PM shows them."""

import asyncio

from protoagent.sdk import Context, Page, Query

from ...project_board.api import (
    Diff,
    Feature,
    LogPage,
    Progress,
    columns,
    file_diffs,
    log_parts,
)
from ..boards.client import feature_path
from ..boards.directory import Boards, find_board
from ..work.link_store import LinkStore
from .reads import BoardReads


class TeamPages:
    def __init__(self, boards: Boards, reads: BoardReads, links: LinkStore) -> None:
        self._boards = boards
        self._reads = reads
        self._links = links

    def pages(self) -> list[Page]:
        return [
            Page("team", "portfolio/board.html", self.board, "Overview"),
            Page("team/feature", "portfolio/feature.html", self.feature, "Overview"),
        ]

    async def board(self, query: Query) -> Context:
        board = find_board(await self._reads.current(), query.get("board", ""))
        return {
            "board": board.name,
            "columns": columns(board.features.values(), query),
            "pulse": None if board.error else board.pulse,
            "warnings": board.warnings,
            "error": board.error,
        }

    async def feature(self, query: Query) -> Context:
        board, feature_id = await self._boards.get(query.get("board", "")), query.get("id") or "?"
        feature = await board.request("GET", feature_path(feature_id), Feature)
        progress, log, diff = await asyncio.gather(
            board.request("GET", feature_path(feature_id, "progress"), Progress),
            board.request("GET", feature_path(feature_id, "log"), LogPage),
            board.request("GET", feature_path(feature_id, "diff"), Diff),
        )
        return {
            "board": board.name,
            "feature": feature,
            "progress": progress,
            "logs": log_parts(log.text),
            "diff": diff,
            "files": file_diffs(diff.text),
            "refresh_s": 1 if feature.state in ("in_progress", "in_review") else 5,
        }
