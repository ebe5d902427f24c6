from collections import Counter
from collections.abc import Mapping
from functools import partial

from protoagent.sdk import Agent, Context, Host, Page, Query, StorageError

from ....project_board.api import OpenQuestion
from ...boards.directory import mirrors_of
from ...teams.on_demand.archives import Archives
from ...work.graph import Graph
from ...work.link_store import LinkStore
from ..reads import BoardReads
from .archived_today import ArchivedToday
from .last_look import last_look
from .needs import Need, list_needs, needs_of, stopped_team, stranded_work
from .tallies import Tallies, day_total


class OverviewPages:
    def __init__(self, host: Host, reads: BoardReads, links: LinkStore, archives: Archives) -> None:
        self._host = host
        self._reads = reads
        self._links = links
        self._tallies = Tallies()
        self._archived = ArchivedToday(archives)

    def pages(self) -> list[Page]:
        return [Page("overview", "portfolio/overview.html", self.overview, "Overview", 10)]

    async def asking(self) -> Mapping[Agent, int]:
        boards = (await self._reads.current()).values()
        return {it.agent: len(it.today.questions) for it in boards if it.today and it.today.questions and not it.error}

    async def overview(self, query: Query) -> Context:
        boards = sorted((await self._reads.current()).values(), key=lambda it: it.name.lower())
        rows = [(it, self._tallies.of(it)) for it in boards]
        ours = [OpenQuestion(**dict(it)) for it in await self._host.approvals.pending()]
        needs = [Need("question", "", it) for it in ours]
        down = await self._host.fleet.members.why_down()
        stopped = {name for name, it in down.items() if it.state == "stopped"}
        starting = {name for name, it in down.items() if it.state == "starting"}
        starting |= {it.name for it in boards if it.is_connecting}
        away = stopped | starting
        needs += map(stopped_team, sorted(stopped - self._links.closed))  # A closed team is being archived.
        needs += [need for it, tally in rows if it.name not in away for need in needs_of(it, tally.waiting)]
        archived, unread = await self._archived.read(boards)
        try:
            graph, warnings = await self._links.read(), []
        except StorageError as error:
            graph, warnings = Graph(), [error.detail]
        needs += stranded_work(graph, mirrors_of({it.name: it for it in boards}))
        return {
            "names": [it.name for it in boards],
            "rows": [row for row in rows if query.get("q", "").strip().lower() in row[0].name.lower()],
            "starting": starting,
            "stopped": stopped,
            "wants_concerns": True,
            "list_needs": partial(list_needs, needs, show_all=bool(query.get("needs"))),
            "look": await last_look(self._host.activity, query),
            "following": self._reads.following,
            "totals": sum((tally.counts for board, tally in rows if not board.error), Counter()),
            "today": day_total([archived, *(it.today for it in boards if it.today and not it.error)]),
            "archived_today": archived,
            "held": Counter(it.board for it in graph.held),
            "warnings": warnings + unread,
            "events": (await self._host.activity.latest(10))[::-1],
        }
