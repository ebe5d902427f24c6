"""Releasing held work, exactly once.

The item is marked `sending`, is sent with its key, and the feature's id is then recorded. If the PM or the team dies
anywhere in between, the next try sends the same key, and the team answers with the feature that it already has.
"""

import asyncio
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from pydantic import Field

from protoagent.sdk import Activity, Model, PeerError, ProtoagentError, StorageError, cancel_all, digest

from ...project_board.api import CreateFeature, PmHold, Recipe, Work
from ..boards.client import BoardClient, NotTaken
from ..boards.directory import Boards, Mirrors, find_board, mirrors_of
from .draft import Draft
from .graph import Graph
from .link_store import LinkStore
from .plan import due, is_due, reason_to_hold
from .records import STAGES, Hold, Link, Node, WorkItem
from .shipped import Done, as_shipped, done_blockers, read_blockers, with_blockers
from .waits import Waits, due_checks

log = logging.getLogger(__name__)


class Due(Model):
    link: str
    """Its first link; empty if it has none."""
    board: str
    title: str


class Sent(Due):
    feature: str


class Failed(Model):
    link: str
    board: str
    error: str
    refused: bool = Field(False, exclude=True)
    """The team said no, and would again."""


class Autodispatched(Model):
    dispatched: list[Sent] = []
    would_dispatch: list[Due] = []
    errors: list[Failed] = []


Release = asyncio.Task[Sent | Failed | None]


@dataclass
class _Try:
    """An item and its links as they were when it was marked `sending`."""

    item: WorkItem
    links: list[Link]
    done: list[Done]
    hold: PmHold

    @property
    def is_first(self) -> bool:
        return self.item.state == "held"


class Autodispatcher:
    recipe_of: Callable[[str], Recipe]
    """Gives a campaign's recipe by its id. `register_campaigns` sets this."""

    def __init__(self, boards: Boards, links: LinkStore, waits: Waits, activity: Activity) -> None:
        self._activity = activity
        self._boards = boards
        self._links = links
        self._waits = waits
        self._releases: dict[str, Release] = {}

    async def run(self, *, dry_run: bool = False) -> Autodispatched:
        graph, known = await self._links.read(), await self._boards.all()
        await read_blockers(graph, known, graph.held)
        mirrors = mirrors_of(known)
        waiting = [node for node in graph.held if due_checks(graph, mirrors, node)]
        await asyncio.gather(*(self._waits.check(it, known, ["tag"] if dry_run else STAGES) for it in waiting))
        graph = await self._links.read()
        items = due(graph, mirrors_of(known))
        if dry_run:
            rows = [Due(link=_first_link(graph, it), board=it.board, title=it.title) for it in items]
            return Autodispatched(would_dispatch=rows)
        theirs = {item.key for item in items if item.key in self._releases}
        outcomes = await asyncio.gather(*(asyncio.shield(self.release(item, known)) for item in items))
        return Autodispatched(
            # Work that an overlapping call was already sending is that call's to report.
            dispatched=[
                it for it, item in zip(outcomes, items, strict=True) if isinstance(it, Sent) and item.key not in theirs
            ],
            errors=[it for it in outcomes if isinstance(it, Failed)],
        )

    def release(self, item: WorkItem, known: Mapping[str, BoardClient], *, unasked: bool = False) -> Release:
        """Start sending one item if it is still due, or join the send under way."""
        if item.key not in self._releases:
            task = asyncio.create_task(self._release(item, known, unasked), name=f"release {item.node}")
            task.add_done_callback(lambda _: self._releases.pop(item.key))
            self._releases[item.key] = task
        return self._releases[item.key]

    async def settle(self, nodes: Iterable[Node], known: Mapping[str, BoardClient]) -> None:
        """Finish sending those of these items that their teams may have, so that a change reaches the right place."""
        graph = await self._links.read()
        for item in [it for node in nodes if (it := graph.held.get(node)) and it.state == "sending"]:
            outcome = await asyncio.shield(self.release(item, known))
            now = (await self._links.read()).held.get(item.node)
            if isinstance(outcome, Failed) and now and now.state == "sending":
                raise PeerError(f"{item.node} may be on its board already, so nothing was changed: {outcome.error}")

    async def close(self) -> None:
        await cancel_all(self._releases.values())

    async def _release(self, item: WorkItem, known: Mapping[str, BoardClient], unasked: bool) -> Sent | Failed | None:
        link, graph = "", Graph()
        try:
            graph = await self._links.read()
            link = _first_link(graph, item)
            feature = await self._send(item, link, known, unasked)
        except ProtoagentError as error:
            if graph.send_failures.get(item.key) != error.detail:
                graph.send_failures[item.key] = error.detail
                self._links.changed.notify()
                text = f'"{item.title}" is still held: {error.detail}'
                log.warning("%s", text)
                with suppress(StorageError):
                    await self._activity.publish("still_held", text, board=item.board, key=digest(item.key, text))
            refused = isinstance(error, NotTaken) and error.peer_status == 400
            return Failed(link=link, board=item.board, error=error.detail, refused=refused)
        graph.send_failures.pop(item.key, None)
        return feature

    async def _send(self, item: WorkItem, link: str, known: Mapping[str, BoardClient], unasked: bool) -> Sent | None:
        board, graph = find_board(known, item.board), await self._links.read()
        blockers = {name: known[name] for name in graph.blocker_boards([item.node]) if name in known}
        if unasked:
            await read_blockers(graph, known, [item.node])
        await board.check_running()
        tries: list[_Try] = []

        async def request() -> CreateFeature | None:
            """It is made at the board's turn, since the item may be edited while it waits for that."""
            attempt = await self._links.edit(lambda draft: _begin(draft, mirrors_of(blockers), item, unasked))
            if attempt is None:
                return None
            tries.append(attempt)
            try:
                shipped = await as_shipped(attempt.done, known, self._links.archived_repos)
            except PeerError as error:
                raise NotTaken(error.detail, code=error.code) from None
            work = attempt.item.model_dump(include=set(Work.model_fields))
            work["spec"] = with_blockers(attempt.item.spec, attempt.done)
            work["recipe"] = self.recipe_of(attempt.item.recipe).model_dump() if attempt.item.recipe else None
            return CreateFeature(
                **work, key=item.key, blockers=shipped, hold=attempt.hold if attempt.hold.reason else None
            )

        try:
            result = await board.dispatch(request, unattended=unasked)
        except NotTaken:
            if tries and tries[0].is_first:
                await self._links.edit(lambda draft: _hold_again(draft, item))
            raise
        if result is None:
            return None
        title = tries[0].item.title
        text = f'Released "{title}" to {item.board} as {result.feature.id}.'
        if not item.recipe:  # A campaign's item is held only on its way to its team, so its start is no release.
            data = result.feature.model_dump() | {"link": link}
            await self._activity.publish("released", text, board=item.board, data=data, key=f"released:{item.key}")
        await self._links.edit(lambda draft: _record(draft, tries[0], result.feature.id))
        log.info("%s", text)
        return Sent(link=link, board=item.board, title=title, feature=result.feature.id)


