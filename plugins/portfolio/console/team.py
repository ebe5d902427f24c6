"""One team's board and its features, as a PM shows them."""

import asyncio
from typing import TypeVar

from pydantic import BaseModel

from protoagent.sdk import Context, Model, Page, PeerError, Query, StorageError, page_url

from ...project_board.api import (
    REFRESH_S,
    Diff,
    DiffReader,
    Ending,
    Lane,
    LogPage,
    Output,
    Progress,
    Relative,
    columns,
    file_diffs,
    offset_in,
    on_board,
    output_in,
)
from ..boards.client import BoardClient, feature_path
from ..boards.directory import Boards, Mirrors, find_board, mirrors_of
from ..teams.on_demand.archives import Archives
from ..work.graph import Graph
from ..work.link_store import LinkStore
from ..work.plan import feature_at, is_finished
from ..work.records import NO_BLOCKER, Link, Node
from .archived import diff_of_merge, is_archived
from .reads import BoardReads

M = TypeVar("M", bound=BaseModel)


class _Feature(Model):
    """What the page shows of a feature. A team that runs another program may give little of it."""

    id: str
    title: str
    board_state: Lane
    ending: Ending | None = None
    issue_type: str = ""
    priority: int = 2
    foundation: bool = False
    spec: str = ""
    acceptance_criteria: str = ""
    design: str = ""
    files_to_modify: list[str] = []
    depends_on: list[str] = []
    source_issue: str = ""
    reason: str = ""
    cancel_reason: str = ""
    pr_url: str = ""
    commit: str = ""
    merge_commit: str = ""
    base_branch: str = ""
    created_at: str = ""


class TeamPages:
    def __init__(self, boards: Boards, reads: BoardReads, links: LinkStore, archives: Archives) -> None:
        self._boards = boards
        self._reads = reads
        self._links = links
        self._archives = archives
        self._diffs = DiffReader()

    def pages(self) -> list[Page]:
        return [
            Page("team", "portfolio/board.html", self.board, "Overview"),
            Page("team/feature", "portfolio/feature.html", self.feature, "Overview"),
            Page("team/log", "project_board/log.html", self.log, "Overview"),
        ]

    async def board(self, query: Query) -> Context:
        board = find_board(await self._reads.current(), query.get("board", ""))
        return _standing(board) | {"columns": columns(board.features.values(), query), "error": board.error}

    async def feature(self, query: Query) -> Context:
        known, node = await self._reads.current(), Node(query.get("board", ""), query.get("id", ""))
        if is_archived(self._archives, known, node):
            return await self._archived(node)
        board = find_board(known, node.board)
        feature = await board.request("GET", feature_path(node.feature or "?"), _Feature)

        async def diff_page(offset: int) -> Diff:
            return await _if_served(board, feature.id, f"diff?offset={offset}", Diff) or Diff()

        progress, output, diff = await asyncio.gather(
            _if_served(board, feature.id, "progress", Progress), _output(board, feature.id), self._diffs.read(diff_page)
        )
        blockers, dependents = on_board(
            feature.id, feature.depends_on, board.features, lambda it: _feature_url(Node(board.name, it))
        )
        links_problem = ""
        try:
            before, after = _linked(await self._links.read(), mirrors_of(known), Node(board.name, feature.id))
        except StorageError as error:  # A feature can be steered without the links.
            before, after, links_problem = [], [], error.detail
        return _standing(board) | {
            "feature": feature,
            "progress": progress,
            "output": output,
            "diff": diff,
            "blockers": blockers + before,
            "dependents": dependents + after,
            "links_problem": links_problem,
            "refresh_s": REFRESH_S.get(feature.board_state, 5),
        }

    async def log(self, query: Query) -> Context:
        board, feature_id = await self._boards.get(query.get("board", "")), query.get("id") or "?"
        return {
            "board": board.name,
            "feature": await board.request("GET", feature_path(feature_id), _Feature),
            "log": await board.request("GET", feature_path(feature_id, f"log?offset={offset_in(query)}"), LogPage),
        }

    async def _archived(self, node: Node) -> Context:
        feature, repo = self._archives.features[node], self._archives.repos[node]
        diff = await diff_of_merge(repo, feature.merge_commit)
        return {"board": node.board, "archived": feature, "repo": repo, "diff": diff, "files": file_diffs(diff.text)}


def _standing(board: BoardClient) -> Context:
    return {"board": board.name, "today": None if board.error else board.today, "warnings": board.warnings}


async def _if_served(board: BoardClient, feature_id: str, part: str, reply: type[M]) -> M | None:
    """None from a team that lacks the route, or that means something else by it."""
    try:
        return await board.request("GET", feature_path(feature_id, part), reply)
    except PeerError as error:
        if error.code not in ("no_board", "peer_nonsense"):
            raise
        return None


async def _output(board: BoardClient, feature_id: str) -> Output | None:
    """An older team gives only the end of its log."""
    if output := await _if_served(board, feature_id, "output", Output):
        return output
    log = await _if_served(board, feature_id, "log", LogPage)
    return output_in(log.text.encode(errors="replace"), log.offset) if log else None


def _linked(graph: Graph, mirrors: Mirrors, node: Node) -> tuple[list[Relative], list[Relative]]:
    """Its blockers by the PM's links, and the unfinished work that they have wait for it."""

    def relative(end: Node, link: Link) -> Relative:
        if item := graph.held.get(end):
            url = page_url("plan/held", board=end.board, id=end.feature)
            return Relative(str(end), item.title, "held", url, link.advisory)
        return Relative.of(str(end), feature_at(graph, mirrors, end), _feature_url(end), advisory=link.advisory)

    blockers = [relative(graph.resolve(it.blocker), it) for it in graph.links_from(node) if it.blocker != NO_BLOCKER]
    waiters = [(graph.resolve(it.waiter), it) for it in graph.links_to(node)]
    return blockers, [relative(end, link) for end, link in waiters if not is_finished(graph, mirrors, end)]


def _feature_url(node: Node) -> str:
    return page_url("team/feature", board=node.board, id=node.feature)
