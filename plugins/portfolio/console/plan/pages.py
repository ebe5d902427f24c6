"""The links between features, and the work that they hold."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil

from protoagent.sdk import Concern, Context, Host, NotFound, Page, Query, counted, page_url, shorten

from ...boards.directory import Mirrors, find_board, mirrors_of
from ...cli.mermaid import mermaid_lines
from ...work.diagram import box_of, make_diagram
from ...work.graph import Graph
from ...work.link_store import LinkStore
from ...work.records import Link, Node
from ...work.waits import due_checks
from ..reads import BoardReads
from .effects import Effects
from .layout import lay_out
from .waiters import NEED_A_PERSON, Waiters, WaiterState, links_around, open_links

ROWS_PER_PAGE = 100
LINKS_DRAWN_UNASKED, MOST_LINKS_DRAWN = 24, 300
MOST_CHOICES = 30

TABS: dict[str, tuple[str, Callable[[WaiterState], bool]]] = {
    "": ("All", lambda _: True),
    "needs": ("Needs you", lambda it: it.kind in NEED_A_PERSON),
    "held": ("Held", lambda it: it.is_held),
    "due": ("Due", lambda it: it.kind == "due"),
    "settled": ("No longer waiting", lambda it: it.kind == "settled"),
}


class PlanPages:
    def __init__(self, host: Host, reads: BoardReads, links: LinkStore) -> None:
        self._host = host
        self._reads = reads
        self._links = links

    def pages(self) -> list[Page]:
        return [
            Page("plan", "portfolio/plan.html", self.plan, "Plan", 30),
            Page("plan/held", "portfolio/held.html", self.held, "Plan"),
            Page("plan/choices", "portfolio/choices.html", self.choices, "Plan"),
            Page("plan/preview", "portfolio/preview.html", self.preview, "Plan"),
            Page("plan/mermaid", "portfolio/mermaid.html", self.mermaid, "Plan"),
        ]

    async def concerns(self) -> list[Concern]:
        """The overview finds stranded work by itself."""
        waiters, found = Waiters(*await self._read()).of_concern(), []
        for it in waiters:
            if state := {"at_risk": "At risk", "not_sent": "Not sent"}.get(it.kind):
                address = page_url("plan/held", board=it.node.board, id=it.node.feature)
                found.append(Concern(f"plan {it.node}", state, f"{it.box.title} ({it.node})", it.reason, address))
        due = sum(it.kind == "due" and not (it.item and it.item.recipe) for it in waiters)
        if due and not self._reads.following:
            title, detail = f"{counted(due, 'held feature')} can be sent", "This PM sends held work only when asked."
            found.append(Concern("plan due", "Due", title, detail, page_url("plan", show="due"), "Open plan"))
        return found

    async def plan(self, query: Query) -> Context:
        graph, mirrors = await self._read()
        waiters = Waiters(graph, mirrors).all()
        words, board = query.get("q", "").casefold().split(), query.get("board")
        found = [it for it in waiters if not board or any(box.board == board for box in it.boxes)]
        found = [it for it in found if not words or it.matches(words)]
        show = query["show"] if query.get("show") in TABS else ""
        rows = list(filter(TABS[show][1], found))
        return await self._shared(graph, mirrors, waiters) | {
            "kinds": Counter(it.kind for it in waiters),
            "held": len(graph.held),
            "on_hold": sum(it.on_hold for it in waiters),
            "open_links": len(open_links(waiters, met=False)),
            "show": show,
            "tabs": [(name, label, sum(map(has, found))) for name, (label, has) in TABS.items()],
            "rows": _page_of(rows, query),
            **_drawing(graph, mirrors, open_links(rows, met=True), whole="graph" in query),
        }

    async def held(self, query: Query) -> Context:
        """Held work by its label, which goes on naming it once it is sent; or the links of any feature."""
        graph, mirrors = await self._read()
        asked = Node(query.get("board", ""), query.get("id", ""))
        if not all(asked):
            raise NotFound("This address names no work; choose some from the plan.")
        if not (graph.item_of(asked) or graph.links_from(asked) or graph.links_to(asked)):
            asked = Node(find_board(await self._reads.current(), asked.board).name, asked.feature)
        node, waiters = graph.resolve(asked), Waiters(graph, mirrors)
        work, dependents = waiters.one(node), dict.fromkeys(graph.resolve(it.waiter) for it in graph.links_to(node))
        if work.box.state == "missing" and not (work.links or dependents or graph.item_of(node)):
            name = shorten(str(asked), 160)
            raise NotFound(f"No work is held as {name}, and no feature has that id. It may have been cancelled.")
        around, has_more = links_around(graph, node, LINKS_DRAWN_UNASKED)
        return await self._shared(graph, mirrors, [work]) | {
            "work": work,
            "links": _page_of(sorted(work.links, key=lambda it: it.is_met), query),
            "sent": None if work.item else graph.item_of(node),
            "dependents": [waiters.one(it) for it in list(dependents)[:ROWS_PER_PAGE]],
            "dependent_count": len(dependents),
            "drawn": len(around),
            "layouts": lay_out(make_diagram(graph, mirrors, around)),
            "has_more": has_more,
        }

    async def choices(self, query: Query) -> Context:
        """What a link can name on one board: held work, then unfinished features, then finished ones."""
        graph, mirrors = await self._read()
        board, typed = find_board(await self._reads.current(), query.get("board", "")), query.get("q", "").strip()
        features = sorted((mirrors[board.name] or {}).values(), key=lambda it: (it.finished, it.priority, it.title))
        titles = {node.feature: it.title for node, it in graph.held.items() if node.board == board.name}
        titles |= {it.id: it.title for it in features}
        titles.pop(query.get("but", "").removeprefix(f"{board.name}:"), None)
        words = typed.casefold().split()
        found = [name for name, title in titles.items() if all(it in f"{name} {title}".casefold() for it in words)]
        found.sort(key=lambda it: it != typed)
        if len(words) == 1 and not found:  # A link may name a sent label, or what is yet to come.
            found = [graph.resolve(Node(board.name, typed)).feature]
        return {
            "choices": [box_of(graph, mirrors, Node(board.name, it)) for it in found[:MOST_CHOICES]],
            "total": len(found),
            "error": board.error,
        }

    async def preview(self, _: Query) -> Context:
        preview = await self._host.tools.get("portfolio_autodispatch").call({"dry_run": True})
        graph, mirrors = await self._read()
        checks = ((node, it) for node in graph.held for it in due_checks(graph, mirrors, node))
        commands = [(graph.held[node], until.command) for node, (stage, until, _) in checks if stage == "command"]
        return {"preview": preview, "commands": commands}

    async def mermaid(self, _: Query) -> Context:
        return {"text": "\n".join(mermaid_lines(make_diagram(*await self._read()).model_dump()))}

    async def _read(self) -> tuple[Graph, Mirrors]:
        known = await self._reads.current()
        return await self._links.read(), mirrors_of(known)

    async def _shared(self, graph: Graph, mirrors: Mirrors, waiters: Sequence[WaiterState]) -> Context:
        known, named = await self._reads.current(), {box.board for it in waiters for box in it.boxes}
        return {
            "names": sorted(known, key=str.lower),
            "errors": [it.error for name, it in known.items() if it.error and name in named],
            "following": self._reads.following,
            "effects": Effects(graph, mirrors, following=self._reads.following),
        }


def _page_of(rows: Sequence[object], query: Query) -> Context:
    pages, asked = max(ceil(len(rows) / ROWS_PER_PAGE), 1), query.get("page", "")[:9]
    page = min(max(int(asked), 1), pages) if asked.isdecimal() else 1
    return {"shown": rows[(page - 1) * ROWS_PER_PAGE : page * ROWS_PER_PAGE], "page": page, "pages": pages}


def _drawing(graph: Graph, mirrors: Mirrors, links: list[Link], *, whole: bool) -> Context:
    """More links than can be taken in at a glance are drawn only when asked for. Their longest chain stands in."""
    diagram = make_diagram(graph, mirrors, links)
    chain = sorted((it for it in diagram.boxes if it.step), key=lambda it: it.step)
    is_drawn = len(links) <= (MOST_LINKS_DRAWN if whole else LINKS_DRAWN_UNASKED)
    return {
        "layouts": lay_out(diagram) if is_drawn else [],
        "link_count": len(links),
        "limits": (LINKS_DRAWN_UNASKED, MOST_LINKS_DRAWN),
        "chain": chain,
    }