def _first_link(graph: Graph, item: WorkItem) -> str:
    return next((link.id for link in graph.links_from(item.node)), "")


def _find(graph: Graph, item: WorkItem) -> WorkItem | None:
    """By its key, since its board may have been renamed."""
    now = graph.held.get(item.node)
    return now if now and now.key == item.key else next((it for it in graph.held.values() if it.key == item.key), None)


def _begin(draft: Draft, mirrors: Mirrors, wanted: WorkItem, unasked: bool) -> _Try | None:
    """A later try goes out whatever the links now say, since the team may have it already. It then goes out held."""
    graph, item = draft.graph, draft.graph.held.get(wanted.node)
    if item is None or item.key != wanted.key or not is_due(graph, mirrors, item, unasked=unasked):
        return None
    draft.put_item(item.changed(state="sending"))
    hold = PmHold(id=digest(item.key)[:12], reason=reason_to_hold(graph, mirrors, item.node, holding=True))
    return _Try(item, graph.links_from(item.node), done_blockers(graph, mirrors, item.node), hold)


def _hold_again(draft: Draft, item: WorkItem) -> None:
    if now := _find(draft.graph, item):
        draft.put_item(now.changed(state="held"))


def _record(draft: Draft, attempt: _Try, feature_id: str) -> None:
    if item := _find(draft.graph, attempt.item):
        relinked = draft.graph.links_from(item.node) != attempt.links
        draft.put_item(item.changed(state="sent", feature=feature_id, released=False))
        if relinked or attempt.hold.reason or not attempt.is_first:
            node = Node(item.board, feature_id)
            draft.set_hold(node, Hold(board=node.board, feature=node.feature, id=attempt.hold.id))
