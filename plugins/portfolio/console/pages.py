import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from itertools import chain, islice

from protoagent.sdk import Agent, Context, Host, Page, Pages, Query, StorageError

from ...project_board.api import (
    Diff,
    Feature,
    LogPage,
    OpenQuestion,
    Progress,
    columns,
    file_diffs,
    log_parts,
)
from ..boards.client import BoardClient, feature_path
from ..boards.directory import Boards, find_board, mirrors_of
from ..work.diagram import is_open, make_diagram
from ..work.graph import Graph
from ..work.link_store import LinkStore
from ..work.plan import due, stranded
from ..work.records import Node
from .fleet import FleetPages
from .layout import BOX_HEIGHT, BOX_WIDTH, lay_out
from .tallies import Need, Stranded, Tallies, day_total, first_of_each_kind, needs_of

POLL_S = 2
PATIENCE_S = 0.5
SHOWN_NEEDS, MOST_NEEDS = 8, 500
MOST_SUGGESTIONS = 500


def _title(graph: Graph, node: Node) -> str:
    item = graph.item_of(node)
    return item.title if item else node.feature


class PortfolioPages:
    def __init__(self, host: Host, boards: Boards, links: LinkStore, *, following: bool) -> None:
        self._host = host
        self._boards = boards
        self._links = links
        self._following = following
        self._tallies = Tallies()
        self._reads: dict[BoardClient, tuple[float, asyncio.Task[None]]] = {}

    def pages(self) -> Pages:
        pages = [
            Page("overview", "portfolio/overview.html", self.overview, "Overview", 10),
            Page("team", "portfolio/board.html", self.board, "Overview"),
            Page("team/feature", "portfolio/feature.html", self.feature, "Overview"),
            Page("plan", "portfolio/plan.html", self.plan, "Plan", 30),
            Page("plan/preview", "portfolio/preview.html", self.preview, "Plan"),
        ]
        fleet = FleetPages(self._host, self._current).pages()
        changes = [self._boards.changed, self._links.changed]
        return Pages([*pages, *fleet.pages], changes, None if self._following else POLL_S, self.asking, fleet.concerns)

    async def asking(self) -> Mapping[Agent, int]:
        boards = (await self._current()).values()
        return {it.agent: len(it.pulse.questions) for it in boards if it.pulse and it.pulse.questions and not it.error}

    async def overview(self, query: Query) -> Context:
        boards = sorted((await self._current()).values(), key=lambda it: it.name.lower())
        rows = [(it, self._tallies.of(it)) for it in boards]
        ours = [OpenQuestion(**dict(it)) for it in await self._host.approvals.pending()]
        needs = [Need("question", "", it) for it in ours] + [need for row in rows for need in needs_of(*row)]
        try:
            graph, warnings = await self._links.read(), []
        except StorageError as error:
            graph, warnings = Graph(), [error.detail]
        lost = stranded(graph, mirrors_of({it.name: it for it in boards}))
        needs += [Need("stranded", it.board, Stranded(_title(graph, it), reason)) for it, reason in lost.items()]
        needs.sort(key=lambda it: it.urgency)
        return {
            "names": [it.name for it in boards],
            "rows": [row for row in rows if query.get("q", "").strip().lower() in row[0].name.lower()],
            "needs": first_of_each_kind(needs, MOST_NEEDS if query.get("needs") else SHOWN_NEEDS),
            "need_counts": Counter(it.kind for it in needs),
            "totals": sum((tally.counts for board, tally in rows if not board.error), Counter()),
            "today": day_total([it.pulse for it in boards if it.pulse and not it.error]),
            "held": Counter(it.board for it in graph.held),
            "warnings": warnings,
            "events": (await self._host.activity.latest(10))[::-1],
        }

    async def board(self, query: Query) -> Context:
        board = find_board(await self._current(), query.get("board", ""))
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

    async def plan(self, _: Query) -> Context:
        known = await self._current()
        graph, mirrors = await self._links.read(), mirrors_of(known)
        diagram = make_diagram(graph, mirrors)
        unfinished = (
            (it.id, f"{name}: {it.title}") for name in known for it in known[name].features.values() if not it.finished
        )
        labels = ((node.feature, f"{node.board}: {item.title}") for node, item in graph.held.items())
        return {
            "names": sorted(known, key=str.lower),
            "diagram": diagram,
            "layout": lay_out(diagram),
            "box_size": (BOX_WIDTH, BOX_HEIGHT),
            "open_links": sum(is_open(it, diagram.boxes) for it in diagram.arrows),
            "held": len(graph.held),
            "due": len(due(graph, mirrors)),
            "suggestions": list(islice(chain(labels, unfinished), MOST_SUGGESTIONS)),
        }

    async def preview(self, _: Query) -> Context:
        return {"preview": await self._host.tools.get("portfolio_autodispatch").call({"dry_run": True})}

    async def _current(self) -> dict[str, BoardClient]:
        """Followed mirrors are current already. Others are read now, and a slow one is drawn when it answers."""
        known, now = await self._boards.all(), time.monotonic()
        self._reads = {it: self._reads[it] for it in known.values() if it in self._reads}
        started = []
        for board in known.values():
            last = self._reads.get(board)
            if last is None or (not self._following and last[1].done() and now - last[0] > POLL_S / 2):
                board.wants_pulse = not self._following
                started.append(asyncio.create_task(board.sync(), name=f"read {board.name}"))
                self._reads[board] = now, started[-1]
        if started:
            await asyncio.wait(started, timeout=PATIENCE_S)
        return known
