"""The links between features, and the work that they hold."""

from itertools import chain, islice

from protoagent.sdk import Context, Host, Page, Query

from ..boards.directory import mirrors_of
from ..work.diagram import is_open, make_diagram
from ..work.link_store import LinkStore
from ..work.plan import due
from .layout import BOX_HEIGHT, BOX_WIDTH, lay_out
from .reads import BoardReads

MOST_SUGGESTIONS = 500


class PlanPages:
    def __init__(self, host: Host, reads: BoardReads, links: LinkStore) -> None:
        self._host = host
        self._reads = reads
        self._links = links

    def pages(self) -> list[Page]:
        return [
            Page("plan", "portfolio/plan.html", self.plan, "Plan", 30),
            Page("plan/preview", "portfolio/preview.html", self.preview, "Plan"),
        ]

    async def plan(self, _: Query) -> Context:
        known = await self._reads.current()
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
